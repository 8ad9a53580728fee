package canal.worker.rules;

import static java.nio.charset.StandardCharsets.US_ASCII;

import canal.worker.bytes.ByteWriter;
import canal.worker.charset.CharacterSet;
import canal.worker.charset.Characters;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.RowsEventBuilder.Replacement;
import canal.worker.row.TableLayout;
import canal.worker.row.value.JsonPacker;
import canal.worker.row.value.StorageFormat;
import canal.worker.row.value.StorageType;
import canal.worker.row.value.ValuePacker;
import canal.worker.schema.TableName;
import canal.worker.schema.TableTraits;
import java.util.HexFormat;

/** Fits a {@link Mask} to a column. A masked value is stored as the column's own are, so no format knows the difference. */
final class ColumnMasker {
    private static final int HASH_DIGITS = 2 * KeyedHash.BYTES;

    /** With 80 bits, the chance that two of a billion keys collide is under one in a million. */
    private static final int MIN_KEY_DIGITS = 20;

    private static final HexFormat HEX = HexFormat.of();

    private final TableName table;
    private final Column column;
    private final StorageFormat format;
    private final CharacterSet charset;

    /** Whether it is in the primary key, or in the unique key that stands in for one. */
    private final boolean identifies;

    ColumnMasker(TableLayout layout, Column column) {
        TableTraits.UniqueKey standIn = layout.traits().uniqueKey();
        this.identifies = column.isKey()
                || (standIn != null && standIn.columns().stream().anyMatch(column.name()::equalsIgnoreCase));
        this.table = layout.name();
        this.column = column;
        this.format = column.format();
        this.charset = format.charset();
    }

    /**
     * The result belongs to one thread.
     *
     * @throws Problem if the mask does not suit the column
     */
    Replacement replacement(Mask mask) {
        if (identifies && !(mask instanceof Mask.Hash)) {
            throw refusal("it is in the table's key, and rows whose keys look alike would merge. Use Hash");
        }
        Replacement value = switch (mask) {
            case Mask.Redact redact -> redacted(redact);
            case Mask.Hash hash -> hashed(hash);
            case Mask.Truncate truncate -> truncated(truncate);
        };
        return column.format().storage() == StorageType.COMPRESSED_STRING ? uncompressed(value) : value;
    }

    /** Whether different values may get the same result. */
    boolean blurs(Mask mask) {
        return !(mask instanceof Mask.Hash hash) || (isString() && digits(hash) < MIN_KEY_DIGITS);
    }

    private Replacement redacted(Mask.Redact mask) {
        var out = new ByteWriter();
        if (isString()) {
            for (int left = Math.min(mask.asterisks(), capacity()); left > 0; left--) {
                Characters.putAscii(charset, '*', out);
            }
        } else {
            writeZero(out);
        }
        byte[] constant = out.toByteArray();
        return (_, into) -> into.put(constant);
    }

    private void writeZero(ByteWriter out) {
        switch (format.storage()) {
            case SIGNED, UNSIGNED, BIT, FLOAT, DOUBLE -> pack("0", out);
            case DECIMAL -> pack(format.scale() == 0 ? "0" : "0." + "0".repeat(format.scale()), out);
            case YEAR -> pack("1970", out);
            case TIME -> pack("00:00:00", out);
            case DATE, DATETIME -> pack("1970-01-01 00:00:00", out);
            // A second earlier is the zero date, which a strict target refuses.
            case TIMESTAMP -> pack("1970-01-01 00:00:01", out);
            case JSON -> pack("null", out);
            // Their trailing zero bytes are not stored.
            case UUID, INET4, INET6 -> {}
            case OLD_TIME, OLD_DATETIME, OLD_TIMESTAMP ->
                throw refusal("it is stored as servers did before 2013. Rebuild the table, or exclude the column");
            case STRING, PADDED_BYTES, COMPRESSED_STRING ->
                throw refusal("no constant suits a spatial or vector type. Exclude the column");
        }
    }

    private void pack(String literal, ByteWriter out) {
        new ValuePacker(new JsonPacker(true, _ -> ""))
                .pack(format, literal.getBytes(US_ASCII), 0, literal.length(), out);
    }

    private Replacement truncated(Mask.Truncate mask) {
        if (!isString()) {
            throw refusal("Truncate is for text and bytes. Use Redact, or exclude the column");
        }
        return (row, out) -> {
            int start = out.length();
            row.writeBytes(column, out);
            out.truncate(Characters.endOfFirst(mask.length(), charset, out.array(), start, out.length()));
            while (format.storage() == StorageType.PADDED_BYTES
                    && out.length() > start
                    && out.array()[out.length() - 1] == 0) {
                out.truncate(out.length() - 1);
            }
        };
    }

    private Replacement hashed(Mask.Hash mask) {
        var hash = new KeyedHash(mask.key());
        return switch (column.type()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT -> {
                if (mask.length().isPresent()) {
                    throw refusal("the Hash of an integer is an integer, and has no length. Remove length");
                }
                yield (row, out) ->
                        out.putLittleEndian(hash.permute(row.getLong(column), column.isUnsigned()), format.size());
            }
            default -> {
                if (!isString()) {
                    throw refusal("Hash is for text, bytes and integers. Use Redact, or exclude the column");
                }
                yield hashedString(hash, digits(mask));
            }
        };
    }

    /** Text is hashed in UTF-8, so that columns with different character sets can still be joined. */
    private Replacement hashedString(KeyedHash hash, int digits) {
        boolean binary = charset.isBinary();
        return (row, out) -> {
            int start = out.length();
            if (binary) {
                row.writeBytes(column, out);
            } else {
                row.writeText(column, out);
            }
            byte[] digest = hash.of(out.array(), start, out.length());
            out.truncate(start);
            if (binary) {
                out.put(digest, 0, Math.ceilDiv(digits, 2));
                return;
            }
            for (int i = 0; i < digits; i++) {
                int pair = digest[i / 2];
                Characters.putAscii(charset, i % 2 == 0 ? HEX.toHighHexDigit(pair) : HEX.toLowHexDigit(pair), out);
            }
        };
    }

    /** How many hexadecimal digits of the hash are kept. A byte of a binary column holds two. */
    private int digits(Mask.Hash mask) {
        int room = (int) Math.min(HASH_DIGITS, charset.isBinary() ? 2L * capacity() : capacity());
        int digits = mask.length().orElse(room);
        if (digits > room) {
            throw refusal("it has room for only %d digits of a Hash. Lower length".formatted(room));
        }
        if (!identifies) {
            return digits;
        }
        if (digits < MIN_KEY_DIGITS) {
            throw refusal("it is in the table's key, where a Hash of under %d digits could merge rows. %s"
                    .formatted(MIN_KEY_DIGITS, room < MIN_KEY_DIGITS ? "Widen or exclude the column" : "Raise length"));
        }
        if (mask.length().isEmpty() && room < HASH_DIGITS) {
            throw refusal(
                    "it is in the table's key and too short for a whole Hash, so widening it would change every key. Add length: %d"
                            .formatted(room));
        }
        return digits;
    }

    private boolean isString() {
        return switch (column.type()) {
            case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> true;
            case BINARY, VARBINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB -> true;
            default -> false;
        };
    }

    /** How many ASCII characters the column holds. */
    private int capacity() {
        return switch (column.type()) {
            case CHAR, VARCHAR, BINARY, VARBINARY -> column.declaredLength();
            default -> {
                // One byte is left for the header of a compressed column.
                long bytes = (1L << (format.lengthBytes() * Byte.SIZE)) - 2;
                yield (int) Math.min(Integer.MAX_VALUE, bytes / Characters.minBytes(charset));
            }
        };
    }

    /** In a column that MariaDB compresses, a first byte of 0 says that this value is not. */
    private static Replacement uncompressed(Replacement value) {
        return (row, out) -> {
            out.put(0);
            value.write(row, out);
        };
    }

    private Problem refusal(String why) {
        return new Problem(
                Reason.INVALID_SPEC,
                "tables.columns cannot mask %s of %s, which is %s: %s."
                        .formatted(column.name(), table, column.type(), why));
    }
}

package canal.worker.row;

import static canal.worker.bytes.ByteReader.damaged;

import canal.worker.bytes.ByteReader;
import canal.worker.charset.CharacterSet;
import canal.worker.schema.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a table map says about a column. Only {@link TableMap#parse} sets the fields; null means it was not logged. */
final class LoggedColumn {
    final BinlogType type;

    /**
     * The most bytes of a CHAR or VARCHAR, the bytes of an ENUM or SET or of a BLOB's length, the bits of a BIT, or the
     * digits of a DECIMAL.
     */
    final int length;

    final int scale;

    @Nullable
    String name;

    @Nullable
    Boolean unsigned;

    @Nullable
    CharacterSet charset;

    @Nullable
    List<byte[]> members;

    @Nullable
    DataType geometry;

    @Nullable
    Long dimensions;

    boolean key;

    private LoggedColumn(BinlogType type, int length, int scale) {
        this.type = type;
        this.length = length;
        this.scale = scale;
    }

    static LoggedColumn read(int typeCode, ByteReader metadata, TableName table) {
        BinlogType type = BinlogType.of(typeCode, table);
        int first = type.metadataBytes() > 0 ? metadata.u8() : 0;
        int second = type.metadataBytes() > 1 ? metadata.u8() : 0;
        return switch (type) {
            case STRING, ENUM, SET -> fixedString(first, second, table);
            case VARCHAR, COMPRESSED_VARCHAR -> new LoggedColumn(type, first | (second << 8), 0);
            case BIT -> new LoggedColumn(type, within(second * Byte.SIZE + first, Long.SIZE), 0);
            case DECIMAL -> new LoggedColumn(type, first, second);
            case TIME, DATETIME, TIMESTAMP -> new LoggedColumn(type, 0, first);
            case BLOB, COMPRESSED_BLOB, GEOMETRY, JSON, VECTOR -> new LoggedColumn(type, within(first, 4), 0);
            default -> new LoggedColumn(type, 0, 0);
        };
    }

    /** CHAR, ENUM and SET share a code. The true one follows, and hides the top two bits of the length, inverted. */
    private static LoggedColumn fixedString(int first, int second, TableName table) {
        BinlogType type = BinlogType.of(first | 0x30, table);
        int length = second | ((~first & 0x30) << 4);
        return switch (type) {
            case STRING -> new LoggedColumn(type, length, 0);
            case ENUM -> new LoggedColumn(type, within(length, 2), 0);
            case SET -> new LoggedColumn(type, within(length, Long.BYTES), 0);
            default -> throw damaged("a table map has a string column of type " + type);
        };
    }

    private static int within(int size, int most) {
        if (size < 1 || size > most) {
            throw damaged("a table map gives a column the impossible size " + size);
        }
        return size;
    }

    /** The most bytes of a value as the user sees it. MariaDB counts the header of a compressed one too. */
    int maxBytes() {
        return type == BinlogType.COMPRESSED_VARCHAR ? length - 1 : length;
    }
}

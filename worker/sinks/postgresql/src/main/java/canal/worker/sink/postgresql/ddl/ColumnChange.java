package canal.worker.sink.postgresql.ddl;

import static java.util.stream.Collectors.joining;

import canal.worker.row.DataType;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.Nullability;
import canal.worker.schema.TypeLabels;
import canal.worker.sink.postgresql.mapping.SourceType;
import canal.worker.sink.postgresql.mapping.SourceType.Family;
import canal.worker.sink.postgresql.mapping.Sql;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a new definition of a column has done to its values in the source.
 *
 * @param zoneSeconds how far the statement's session was ahead of UTC, if that is the same on every day
 */
public record ColumnChange(
        ColumnDefinition before,
        ColumnDefinition after,
        boolean masked,
        @Nullable Integer zoneSeconds) {
    private static final String NONE = "false";
    private static final String ALL = "true";
    private static final Set<String> ALL_OF_UNICODE = Set.of("utf8mb4", "utf16", "utf16le", "utf32", "gb18030");
    private static final Set<String> BASIC_PLANE = Set.of("utf8mb3", "ucs2");

    /**
     * SQL on the target's column as it was.
     *
     * @param value the new value
     * @param unknown true of the values that the source may have rounded, cut or respelt in its own way
     */
    record Effect(String value, String unknown) {
        boolean isCertain() {
            return unknown.equals(NONE);
        }
    }

    SourceType from() {
        return SourceType.of(before);
    }

    SourceType to() {
        return SourceType.of(after);
    }

    /** A server outside strict mode then gives each NULL a value. */
    boolean forbidsNull() {
        return before.nullability() != Nullability.NOT_NULL && after.nullability() == Nullability.NOT_NULL;
    }

    boolean recomputes() {
        return after.defaultValue().kind() == ColumnDefault.Kind.GENERATED;
    }

    Effect effectOn(String column) {
        ColumnDefault given = after.defaultValue();
        if (recomputes() || (before.defaultValue().kind() == ColumnDefault.Kind.GENERATED && !sameType())) {
            return new Effect("NULL", ALL);
        }
        Effect effect = sameType() ? new Effect(column, NONE) : conversion(column);
        boolean numbers = given.kind() == ColumnDefault.Kind.AUTO_INCREMENT && !given.equals(before.defaultValue());
        return numbers ? new Effect(effect.value(), either(effect.unknown(), column + "::text = '0'")) : effect;
    }

    private boolean sameType() {
        return before.type().equals(after.type()) && Objects.equals(before.charset(), after.charset());
    }

    private Effect conversion(String column) {
        SourceType from = from();
        SourceType to = to();
        boolean text = from.family() == Family.TEXT || from.family() == Family.LABELS;
        Effect effect = switch (to.family()) {
            case INTEGER, DECIMAL -> toNumber(column, from, to);
            case FLOATING -> toFloating(column, from, to);
            case BIT ->
                from.family() == Family.BIT && from.bits() <= to.bits()
                        ? new Effect("B'%s' || %s".formatted("0".repeat(to.bits() - from.bits()), column), NONE)
                        : null;
            case DATE -> from.family() == Family.DATE ? toDate(column, from, to) : null;
            case TIME -> from.family() == Family.TIME ? new Effect(column, rounded(column, "interval")) : null;
            case TEXT -> text || isPlainNumber(from) ? toText(column, from, to) : null;
            case LABELS -> text ? toLabels(column, from, to) : null;
            case BYTES -> from.family() == Family.BYTES ? toBytes(column, from, to) : null;
            // The source would keep a longer number as a double.
            case JSON ->
                from.family() == Family.TEXT ? new Effect(column + "::jsonb", column + " ~ '[0-9.]{17}'") : null;
            case SPATIAL, VECTOR -> from.family() == to.family() ? new Effect(column, NONE) : null;
            case UUID, ADDRESS -> null;
        };
        return effect == null ? new Effect("NULL", ALL) : effect;
    }

    private static @Nullable Effect toNumber(String column, SourceType from, SourceType to) {
        if ((from.family() != Family.INTEGER && from.family() != Family.DECIMAL) || to.type() == DataType.YEAR) {
            return null;
        }
        boolean wider = least(to).compareTo(least(from)) <= 0
                && greatest(to).compareTo(greatest(from)) >= 0
                && to.scale() >= from.scale();
        return new Effect(
                column,
                wider
                        ? NONE
                        : "%s::numeric NOT BETWEEN %s AND %s OR %1$s::numeric <> round(%1$s::numeric, %d)"
                                .formatted(
                                        column,
                                        least(to).toPlainString(),
                                        greatest(to).toPlainString(),
                                        to.scale()));
    }

    /** With digits in brackets, the source rounds to those. */
    private static @Nullable Effect toFloating(String column, SourceType from, SourceType to) {
        boolean exact = from.family() == Family.FLOATING && (from.type() == to.type() || to.type() == DataType.DOUBLE);
        boolean unrounded = to.length() == 0
                || (from.type() == to.type()
                        && from.length() > 0
                        && from.length() <= to.length()
                        && from.scale() == to.scale());
        return exact && unrounded ? new Effect(column, to.unsigned() ? column + " < 0" : NONE) : null;
    }

    private @Nullable Effect toDate(String column, SourceType from, SourceType to) {
        if (to.type() == DataType.DATE) {
            return from.type() == DataType.DATETIME ? new Effect(column, column + " <> " + column + "::date") : null;
        }
        String rounded = rounded(column, "timestamp");
        boolean toInstant = to.type() == DataType.TIMESTAMP;
        if (toInstant == (from.type() == DataType.TIMESTAMP)) {
            return new Effect(column, rounded);
        }
        if (zoneSeconds == null) {
            return null;
        }
        // This session is in UTC.
        String shifted = "%s + interval '%d seconds'".formatted(column, toInstant ? -zoneSeconds : zoneSeconds);
        String outside = "isfinite(%s) AND %s NOT BETWEEN '1970-01-01 00:00:01' AND '2038-01-19 03:14:07'"
                .formatted(column, shifted);
        return new Effect(shifted, either(rounded, toInstant ? outside : NONE));
    }

    private String rounded(String column, String type) {
        return to().length() >= from().length() ? NONE : "%s <> %1$s::%s(%d)".formatted(column, type, to().length());
    }

    private Effect toText(String column, SourceType from, SourceType to) {
        String text = from.family() == Family.TEXT || from.family() == Family.LABELS ? column : column + "::text";
        String value = to.type() == DataType.CHAR && from.type() != DataType.CHAR ? "rtrim(" + text + ")" : text;
        boolean sameCharset = Objects.equals(before.charset(), after.charset());
        String tooLong;
        if (to.hasLength()) {
            boolean wider = from.hasLength() && from.length() <= to.length();
            tooLong = wider ? NONE : "char_length(%s) > %d".formatted(value, to.length());
        } else if (from.family() == Family.TEXT
                && capacity(to) >= capacity(from) * (sameCharset && from.isLong() ? 1 : 4)) {
            tooLong = NONE;
        } else {
            boolean utf8 = String.valueOf(after.charset()).startsWith("utf8");
            tooLong = (utf8 ? "octet_length(%s) > %d" : "4 * char_length(%s)::bigint > %d")
                    .formatted(value, capacity(to));
        }
        return new Effect(value, either(tooLong, sameCharset ? NONE : unwritable(value)));
    }

    private String unwritable(String value) {
        String charset = String.valueOf(after.charset());
        if (ALL_OF_UNICODE.contains(charset)) {
            return NONE;
        }
        return value + (BASIC_PLANE.contains(charset) ? " ~ '[^\\u0001-\\uFFFF]'" : " ~ '[^\\u0001-\\u007F]'");
    }

    /** Values go by label, and a SET lists its labels in the order of its definition. */
    private Effect toLabels(String column, SourceType from, SourceType to) {
        List<String> labels = TypeLabels.of(after.type());
        List<String> earlier = TypeLabels.of(before.type());
        boolean kept = from.type() == to.type()
                && (to.type() == DataType.ENUM
                        ? Set.copyOf(labels).containsAll(earlier)
                        : labels.stream().filter(earlier::contains).toList().equals(earlier));
        if (kept) {
            return new Effect(column, NONE);
        }
        String array = labels.stream()
                .filter(label -> label.indexOf(0) < 0)
                .map(Sql::literal)
                .collect(joining(", ", "ARRAY[", "]::text[]"));
        if (to.type() == DataType.ENUM) {
            return new Effect(column, "%s <> '' AND %1$s <> ALL (%s)".formatted(column, array));
        }
        String reordered =
                "array_to_string(ARRAY(SELECT label FROM unnest(%s) WITH ORDINALITY AS labels (label, place) WHERE label = ANY (string_to_array(altered.%s, ',')) ORDER BY place), ',')";
        return new Effect(column, column + " <> " + reordered.formatted(array, column));
    }

    private static Effect toBytes(String column, SourceType from, SourceType to) {
        return new Effect(
                to.type() == DataType.BINARY
                        ? "%s || decode(repeat('00', %d - octet_length(%1$s)), 'hex')".formatted(column, to.length())
                        : column,
                capacity(to) >= capacity(from) ? NONE : "octet_length(%s) > %d".formatted(column, capacity(to)));
    }

    private boolean isPlainNumber(SourceType type) {
        return (type.family() == Family.INTEGER || type.family() == Family.DECIMAL)
                && type.type() != DataType.YEAR
                && !before.type().contains("zerofill");
    }

    /** In bytes, or for a CHAR or VARCHAR in characters. */
    private static long capacity(SourceType type) {
        return switch (type.type()) {
            case TINYTEXT, TINYBLOB -> 0xFF;
            case TEXT, BLOB -> 0xFFFF;
            case MEDIUMTEXT, MEDIUMBLOB -> 0xFF_FFFF;
            case LONGTEXT, LONGBLOB -> 0xFFFF_FFFFL;
            default -> type.length();
        };
    }

    private static BigDecimal greatest(SourceType type) {
        if (type.family() == Family.DECIMAL) {
            return BigDecimal.TEN.pow(type.length()).subtract(BigDecimal.ONE).movePointLeft(type.scale());
        }
        int bytes = switch (type.type()) {
            case TINYINT -> 1;
            case SMALLINT, YEAR -> 2;
            case MEDIUMINT -> 3;
            case INT -> 4;
            default -> 8;
        };
        return BigDecimal.TWO.pow(bytes * Byte.SIZE - (type.unsigned() ? 0 : 1)).subtract(BigDecimal.ONE);
    }

    private static BigDecimal least(SourceType type) {
        if (type.unsigned()) {
            return BigDecimal.ZERO;
        }
        BigDecimal mirrored = greatest(type).negate();
        return type.family() == Family.DECIMAL ? mirrored : mirrored.subtract(BigDecimal.ONE);
    }

    private static String either(String one, String other) {
        return one.equals(NONE) ? other : other.equals(NONE) ? one : "(" + one + ") OR (" + other + ")";
    }
}

package canal.worker.sink.shard;

import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.Nullability;
import canal.worker.schema.TypeLabels;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the type that holds the values of a column which two shards define differently. */
final class CommonType {
    private static final Pattern SPELLING = Pattern.compile("([a-z0-9]+)(?:\\((\\d{1,9})(?:,(\\d{1,9}))?\\))?");
    private static final Pattern WIDTH = Pattern.compile("^(\\w*int|year)\\(\\d+\\)");
    private static final List<String> INTEGERS = List.of("tinyint", "smallint", "mediumint", "int", "bigint");
    private static final List<Integer> INTEGER_BITS = List.of(8, 16, 24, 32, 64);
    private static final String UNICODE = "utf8mb4";
    private static final int MAX_DIGITS = 65;

    enum Family {
        NUMBER,
        FLOATING,
        TEXT,
        BYTES,
        DATE,
        OTHER
    }

    private record Type(String spelling, String name, int length, int scale, boolean unsigned) {
        static Type of(String spelling) {
            Matcher parts = SPELLING.matcher(spelling);
            var _ = parts.lookingAt();
            return new Type(
                    spelling,
                    parts.group(1),
                    parts.group(2) == null ? 0 : Integer.parseInt(parts.group(2)),
                    parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3)),
                    spelling.startsWith(" unsigned", parts.end()));
        }

        Family family() {
            return switch (name) {
                case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal" -> Family.NUMBER;
                case "float", "double" -> Family.FLOATING;
                case "char", "varchar", "tinytext", "text", "mediumtext", "longtext" -> Family.TEXT;
                case "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> Family.BYTES;
                case "date", "datetime" -> Family.DATE;
                default -> Family.OTHER;
            };
        }

        BigDecimal greatest() {
            return name.equals("decimal")
                    ? BigDecimal.TEN.pow(length).subtract(BigDecimal.ONE).movePointLeft(scale)
                    : BigDecimal.TWO
                            .pow(INTEGER_BITS.get(INTEGERS.indexOf(name)) - (unsigned ? 0 : 1))
                            .subtract(BigDecimal.ONE);
        }

        int wholeDigits() {
            return greatest().precision() - greatest().scale();
        }

        /** In characters for a CHAR or VARCHAR, and else in bytes. */
        long capacity() {
            return switch (name) {
                case "tinytext", "tinyblob" -> 0xFF;
                case "text", "blob" -> 0xFFFF;
                case "mediumtext", "mediumblob" -> 0xFF_FFFF;
                case "longtext", "longblob" -> 0xFFFF_FFFFL;
                default -> length;
            };
        }

        boolean holds(Type other) {
            if (spelling.equals(other.spelling) || (name.equals("year") && other.name.equals("year"))) {
                return true;
            }
            boolean alike = family() == other.family();
            return switch (family()) {
                case NUMBER ->
                    alike
                            && scale >= other.scale
                            && (other.unsigned || !unsigned)
                            && greatest().compareTo(other.greatest()) >= 0;
                case FLOATING -> alike && spelling.equals("double");
                case TEXT -> holdsAsText(other);
                case BYTES -> alike && capacity() >= other.capacity();
                case DATE -> alike && name.equals("datetime") && length >= other.length;
                case OTHER ->
                    name.equals(other.name)
                            && switch (name) {
                                case "bit", "time", "timestamp" -> length >= other.length;
                                case "enum", "set" ->
                                    TypeLabels.of(spelling).containsAll(TypeLabels.of(other.spelling));
                                default -> false;
                            };
            };
        }

        private boolean holdsAsText(Type other) {
            if (other.family() == Family.NUMBER) {
                return !other.spelling.contains("zerofill")
                        && capacity() >= other.wholeDigits() + other.scale + (other.scale > 0 ? 2 : 1);
            }
            if (other.name.equals("enum")) {
                return TypeLabels.of(other.spelling).stream().allMatch(label -> label.length() <= capacity());
            }
            // A CHAR would strip trailing spaces.
            return other.family() == Family.TEXT
                    && capacity() >= other.capacity()
                    && (!name.equals("char") || other.name.equals("char"));
        }
    }

    private CommonType() {}

    /** The first, with a type and a nullability that suit both. Empty if there is no such type. */
    static Optional<ColumnDefinition> of(ColumnDefinition one, ColumnDefinition other) {
        boolean sameCharset = one.charset() == null
                || other.charset() == null
                || one.charset().equals(other.charset());
        String charset = !sameCharset ? UNICODE : one.charset() == null ? other.charset() : one.charset();
        Nullability nullability =
                other.nullability() == Nullability.NULLABLE ? Nullability.NULLABLE : one.nullability();
        return of(Type.of(one.type()), Type.of(other.type()))
                .map(type -> new ColumnDefinition(
                        one.name(), type, charset, one.key(), one.keyPosition(), nullability, one.defaultValue()));
    }

    /** Whether the two differ in size at most, as they do where one shard has widened a column. */
    static boolean areAlike(ColumnDefinition one, ColumnDefinition other) {
        return Type.of(one.type()).family() == Type.of(other.type()).family()
                && of(one, other).isPresent();
    }

    /** Only some servers show the width of an integer. */
    static boolean areSame(ColumnDefinition one, ColumnDefinition other) {
        return WIDTH.matcher(one.type())
                        .replaceFirst("$1")
                        .equals(WIDTH.matcher(other.type()).replaceFirst("$1"))
                && Objects.equals(one.charset(), other.charset());
    }

    /** Whether a shard's own ALTER may round its values, or convert them as the merged table cannot while others have the old type. */
    static boolean mayChangeValues(ColumnDefinition was, ColumnDefinition becomes) {
        Type from = Type.of(was.type());
        Type to = Type.of(becomes.type());
        return of(from, to).isEmpty()
                || (!to.holds(from)
                        && switch (to.family()) {
                            case NUMBER -> from.family() != Family.NUMBER || to.scale() < from.scale();
                            case TEXT ->
                                to.name().equals("char") && !from.name().equals("char");
                            case BYTES -> false;
                            case FLOATING, DATE, OTHER -> true;
                        });
    }

    /** Whether a NOT NULL column of this type with no default gets a value that every target can have as a default. */
    static boolean hasPlainZero(ColumnDefinition column) {
        Type type = Type.of(column.type());
        return type.family() == Family.NUMBER
                || type.family() == Family.FLOATING
                || Set.of("char", "varchar", "binary", "varbinary", "bit", "set", "enum")
                        .contains(type.name());
    }

    private static Optional<String> of(Type one, Type other) {
        if (one.holds(other) || other.holds(one)) {
            return Optional.of(one.holds(other) ? one.spelling() : other.spelling());
        }
        if (one.family() == Family.TEXT && other.family() == Family.TEXT && one.length() > 0 && other.length() > 0) {
            return Optional.of("varchar(" + Math.max(one.length(), other.length()) + ")");
        }
        if (one.family() != Family.NUMBER || other.family() != Family.NUMBER) {
            return Optional.empty();
        }
        Type bigint = Type.of("bigint");
        int scale = Math.max(one.scale(), other.scale());
        int digits = Math.max(one.wholeDigits(), other.wholeDigits()) + scale;
        return bigint.holds(one) && bigint.holds(other)
                ? Optional.of(bigint.spelling())
                : Optional.of("decimal(" + digits + "," + scale + ")").filter(_ -> digits <= MAX_DIGITS);
    }
}

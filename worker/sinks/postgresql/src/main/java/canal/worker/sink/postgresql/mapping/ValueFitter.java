package canal.worker.sink.postgresql.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.api.PostgresqlSpec.NulCharacters;
import canal.api.PostgresqlSpec.ZeroDates;
import canal.worker.row.DataType;
import canal.worker.sink.postgresql.mapping.SourceType.Family;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.YearMonth;
import java.util.HexFormat;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Fits the values of one source's column to one of the target's, which may have a type of the user's choosing. It
 * applies the rules for what PostgreSQL cannot hold, and refuses what PostgreSQL would round or cut without an error.
 */
public final class ValueFitter {
    /** A backslash that is itself escaped begins no escape. */
    private static final Pattern JSON_ESCAPE = Pattern.compile("\\\\(?:\\\\|u0000)");

    private static final Pattern ZERO_DATE = Pattern.compile("[-0:. ]+");
    private static final int DATE_LENGTH = "0000-00-00".length();
    private static final int HEADER = 4;
    private static final int NAME_BYTES = 64;

    /** What the spec says of values that PostgreSQL cannot hold. */
    public record Rules(ZeroDates zeroDates, NulCharacters nulCharacters, Notices notices) {}

    private final SourceType source;
    private final TargetColumn target;
    private final String table;
    private final Rules rules;
    private final @Nullable UnaryOperator<String> conversion;
    private @Nullable String lastNotice;

    /** @param table the target's, for messages */
    public ValueFitter(SourceType source, TargetColumn target, String table, Rules rules) {
        this.source = source;
        this.target = target;
        this.table = table;
        this.rules = rules;
        this.conversion = conversion();
    }

    /** Whether a value that PostgreSQL can hold may skip {@link #fit}. */
    public boolean passesOrdinaryValues() {
        return conversion == null;
    }

    /**
     * Both the value and the result are text as PostgreSQL reads it, and a result of null is NULL.
     *
     * @throws Refusal if the column cannot hold it
     */
    public @Nullable String fit(String value) {
        String converted = conversion == null ? value : conversion.apply(value);
        if (target.isBytes()) {
            return converted;
        }
        return switch (source.family()) {
            case DATE -> target.isText() ? converted : date(converted);
            case TEXT, LABELS -> converted.indexOf(0) < 0 ? converted : replaced(converted.replace('\0', '\uFFFD'));
            case JSON -> target.typeName().equals("jsonb") ? json(converted) : converted;
            default -> converted;
        };
    }

    private @Nullable String date(String value) {
        int year = Integer.parseInt(value, 0, 4, 10);
        int month = Integer.parseInt(value, 5, 7, 10);
        int day = Integer.parseInt(value, 8, DATE_LENGTH, 10);
        if (month > 0 && YearMonth.of(year, month).isValidDay(day)) {
            // PostgreSQL counts no year 0.
            return year == 0 ? "0001" + value.substring(4) + " BC" : value;
        }
        if (rules.zeroDates() == ZeroDates.SET_NULL) {
            notice("Dates in %s that no calendar has are stored as NULL.");
            return null;
        }
        if (rules.zeroDates() == ZeroDates.NEGATIVE_INFINITY
                && ZERO_DATE.matcher(value).matches()) {
            notice("Zero dates in %s are stored as -infinity.");
            return "-infinity";
        }
        throw refusal("a date that no calendar has. Make that column text, or set zeroDates: SetNull");
    }

    private String json(String value) {
        String without = JSON_ESCAPE
                .matcher(value)
                .replaceAll(escape -> escape.group().length() == 2 ? Matcher.quoteReplacement("\\\\") : "\uFFFD");
        return without.length() == value.length() ? value : replaced(without);
    }

    private String replaced(String without) {
        if (rules.nulCharacters() == NulCharacters.STOP) {
            throw refusal("a NUL character. Make that column %s, or set nulCharacters: Replace"
                    .formatted(source.family() == Family.JSON ? "json" : "bytea"));
        }
        notice("NUL characters in %s are stored as U+FFFD.");
        return without;
    }

    private @Nullable UnaryOperator<String> conversion() {
        String type = target.typeName();
        if (target.type().equals(source.postgresql())) {
            return null;
        }
        if (source.family() == Family.BYTES || source.family() == Family.SPATIAL) {
            if (!target.isBytes() && !type.equals("uuid")) {
                throw Refusal.ofTable(
                        "its column %s is %s, and gets bytes. Make it bytea".formatted(target.name(), target.type()));
            }
            return target.isBytes() ? null : value -> value.substring("\\x".length());
        }
        if (target.isBytes()) {
            return value -> "\\x" + HexFormat.of().formatHex(value.getBytes(UTF_8));
        }
        if (source.family() == Family.BIT && !type.equals("bit") && !type.equals("varbit")) {
            return value -> new BigInteger(value, 2).toString();
        }
        Predicate<String> survives = survival();
        return survives == null ? null : value -> exactly(value, survives);
    }

    /** Null if PostgreSQL either stores every value as it is, or fails. */
    private @Nullable Predicate<String> survival() {
        int modifier = target.modifier();
        return switch (target.typeName()) {
            // It cuts trailing spaces to make a value fit.
            case "varchar", "bpchar" ->
                modifier < 0 || (source.hasLength() && source.length() <= modifier - HEADER)
                        ? null
                        : value -> value.codePointCount(0, value.length()) <= modifier - HEADER;
            case "name" -> value -> value.getBytes(UTF_8).length < NAME_BYTES;
            case "char" -> value -> value.getBytes(UTF_8).length <= 1;
            case "numeric" -> modifier < 0 ? null : withinScale((((modifier - HEADER) & 0x7FF) ^ 0x400) - 0x400);
            case "money" -> withinScale(2);
            case "float4" -> value -> sameNumber(value, Float.toString(Float.parseFloat(value)));
            case "float8" ->
                source.family() == Family.FLOATING
                        ? null
                        : value -> sameNumber(value, Double.toString(Double.parseDouble(value)));
            case "date" -> value -> value.chars().skip(DATE_LENGTH).allMatch(each -> each < '1' || each > '9');
            case "time", "timetz" -> source.family() == Family.DATE ? _ -> false : withinFraction(modifier);
            case "timestamp", "timestamptz" -> withinFraction(modifier);
            case "interval" -> withinFraction(modifier < 0 ? modifier : modifier & 0xFFFF);
            default -> null;
        };
    }

    private @Nullable Predicate<String> withinScale(int scale) {
        boolean exact = source.family() == Family.INTEGER || source.family() == Family.DECIMAL;
        return exact && source.scale() <= scale
                ? null
                : value -> new BigDecimal(value).stripTrailingZeros().scale() <= scale;
    }

    private @Nullable Predicate<String> withinFraction(int digits) {
        boolean timed = source.family() == Family.DATE || source.type() == DataType.TIME;
        return digits < 0 || (timed && source.length() <= digits)
                ? null
                : value -> !value.contains(".")
                        || value.chars().skip(value.indexOf('.') + 1L + digits).allMatch(each -> each == '0');
    }

    private static boolean sameNumber(String one, String other) {
        return new BigDecimal(one).compareTo(new BigDecimal(other)) == 0;
    }

    private String exactly(String value, Predicate<String> survives) {
        try {
            if (survives.test(value)) {
                return value;
            }
        } catch (NumberFormatException _) {
            // It is no number, or too large a one.
        }
        throw refusal("a value that " + target.type() + " would round or cut. Widen that column");
    }

    private Refusal refusal(String what) {
        return Refusal.ofRow("its column " + target.name() + " would get " + what);
    }

    private void notice(String template) {
        if (!template.equals(lastNotice)) {
            lastNotice = template;
            rules.notices().valueChanged(template.formatted(table + "." + target.name()));
        }
    }
}

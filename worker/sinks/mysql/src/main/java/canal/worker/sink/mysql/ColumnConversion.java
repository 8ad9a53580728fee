package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.row.DataType;
import canal.worker.sink.mysql.TableShape.Field;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Converts a source column's values for a target column of another type. Strict mode is not enough for that: a server rounds
 * numbers and times, pads bytes and drops spaces without an error, and reads a number as the position of a label.
 */
final class ColumnConversion {
    private static final Pattern DATE_AND_TIME =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)? ?(?:(-?\\d+:\\d\\d:\\d\\d)(?:\\.(\\d*?)0*)?)?");
    private static final BigDecimal FIRST_YEAR = BigDecimal.valueOf(1901);

    private final DataType from;
    private final TargetColumn to;
    private final @Nullable EnumLabels sourceLabels;
    private final @Nullable EnumLabels targetLabels;

    private ColumnConversion(Field source, TargetColumn to) {
        this.from = source.type();
        this.to = to;
        this.sourceLabels = from == DataType.ENUM || from == DataType.SET ? new EnumLabels(source.spelling()) : null;
        this.targetLabels = to.hasLabels() ? new EnumLabels(to.spelling()) : null;
    }

    /** Returns null if no value needs converting, since the target either stores it exactly or refuses it. */
    static @Nullable ColumnConversion between(Field source, TargetColumn target) {
        boolean isString = source.type().isString();
        boolean safe = source.spelling().equals(target.spelling())
                || target.generated()
                || source.type() == DataType.JSON
                || (isString
                        && (target.type().equals("longtext") || target.type().endsWith("blob")))
                || (source.type().isInteger() && target.type().endsWith("int"))
                || (source.type() == DataType.LONGTEXT && target.type().equals("json"));
        return safe ? null : new ColumnConversion(source, target);
    }

    /** SQL that stores the same value, which is not null. Empty if the column cannot hold it. */
    Optional<byte[]> apply(byte[] sql) {
        SqlLiteral value = SqlLiteral.read(sql);
        if (sourceLabels != null) {
            return labelled(sourceLabels, Long.parseUnsignedLong(value.text())).map(text -> text.getBytes(UTF_8));
        }
        if (targetLabels != null) {
            String text = value.text();
            Stream<String> labels = !targetLabels.isSet()
                    ? Stream.of(text)
                    : text.isEmpty() ? Stream.empty() : Stream.of(text.split(",", -1));
            return stored(targetLabels, labels.map(targetLabels::positionOf).toList())
                    .map(number -> number.getBytes(UTF_8));
        }
        return fits(value) ? Optional.of(sql) : Optional.empty();
    }

    /** Says what has gone wrong, without the value. */
    String describeMismatch() {
        return to.hasLabels()
                ? TargetTable.ITS_COLUMN + "%s lacks a label of the source's".formatted(to.name())
                : TargetTable.ITS_COLUMN
                        + "%s, of type %s, would round or cut the value".formatted(to.name(), to.spelling());
    }

    private Optional<String> labelled(EnumLabels labels, long stored) {
        EnumLabels theirs = targetLabels;
        if (theirs == null) {
            return to.isText() || to.isBytes() ? labels.literal(stored) : Optional.empty();
        }
        return stored(
                theirs,
                Arrays.stream(labels.members(stored))
                        .mapToObj(member -> labels.positionIn(theirs, member))
                        .toList());
    }

    private static Optional<String> stored(EnumLabels labels, List<OptionalInt> positions) {
        if (positions.contains(OptionalInt.empty()) || (positions.size() > 1 && !labels.isSet())) {
            return Optional.empty();
        }
        return Optional.of(Long.toUnsignedString(labels.stored(
                positions.stream().mapToInt(OptionalInt::orElseThrow).toArray())));
    }

    private boolean fits(SqlLiteral value) {
        return switch (to.type()) {
            case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal" ->
                value.number()
                        .filter(number -> hasScale(number, Math.max(to.scale(), 0)))
                        .isPresent();
            case "bit" ->
                !value.quoted()
                        && value.number().filter(number -> hasScale(number, 0)).isPresent();
            case "year" ->
                value.number()
                        .filter(year -> hasScale(year, 0)
                                && (year.signum() == 0 ? !value.quoted() : year.compareTo(FIRST_YEAR) >= 0))
                        .isPresent();
            case "float", "double" ->
                value.number().filter(this::fitsApproximately).isPresent();
            case "date", "time", "datetime", "timestamp" -> fitsTime(value.text());
            case "binary" -> value.content().length == to.length();
            case "char", "varchar" -> fitsText(value, value.text().codePoints().count(), to.length());
            case "tinytext" -> fitsText(value, value.content().length, 0xFF);
            case "text" -> fitsText(value, value.content().length, 0xFFFF);
            case "mediumtext" -> fitsText(value, value.content().length, 0xFF_FFFF);
            case "varbinary" -> value.content().length <= to.length();
            default -> true;
        };
    }

    /** An exact number fits if the nearest approximate one is printed with the same digits. */
    private boolean fitsApproximately(BigDecimal number) {
        boolean narrow = to.type().equals("float");
        if (narrow ? Float.isInfinite(number.floatValue()) : Double.isInfinite(number.doubleValue())) {
            return false;
        }
        var printed =
                new BigDecimal(narrow ? Float.toString(number.floatValue()) : Double.toString(number.doubleValue()));
        boolean same = printed.compareTo(number) == 0
                || (narrow
                        && (double) number.floatValue() == number.doubleValue()
                        && !from.isInteger()
                        && from != DataType.DECIMAL);
        return same && (to.scale() < 0 || hasScale(printed, to.scale()));
    }

    private boolean fitsTime(String text) {
        Matcher parts = DATE_AND_TIME.matcher(text);
        if (!parts.matches() || to.type().equals("time") == (parts.group(1) != null)) {
            return false;
        }
        boolean midnight = parts.group(2) == null || parts.group(2).equals("00:00:00");
        return (parts.group(3) == null || parts.group(3).length() <= to.length())
                && (midnight || !to.type().equals("date"));
    }

    /** The target itself refuses a string that is too long by more than spaces. */
    private boolean fitsText(SqlLiteral value, long length, long room) {
        if (!value.quoted()) {
            return length <= room;
        }
        return !value.text().endsWith(" ") || (length <= room && !to.type().equals("char"));
    }

    private static boolean hasScale(BigDecimal number, int scale) {
        return number.stripTrailingZeros().scale() <= scale;
    }
}

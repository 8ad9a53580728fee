package canal.worker.verify.row;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Gives one spelling to a value that two types or two servers spell differently. What it cannot read stays as it is. */
public enum Form {
    EXACT,
    /** An exact number, whatever its scale. */
    NUMBER,
    /** To the bit, and so with the sign of a zero. */
    DOUBLE,
    /** Where a server cannot show the sign of a zero. */
    DOUBLE_WITH_ONE_ZERO,
    /** A date, a time or both, whatever the digits of its fraction. */
    TIME,
    /** Whatever the spaces, the escapes and the order of members. */
    JSON,
    /** Where both servers also tell 1 from 1.0. */
    TYPED_JSON,
    /** The labels of a SET, in any order. */
    SET,
    /** Labels of which a server shows each character past U+FFFF as a question mark. */
    UNCLEAR_LABELS,
    UNPADDED,
    UUID,
    ADDRESS,
    VECTOR;

    private static final Pattern DATE_AND_TIME =
            Pattern.compile("(\\d{4,}-\\d\\d-\\d\\d)? ?(?:(-?\\d+:\\d\\d:\\d\\d)(?:\\.(\\d*?)0*)?)?(?:\\+00)?( BC)?");

    /** No column holds a longer number, and text that claims one must not be spelt out. */
    private static final int MAX_DIGITS = 400;

    public String apply(String cell) {
        try {
            return switch (this) {
                case EXACT -> cell;
                case NUMBER -> number(cell);
                case DOUBLE -> Double.toString(Double.parseDouble(cell));
                case DOUBLE_WITH_ONE_ZERO -> Double.toString(Double.parseDouble(cell) + 0.0);
                case TIME -> time(cell);
                case JSON -> JsonForm.of(cell, false);
                case TYPED_JSON -> JsonForm.of(cell, true);
                case SET -> Stream.of(cell.split(",", -1)).sorted().collect(joining(","));
                case UNCLEAR_LABELS -> SET.apply(Cells.ofText(Cells.text(cell).replaceAll("[^\\x{0}-\\x{FFFF}]", "?")));
                case UNPADDED -> CharMatcher.is(' ').trimTrailingFrom(cell);
                case UUID -> cell.replaceAll("[-{}]", "").toLowerCase(Locale.ROOT);
                case ADDRESS ->
                    (cell.contains(":") ? "6 " : "4 ")
                            + InetAddress.ofLiteral(cell).getHostAddress();
                case VECTOR ->
                    Stream.of(cell.replaceAll("[{}\\[\\]]", "").split(",", -1))
                            .map(number -> Float.toString(Float.parseFloat(number)))
                            .collect(joining(","));
            };
        } catch (IllegalArgumentException _) {
            return cell;
        }
    }

    private static String number(String cell) {
        if (cell.length() > MAX_DIGITS || isPlainInteger(cell)) {
            return cell;
        }
        BigDecimal number = new BigDecimal(cell).stripTrailingZeros();
        return Math.abs(number.scale()) > MAX_DIGITS ? number.toString() : number.toPlainString();
    }

    private static boolean isPlainInteger(String cell) {
        for (int i = 0; i < cell.length(); i++) {
            if (cell.charAt(i) < (i == 0 ? '1' : '0') || cell.charAt(i) > '9') {
                return false;
            }
        }
        return true;
    }

    private static String time(String cell) {
        Matcher parts = DATE_AND_TIME.matcher(cell);
        if (!parts.matches() || cell.isBlank()) {
            return cell;
        }
        String fraction = requireNonNullElse(parts.group(3), "");
        String clock = requireNonNullElse(parts.group(2), "00:00:00") + (fraction.isEmpty() ? "" : "." + fraction);
        String date = parts.group(1);
        return date == null
                ? clock
                : date + (clock.equals("00:00:00") ? "" : " " + clock) + requireNonNullElse(parts.group(4), "");
    }
}

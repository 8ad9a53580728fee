package canal.worker.sink.opensearch;

import canal.worker.format.typed.ValueKind;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Gives a stored value the form that it has on the source once an ALTER has changed its column's type. */
final class Conversion {
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d{1,65}(\\.\\d{1,30})?");
    private static final int DATE_LENGTH = "yyyy-mm-dd".length();
    private static final DateTimeFormatter SECONDS = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss", Locale.ROOT);

    /** Moves a time between UTC and the zone of the statement, if that is known. */
    interface Zone {
        Optional<LocalDateTime> convert(LocalDateTime time, boolean toUtc);
    }

    private Conversion() {}

    /** Empty if the result is not certain. The value is JSON, and not null. */
    static Optional<String> convert(String value, Field from, Field to, Zone zone) {
        String text = from.kind() == ValueKind.JSON ? value : Json.unquote(value);
        return switch (to.kind()) {
            case INTEGER -> number(text, from).map(number -> rounded(number, 0));
            case DECIMAL -> number(text, from).map(number -> Json.quote(rounded(number, to.scale())));
            case FLOAT -> real(text, from).map(number -> Float.toString(number.floatValue()));
            case DOUBLE -> real(text, from).map(Object::toString);
            case TEXT -> text(text, from, zone).map(result -> Json.quote(to.fixed() ? unpadded(result) : result));
            case LABELS -> Optional.of(value).filter(_ -> from.isText());
            case BYTES -> bytes(text, from, to);
            case DATE, DATETIME, TIMESTAMP -> time(text, from.kind(), to, zone);
            case TIME ->
                from.kind() == ValueKind.TIME ? withScale(text, to.scale()).map(Json::quote) : Optional.empty();
            case JSON -> from.kind() == ValueKind.JSON ? Optional.of(value) : json(text, from);
        };
    }

    /** A date and time with an optional fraction and no zone, as the value of that field. */
    static Optional<String> time(String text, ValueKind from, Field to, Zone zone) {
        if (from != ValueKind.DATE && from != ValueKind.DATETIME && from != ValueKind.TIMESTAMP) {
            return Optional.empty();
        }
        String full = text.length() == DATE_LENGTH ? text + "T00:00:00" : text.replace("Z", "");
        boolean toUtc = to.kind() == ValueKind.TIMESTAMP;
        return (toUtc == (from == ValueKind.TIMESTAMP) ? Optional.of(full) : moved(full, toUtc, zone))
                .flatMap(time -> withScale(time, to.scale()))
                .map(time -> to.kind() == ValueKind.DATE ? time.substring(0, DATE_LENGTH) : time)
                .map(time -> Json.quote(toUtc ? time + "Z" : time));
    }

    /** The time at which a statement ran, as the value of that field. The clock cuts, and does not round. */
    static Optional<String> clock(long epochMicros, Field to, Zone zone) {
        var time = LocalDateTime.ofEpochSecond(epochMicros / 1_000_000, 0, ZoneOffset.UTC);
        String fraction = Long.toString(1_000_000 + epochMicros % 1_000_000).substring(1, 1 + to.scale());
        return time(SECONDS.format(time) + "." + fraction, ValueKind.TIMESTAMP, to, zone);
    }

    private static Optional<String> moved(String time, boolean toUtc, Zone zone) {
        if (time.startsWith("0000-00-00")) {
            return Optional.of(time);
        }
        int seconds = DATE_LENGTH + "Thh:mm:ss".length();
        try {
            return zone.convert(LocalDateTime.parse(time.substring(0, seconds)), toUtc)
                    .map(moved -> SECONDS.format(moved) + time.substring(seconds));
        } catch (DateTimeParseException _) {
            return Optional.empty();
        }
    }

    /** Whether a server rounds or cuts the digits that go depends on its kind and its mode, so only zeros may go. */
    private static Optional<String> withScale(String time, int scale) {
        int point = time.indexOf('.');
        String digits = (point < 0 ? "" : time.substring(point + 1)) + "0".repeat(scale);
        return digits.substring(scale).chars().allMatch(digit -> digit == '0')
                ? Optional.of((point < 0 ? time : time.substring(0, point))
                        + (scale == 0 ? "" : "." + digits.substring(0, scale)))
                : Optional.empty();
    }

    private static Optional<BigDecimal> number(String text, Field from) {
        return switch (from.kind()) {
            case INTEGER, DECIMAL -> Optional.of(new BigDecimal(text));
            case TEXT -> NUMBER.matcher(text).matches() ? Optional.of(new BigDecimal(text)) : Optional.empty();
            default -> Optional.empty();
        };
    }

    private static String rounded(BigDecimal number, int scale) {
        return number.setScale(scale, RoundingMode.HALF_UP).toPlainString();
    }

    private static Optional<Double> real(String text, Field from) {
        return switch (from.kind()) {
            case FLOAT -> Optional.of((double) Float.parseFloat(text));
            case DOUBLE -> Optional.of(Double.parseDouble(text));
            default -> number(text, from).map(BigDecimal::doubleValue);
        };
    }

    private static Optional<String> text(String text, Field from, Zone zone) {
        return switch (from.kind()) {
            case INTEGER, DECIMAL, DATE, TIME, TEXT, LABELS -> Optional.of(text);
            case DATETIME -> Optional.of(text.replace('T', ' '));
            case TIMESTAMP -> moved(text.replace("Z", ""), false, zone).map(time -> time.replace('T', ' '));
            case FLOAT, DOUBLE, BYTES, JSON -> Optional.empty();
        };
    }

    private static String unpadded(String text) {
        return CharMatcher.is(' ').trimTrailingFrom(text);
    }

    private static Optional<String> bytes(String text, Field from, Field to) {
        if (from.kind() != ValueKind.BYTES) {
            return Optional.empty();
        }
        byte[] bytes = Base64.getDecoder().decode(text);
        byte[] padded = to.fixed() ? Arrays.copyOf(bytes, (int) to.capacity()) : bytes;
        return Optional.of(Json.quote(Base64.getEncoder().encodeToString(padded)));
    }

    private static Optional<String> json(String text, Field from) {
        if (from.kind() != ValueKind.TEXT) {
            return Optional.empty();
        }
        try {
            // Through a tree, as the server too keeps one of two equal keys, and reads a fraction as a double.
            return Optional.of(Json.value(Json.bytes(Json.MAPPER.readTree(text))));
        } catch (JsonProcessingException _) {
            return Optional.empty();
        }
    }
}

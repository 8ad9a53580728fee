package canal.worker.debezium;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column's type as the server spells it, taken apart.
 *
 * @param length the first number in brackets, or -1
 * @param scale the second, or -1
 * @param modifiers such as {@code " unsigned"}
 */
record TypeSpelling(String name, int length, int scale, String modifiers) {
    private static final Pattern START =
            Pattern.compile("([a-z0-9]*)(?:\\((\\d{1,9})(?:,(\\d{1,9}))?\\))?((?: unsigned| zerofill)*)");

    static TypeSpelling of(String spelling) {
        Matcher parts = START.matcher(spelling);
        var _ = parts.lookingAt();
        return new TypeSpelling(parts.group(1), number(parts.group(2)), number(parts.group(3)), parts.group(4));
    }

    private static int number(@Nullable String digits) {
        return digits == null ? -1 : Integer.parseInt(digits);
    }
}

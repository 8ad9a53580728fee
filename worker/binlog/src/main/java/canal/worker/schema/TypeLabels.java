package canal.worker.schema;

import canal.worker.charset.CharacterSet;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Reads the labels from the type of an ENUM or SET, as {@link ColumnDefinition#type} spells it. */
public final class TypeLabels {
    private TypeLabels() {}

    /** In order. A label that is shown in hex has one character for each byte, and one that is cut short is left out. */
    public static List<String> of(String type) {
        var labels = new ArrayList<String>();
        for (int open = type.indexOf('\''); open >= 0; ) {
            var label = new StringBuilder();
            int close = unquote(type, open + 1, label);
            if (close < 0) {
                break;
            }
            labels.add(type.startsWith("x", open - 1) ? fromHex(label.toString()) : label.toString());
            open = type.indexOf('\'', close + 1);
        }
        return List.copyOf(labels);
    }

    /** Appends the label that starts there, after its opening quote. Returns the index of the closing quote, or -1. */
    public static int unquote(String type, int start, StringBuilder label) {
        int at = start;
        while (at < type.length()) {
            char next = type.charAt(at++);
            if (next == '\\' && at < type.length()) {
                label.append(unescaped(type.charAt(at++)));
            } else if (next != '\'') {
                label.append(next);
            } else if (type.startsWith("'", at)) {
                label.append(type.charAt(at++));
            } else {
                return at - 1;
            }
        }
        return -1;
    }

    private static char unescaped(char letter) {
        return switch (letter) {
            case '0' -> '\0';
            case 'n' -> '\n';
            case 'r' -> '\r';
            default -> letter;
        };
    }

    private static String fromHex(String digits) {
        boolean hex = digits.length() % 2 == 0 && digits.chars().allMatch(HexFormat::isHexDigit);
        return hex ? CharacterSet.binary().decode(HexFormat.of().parseHex(digits)) : digits;
    }
}

package canal.worker.sink.mysql;

import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A server quotes values in some of its errors. A problem's message is shown to anybody, so it must hold none. */
final class ServerErrorRedactor {
    private static final Pattern REFUSAL = Pattern.compile("error (\\d+): (.*)", Pattern.DOTALL);
    private static final Pattern CODE = Pattern.compile("error (\\d{1,9})");
    /** What follows the value. */
    private static final Pattern SUBJECT =
            Pattern.compile("' (for key '[^']{1,130}')$|' (for column [^ ]{1,200}) at row \\d+$");

    private static final int DUPLICATE = 1062;
    /** The errors that name only accounts, tables, columns, keys and settings. */
    private static final Set<Integer> WITHOUT_VALUES = Set.of(
            1007, 1008, 1044, 1048, 1049, 1050, 1051, 1054, 1060, 1061, 1067, 1068, 1071, 1072, 1091, 1114, 1115, 1118,
            1138, 1142, 1143, 1146, 1197, 1205, 1213, 1227, 1264, 1265, 1273, 1290, 1298, 1364, 1406, 1553, 1792, 1822,
            1826, 1836, 3105, 3750, 3819, 4025);

    /** A value that the column cannot hold, or cannot be compared with. */
    private static final Set<Integer> ABOUT_A_VALUE =
            Set.of(1264, 1265, 1267, 1292, 1300, 1366, 1367, 1406, 1411, 1416, 1525, 3140, 3157, 3643, 3854, 3988);

    /** A row that breaks a key, NOT NULL, a check, a trigger's SIGNAL, an expression, the partitions or the row size. */
    private static final Set<Integer> ABOUT_A_RULE = Set.of(
            1048, 1062, 1118, 1263, 1365, 1526, 1586, 1644, 1690, 3141, 3156, 3751, 3752, 3819, 3903, 3904, 3907, 4025);

    /** Locks, a full disk, a killed query and a server that takes no writes. */
    private static final Set<Integer> PASSING = Set.of(3, 1004, 1021, 1030, 1114, 1205, 1213, 1290, 1317, 1836, 1927);

    private ServerErrorRedactor() {}

    /** @param refusal as {@code error 1062: words} */
    static String withoutValues(String refusal) {
        Matcher error = REFUSAL.matcher(refusal);
        if (!error.matches()) {
            return "an error";
        }
        int code = Integer.parseInt(error.group(1));
        if (WITHOUT_VALUES.contains(code)) {
            return refusal;
        }
        Matcher subject = SUBJECT.matcher(error.group(2));
        if ((code == DUPLICATE || code == 1292 || code == 1366) && subject.find()) {
            return "error %d: %s %s"
                    .formatted(
                            code,
                            code == DUPLICATE ? "Duplicate entry" : "Incorrect value",
                            Objects.requireNonNullElse(subject.group(1), subject.group(2)));
        }
        return "error " + code + ", whose words are in the worker's log";
    }

    /** Whether it is about another session's locks, and not about the statement. */
    static boolean isAboutLocks(String refusal) {
        return refusal.startsWith("error 1205:") || refusal.startsWith("error 1213:");
    }

    /** Whether another row could succeed where this one has failed. A missing column or grant would stop them all. */
    static boolean isAboutTheRow(String why) {
        return isAboutAValue(why)
                || ABOUT_A_RULE.contains(codeOf(why))
                || why.equals(StatementBatch.NO_SUCH_ROW)
                || why.equals(StatementBatch.CHANGED_A_VALUE)
                || why.startsWith(StatementBatch.TOO_LARGE);
    }

    /** Whether no row of the target's can hold the value. */
    static boolean isAboutAValue(String why) {
        return ABOUT_A_VALUE.contains(codeOf(why)) || why.startsWith(TargetTable.ITS_COLUMN);
    }

    static boolean mayPass(String refusal) {
        return PASSING.contains(codeOf(refusal));
    }

    /** 0 unless it is the server's error. */
    private static int codeOf(String why) {
        Matcher code = CODE.matcher(why);
        return code.lookingAt() ? Integer.parseInt(code.group(1)) : 0;
    }

    static boolean isDenial(String refusal) {
        return Stream.of(1044, 1142, 1143, 1227).anyMatch(code -> refusal.startsWith("error " + code + ":"));
    }
}

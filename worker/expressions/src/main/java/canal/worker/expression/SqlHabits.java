package canal.worker.expression;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;

/** Says how CEL spells what a condition has in SQL's words. */
final class SqlHabits {
    private record Habit(Pattern sign, String advice) {
        Habit(String sign, String advice) {
            this(Pattern.compile(sign, Pattern.CASE_INSENSITIVE), advice);
        }
    }

    private static final Pattern LITERALS = Pattern.compile("'[^']*+'|\"[^\"]*+\"");

    private static final List<Habit> HABITS = List.of(
            new Habit("^\\s*where\\b", "no WHERE"),
            new Habit("(?<![=!<>])=(?![=>])", "== for ="),
            new Habit("<=>", "== for <=>"),
            new Habit("<>", "!= for <>"),
            new Habit("\\band\\b", "&& for AND"),
            new Habit("\\bor\\b", "|| for OR"),
            new Habit("\\bis\\s+null\\b", "== null for IS NULL"),
            new Habit("\\bis\\s+not\\s+null\\b", "!= null for IS NOT NULL"),
            new Habit("\\bnot\\b(?!\\s+null)", "!(...) for NOT"),
            new Habit("\\bin\\s*\\(|(?-i:\\bIN\\b)", "x in [1, 2] for IN (1, 2)"),
            new Habit("\\b(r?like|regexp)\\b", "x.startsWith('a'), x.contains('a') or x.matches('^a.*z$') for LIKE"),
            new Habit("\\bbetween\\b", "x >= 1 && x <= 9 for BETWEEN"),
            new Habit(
                    "\\b(now|curdate)\\s*\\(",
                    "a fixed timestamp('2025-01-31T00:00:00Z') for NOW(), since time does not move rows out"),
            new Habit("`", "row['my column'] for a name in backticks"),
            new Habit("[\u2018\u2019\u201C\u201D]", "straight quotes for curly ones"));

    private SqlHabits() {}

    /** A sentence that starts with a space, or nothing. */
    static String adviceFor(String expression) {
        String code = LITERALS.matcher(expression).replaceAll("''");
        String advice = HABITS.stream()
                .filter(habit -> habit.sign().matcher(code).find())
                .map(Habit::advice)
                .collect(joining("; "));
        return advice.isEmpty() ? "" : " It is CEL, not SQL. Write " + advice + ".";
    }
}

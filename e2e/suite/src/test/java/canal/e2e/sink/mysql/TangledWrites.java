package canal.e2e.sink.mysql;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Seeded transactions that depend on each other in every way that keys allow. Transaction n adds a row to the journal and
 * n to the sum of the balances, so one query tells whether a reader sees a prefix of whole transactions.
 */
final class TangledWrites {
    static final List<String> TABLES =
            List.of("journal", "accounts", "seats", "names", "mails", "parents", "children", "keyless");

    /** Gives the last transaction, and whether the tables hold just those up to it. */
    static final String PREFIX = """
            SELECT n, rows_ = n AND total = n * (n + 1) DIV 2
            FROM (SELECT COALESCE(MAX(n), 0) n, COUNT(*) rows_ FROM %1$s.journal) j, (SELECT SUM(balance) total FROM %1$s.accounts) a""";

    private static final int ROWS = 1000;
    private static final int HOT_ROWS = 5;

    /** Each line is one value to a collation that ignores accents, case and trailing spaces. */
    private static final List<List<String>> TWINS = List.of(
            List.of("resume", "RESUME", "résumé", "Resume "),
            List.of("strasse", "straße", "STRASSE"),
            List.of("anna", "Anna", "ANNA  "));

    private final SplittableRandom random;
    private int transactions;
    private int nextId = ROWS;

    TangledWrites(long seed) {
        random = new SplittableRandom(seed);
    }

    /** For the current schema. */
    static List<String> definitions() {
        String text = "VARCHAR(20) CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci";
        return List.of(
                "CREATE TABLE journal (n INT PRIMARY KEY)",
                "CREATE TABLE accounts (id INT PRIMARY KEY, balance BIGINT NOT NULL, note VARCHAR(20), at DATETIME(3), KEY (note))",
                "CREATE TABLE seats (id INT PRIMARY KEY, number INT UNIQUE, n INT)",
                "CREATE TABLE names (name " + text + " PRIMARY KEY, n INT)",
                "CREATE TABLE mails (id INT PRIMARY KEY, address " + text + ", alias " + text
                        + " UNIQUE, UNIQUE (address(7)))",
                "CREATE TABLE parents (id INT PRIMARY KEY, n INT)",
                "CREATE TABLE children (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES parents (id) ON DELETE CASCADE ON UPDATE CASCADE)",
                "CREATE TABLE keyless (a INT, b INT, KEY (a))",
                "CREATE TABLE digits (n INT)",
                "INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
                "INSERT INTO accounts (id, balance) SELECT a.n * 100 + b.n * 10 + c.n, 0 FROM digits a, digits b, digits c",
                "INSERT INTO seats SELECT id, id, 0 FROM accounts",
                "INSERT INTO parents SELECT id, 0 FROM accounts");
    }

    int transactions() {
        return transactions;
    }

    /** That many more, as one script. */
    String next(int count) {
        return script(count, true);
    }

    /** These share only rows, so a target takes no lock on a gap, and nothing in their images shows a wrong order. */
    String calm(int count) {
        return script(count, false);
    }

    private String script(int count, boolean tangled) {
        var script = new ArrayList<String>();
        for (int i = 0; i < count; i++) {
            int n = ++transactions;
            script.add("SET binlog_row_image = '" + (!tangled || random.nextInt(3) == 0 ? "MINIMAL" : "FULL") + "'");
            script.add("BEGIN");
            script.add("UPDATE accounts SET balance = balance + %d WHERE id = %d".formatted(n, row()));
            for (int more = tangled ? random.nextInt(4) : 0; more > 0; more--) {
                script.add(change(n));
            }
            if (tangled && random.nextInt(1500) == 0) {
                script.add(cascade());
            }
            script.add("INSERT INTO journal VALUES (" + n + ")");
            script.add("COMMIT");
        }
        return String.join(";", script);
    }

    private String change(int n) {
        return switch (random.nextInt(14)) {
            case 0 -> "UPDATE accounts SET note = 'n%d' WHERE id = %d".formatted(n, row());
            case 1 -> "UPDATE accounts SET at = NOW(3), note = NULL WHERE id = " + row();
            case 2 -> """
                    SET @a = (SELECT number FROM seats WHERE id = %1$d), @b = (SELECT number FROM seats WHERE id = %2$d);
                    UPDATE seats SET number = NULL WHERE id = %1$d; UPDATE seats SET number = @a WHERE id = %2$d;
                    UPDATE seats SET number = @b WHERE id = %1$d""".formatted(row(), row());
            case 3 -> "UPDATE seats SET n = %d WHERE id = %d".formatted(n, row());
            case 4 -> "REPLACE INTO names VALUES ('%s', %d)".formatted(twin(), n);
            case 5 -> "DELETE FROM names WHERE name = '%s'".formatted(twin());
            case 6 -> "UPDATE IGNORE names SET name = '%s' WHERE name = '%s'".formatted(twin(), twin());
            case 7 -> "REPLACE INTO mails VALUES (%d, '%06d@%d', '%s')".formatted(row(), row(), n, twin());
            case 8 -> "UPDATE IGNORE mails SET id = %d WHERE id = %d".formatted(row(), row());
            case 9 -> "UPDATE parents SET n = %d WHERE id = %d".formatted(n, row());
            case 10 -> "INSERT INTO children SELECT %d, id FROM parents WHERE id = %d".formatted(nextId++, row());
            case 11 -> "INSERT INTO keyless VALUES (%d, 0), (%1$d, 0)".formatted(random.nextInt(50));
            case 12 -> "UPDATE keyless SET b = b + 1 WHERE a = %d LIMIT 1".formatted(random.nextInt(50));
            default -> "DELETE FROM keyless WHERE a = %d LIMIT 1".formatted(random.nextInt(50));
        };
    }

    private String cascade() {
        return random.nextBoolean()
                ? "DELETE FROM parents WHERE id = " + row()
                : "UPDATE parents SET id = %d WHERE id = %d".formatted(nextId++, row());
    }

    private int row() {
        return random.nextInt(random.nextInt(4) == 0 ? HOT_ROWS : ROWS);
    }

    private String twin() {
        List<String> spellings = TWINS.get(random.nextInt(TWINS.size()));
        return random.nextInt(20) + spellings.get(random.nextInt(spellings.size()));
    }
}

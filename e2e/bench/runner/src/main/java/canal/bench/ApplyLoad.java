package canal.bench;

import static canal.bench.Changes.CAPTURED;

import java.sql.SQLException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** The logs that the MySQL sink and MySQL's own replica apply. A size of 1 is the full load. */
enum ApplyLoad {
    /** The tables and transactions of sysbench's {@code oltp_write_only}, with uniform keys. */
    WRITE_ONLY(4, 250_000, 1_000_000),
    /** As {@link Workload#BULK}. */
    BULK(1, 0, 2_000_000),
    /** One statement that changes an indexed column of half of sysbench's table. */
    LARGE_UPDATE(1, 1_000_000, 500_000),
    LARGE_DELETE(1, 1_000_000, 500_000);

    private static final int ROWS_IN_AN_INSERT = 100;
    private static final int CHANGES_IN_A_TRANSACTION = 4;

    private final int tables;
    private final int rowsAtFirst;
    private final int changes;

    ApplyLoad(int tables, int rowsAtFirst, int changes) {
        this.tables = tables;
        this.rowsAtFirst = rowsAtFirst;
        this.changes = changes;
    }

    List<String> tables() {
        return IntStream.rangeClosed(1, tables)
                .mapToObj(number -> CAPTURED + ".sbtest" + number)
                .toList();
    }

    /** What the target has before the clock starts. */
    void prepare(Changes out, double size) throws SQLException {
        var random = new SplittableRandom(1);
        int rows = (int) (rowsAtFirst * size);
        for (String table : tables()) {
            out.run("""
                    CREATE TABLE %s (id INTEGER NOT NULL AUTO_INCREMENT PRIMARY KEY, k INTEGER DEFAULT '0' NOT NULL,
                        c CHAR(120) DEFAULT '' NOT NULL, pad CHAR(60) DEFAULT '' NOT NULL)""".formatted(table));
            insert(out, table, rows, random);
            if (this != BULK) {
                out.run("CREATE INDEX k ON " + table + " (k)");
            }
        }
    }

    /** Returns how many rows it has changed. */
    long write(Changes out, double size) throws SQLException {
        var random = new SplittableRandom(2);
        int count = (int) (changes * size) / ROWS_IN_AN_INSERT * ROWS_IN_AN_INSERT;
        String first = tables().getFirst();
        switch (this) {
            case BULK -> insert(out, first, count, random);
            case LARGE_UPDATE -> out.run("UPDATE %s SET k = k + 1 WHERE id <= %d".formatted(first, count));
            case LARGE_DELETE -> out.run("DELETE FROM %s WHERE id <= %d".formatted(first, count));
            case WRITE_ONLY -> {
                for (int done = 0; done < count; done += CHANGES_IN_A_TRANSACTION) {
                    transact(out, (int) (rowsAtFirst * size), random);
                }
            }
        }
        return count;
    }

    private void transact(Changes out, int rows, SplittableRandom random) throws SQLException {
        out.run("BEGIN");
        out.run("UPDATE " + anyTable(random) + " SET k=k+1 WHERE id=" + random.nextInt(1, rows + 1));
        out.run("UPDATE " + anyTable(random) + " SET c=" + digits(10, random) + " WHERE id="
                + random.nextInt(1, rows + 1));
        String table = anyTable(random);
        int id = random.nextInt(1, rows + 1);
        out.run("DELETE FROM " + table + " WHERE id=" + id);
        out.run("INSERT INTO " + table + " (id, k, c, pad) VALUES " + row(id, rows, random));
        out.run("COMMIT");
    }

    private String anyTable(SplittableRandom random) {
        return CAPTURED + ".sbtest" + random.nextInt(1, tables + 1);
    }

    private static void insert(Changes out, String table, int rows, SplittableRandom random) throws SQLException {
        for (int first = 1; first <= rows; first += ROWS_IN_AN_INSERT) {
            var values = new StringJoiner(",");
            for (int id = first; id < first + ROWS_IN_AN_INSERT && id <= rows; id++) {
                values.add(row(id, rows, random));
            }
            out.run("INSERT INTO " + table + " (id, k, c, pad) VALUES " + values);
        }
    }

    private static String row(int id, int rows, SplittableRandom random) {
        return "(" + id + "," + random.nextInt(1, rows + 1) + "," + digits(10, random) + "," + digits(5, random) + ")";
    }

    /** That many groups of eleven digits. */
    private static String digits(int groups, SplittableRandom random) {
        var text = new StringJoiner("-", "'", "'");
        for (int group = 0; group < groups; group++) {
            text.add(Long.toString(random.nextLong(100_000_000_000L, 200_000_000_000L))
                    .substring(1));
        }
        return text.toString();
    }
}

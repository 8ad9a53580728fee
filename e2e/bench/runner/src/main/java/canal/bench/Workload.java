package canal.bench;

import static canal.bench.Changes.CAPTURED;
import static canal.bench.Changes.IGNORED;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The kinds of binlog that are measured. */
enum Workload {
    /** Inserts, 100 to a transaction. */
    BULK(2_000_000),
    /** Transactions of an insert, two updates and a delete. */
    SMALL(400_000),
    /** As bulk, into a table that also has JSON, decimals and times. */
    WIDE(500_000),
    /** As bulk, with 99 of every 100 transactions on a table that is not captured. */
    FILTERED(2_000_000),
    /** As bulk, into 10,000 tables in turn. */
    TABLES(2_000_000),
    /** As many bytes as bulk, in a tenth of the rows, each ten times as wide. */
    WIDER(200_000),
    /** See {@link Mix}. */
    MIXED(500_000);

    private static final int BULK_ROWS = 100;
    private static final int MANY_TABLES = 10_000;
    private static final int COPIES_OF_COLUMNS = 9;
    private static final String COLUMNS =
            "id int PRIMARY KEY, k int NOT NULL, c char(120) NOT NULL, pad char(60) NOT NULL";
    private static final String WIDE_COLUMNS = """
            , price decimal(12,2) DEFAULT (k / 7), rate decimal(30,10) DEFAULT (k / 13), weight double DEFAULT (k / 3e0),
            total bigint unsigned DEFAULT (k * 1000003), flag tinyint DEFAULT (k % 2), missing varchar(20),
            state enum('new', 'paid', 'sent') DEFAULT (1 + k % 3), note varchar(80) DEFAULT (concat('订单 № ', k)),
            day date DEFAULT ('2020-01-01' + INTERVAL k % 3000 DAY), took time DEFAULT (sec_to_time(k % 86400)),
            placed datetime(6) DEFAULT ('2020-01-01' + INTERVAL k * 1000003 MICROSECOND),
            changed timestamp(3) DEFAULT (from_unixtime(1600000000.123 + k)),
            details json DEFAULT (json_object('sku', left(c, 12), 'count', k % 9, 'tags', json_array('a', 'b', k),
                'address', json_object('city', left(pad, 10), 'lat', k / 1e4, 'verified', true)))""";

    private final int rows;

    Workload(int rows) {
        this.rows = rows;
    }

    /** A size of 1 is the full workload. */
    List<String> definitions(double size) {
        var statements = new ArrayList<>(List.of(
                "CREATE DATABASE " + CAPTURED,
                "CREATE DATABASE " + IGNORED,
                "CREATE TABLE %s.t (%s%s)".formatted(CAPTURED, COLUMNS, moreColumns()),
                "CREATE TABLE %s.t (%s)".formatted(IGNORED, COLUMNS)));
        for (int table = 0; this == TABLES && table < MANY_TABLES * size; table++) {
            // This engine logs rows and stores none, which saves a file for each table.
            statements.add("CREATE TABLE %s.t%d (%s) ENGINE=BLACKHOLE".formatted(CAPTURED, table, COLUMNS));
        }
        return statements;
    }

    boolean isVariantOfBulk() {
        return this == TABLES || this == WIDER;
    }

    private String moreColumns() {
        return switch (this) {
            case WIDE -> WIDE_COLUMNS;
            case WIDER ->
                IntStream.range(0, COPIES_OF_COLUMNS)
                        .mapToObj(copy -> """
                                , id%1$d int DEFAULT (id), k%1$d int DEFAULT (k),
                                c%1$d varchar(120) DEFAULT (c), pad%1$d varchar(60) DEFAULT (pad)""".formatted(copy))
                        .collect(Collectors.joining());
            case BULK, SMALL, FILTERED, TABLES, MIXED -> "";
        };
    }

    void write(Changes changes, double size) throws SQLException {
        int count = (int) (rows * size);
        switch (this) {
            case BULK, WIDE, WIDER, FILTERED -> {
                for (int id = 0; id < count; id += BULK_ROWS) {
                    boolean ignored = this == FILTERED && id / BULK_ROWS % 100 != 0;
                    changes.insert(ignored ? IGNORED : CAPTURED, "t", id, BULK_ROWS);
                }
            }
            case TABLES -> {
                for (int id = 0; id < count; id += BULK_ROWS) {
                    changes.insert(CAPTURED, "t" + id / BULK_ROWS % (int) (MANY_TABLES * size), id, BULK_ROWS);
                }
            }
            case MIXED -> Mix.write(changes, count);
            case SMALL -> {
                changes.insert(CAPTURED, "t", 0, 1);
                changes.update(0, -1);
                for (int id = 1; id < count / 4; id++) {
                    changes.run("BEGIN");
                    changes.insert(CAPTURED, "t", id, 1);
                    changes.update(id - 1, -2);
                    changes.update(id, -1);
                    changes.delete(id - 1, -2);
                    changes.run("COMMIT");
                }
            }
        }
    }
}

package canal.bench;

import static canal.bench.Changes.CAPTURED;
import static canal.bench.Changes.IGNORED;

import java.sql.SQLException;

/** The kinds of binlog that are measured. */
enum Workload {
    /** Inserts, 100 to a transaction. */
    BULK(2_000_000),
    /** Transactions of an insert, two updates and a delete. */
    SMALL(400_000),
    /** As bulk, into a table that also has JSON, decimals and times. */
    WIDE(500_000),
    /** As bulk, with 99 of every 100 transactions on a table that is not captured. */
    FILTERED(2_000_000);

    private static final int BULK_ROWS = 100;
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

    String[] definitions() {
        return new String[] {
            "CREATE DATABASE " + CAPTURED,
            "CREATE DATABASE " + IGNORED,
            "CREATE TABLE %s.t (%s%s)".formatted(CAPTURED, COLUMNS, this == WIDE ? WIDE_COLUMNS : ""),
            "CREATE TABLE %s.t (%s)".formatted(IGNORED, COLUMNS)
        };
    }

    /** A size of 1 is the full workload. */
    void write(Changes changes, double size) throws SQLException {
        int count = (int) (rows * size);
        switch (this) {
            case BULK, WIDE, FILTERED -> {
                for (int id = 0; id < count; id += BULK_ROWS) {
                    boolean ignored = this == FILTERED && id / BULK_ROWS % 100 != 0;
                    changes.insert(ignored ? IGNORED : CAPTURED, id, BULK_ROWS);
                }
            }
            case SMALL -> {
                changes.insert(CAPTURED, 0, 1);
                changes.update(0, -1);
                for (int id = 1; id < count / 4; id++) {
                    changes.run("BEGIN");
                    changes.insert(CAPTURED, id, 1);
                    changes.update(id - 1, -2);
                    changes.update(id, -1);
                    changes.delete(id - 1, -2);
                    changes.run("COMMIT");
                }
            }
        }
    }
}

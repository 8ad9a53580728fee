package canal.bench;

import canal.bench.Changes.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Transactions of five inserts, four updates and a delete. Updates and deletes fall on any row that the table has. */
final class Mix {
    private static final int INSERTS = 5;
    private static final int UPDATES = 4;
    private static final int CHANGES = INSERTS + UPDATES + 1;

    /** @param updated the rows as they become */
    record Transaction(int firstInserted, List<Row> updated, Row deleted) {
        List<Row> inserted() {
            var rows = new ArrayList<Row>();
            for (int id = firstInserted; id < firstInserted + INSERTS; id++) {
                rows.add(Row.of(id, id));
            }
            return rows;
        }
    }

    private Mix() {}

    /** The same for every call. */
    static List<Transaction> transactions(long changes) {
        var random = new SplittableRandom(1);
        var live = new ArrayList<Integer>();
        var values = new ArrayList<Integer>();
        var transactions = new ArrayList<Transaction>();
        int updates = 0;
        while (transactions.size() < changes / CHANGES) {
            int first = values.size();
            for (int id = first; id < first + INSERTS; id++) {
                live.add(id);
                values.add(id);
            }
            var updated = new ArrayList<Row>();
            while (updated.size() < UPDATES) {
                int id = live.get(random.nextInt(live.size()));
                values.set(id, - ++updates);
                updated.add(Row.of(id, values.get(id)));
            }
            int gone = live.set(random.nextInt(live.size()), live.getLast());
            live.removeLast();
            transactions.add(new Transaction(first, updated, Row.of(gone, values.get(gone))));
        }
        return transactions;
    }

    static void write(Changes changes, int count) throws SQLException {
        for (Transaction transaction : transactions(count)) {
            changes.run("BEGIN");
            changes.insert(Changes.CAPTURED, "t", transaction.firstInserted(), INSERTS);
            for (Row row : transaction.updated()) {
                changes.update(row.id(), row.k());
            }
            changes.delete(transaction.deleted().id(), transaction.deleted().k());
            changes.run("COMMIT");
        }
    }
}

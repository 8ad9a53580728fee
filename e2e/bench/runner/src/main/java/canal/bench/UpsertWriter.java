package canal.bench;

import canal.bench.Changes.Row;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The usual JDBC writer: it keeps the last of a batch's changes to each row, and commits once for the batch. */
final class UpsertWriter {
    static final int BATCH = 1000;

    private static final String UPSERT = """
            INSERT INTO shop.t VALUES (?, ?, ?, ?)
            ON CONFLICT (id) DO UPDATE SET k = excluded.k, c = excluded.c, pad = excluded.pad""";

    private record Change(Row row, boolean deletes) {}

    private final List<Change> changes = new ArrayList<>();

    UpsertWriter(List<Mix.Transaction> transactions) {
        for (Mix.Transaction transaction : transactions) {
            transaction.inserted().forEach(row -> changes.add(new Change(row, false)));
            transaction.updated().forEach(row -> changes.add(new Change(row, false)));
            changes.add(new Change(transaction.deleted(), true));
        }
        changes.add(new Change(Row.LAST, false));
    }

    Contest.Run write(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        try (PreparedStatement upsert = connection.prepareStatement(UPSERT);
                PreparedStatement delete = connection.prepareStatement("DELETE FROM shop.t WHERE id = ?")) {
            long began = System.nanoTime();
            for (int first = 0; first < changes.size(); first += BATCH) {
                Map<Integer, Change> latest = new LinkedHashMap<>();
                changes.subList(first, Math.min(first + BATCH, changes.size()))
                        .forEach(change -> latest.put(change.row().id(), change));
                for (Change change : latest.values()) {
                    add(change.deletes() ? delete : upsert, change);
                }
                upsert.executeBatch();
                delete.executeBatch();
                connection.commit();
            }
            return Contest.Run.since(began, changes.size());
        }
    }

    private static void add(PreparedStatement statement, Change change) throws SQLException {
        statement.setInt(1, change.row().id());
        if (!change.deletes()) {
            statement.setInt(2, change.row().k());
            statement.setString(3, change.row().c());
            statement.setString(4, change.row().pad());
        }
        statement.addBatch();
    }
}

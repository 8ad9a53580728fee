package canal.worker.sink.opensearch;

import static canal.worker.sink.opensearch.SearchServer.path;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hc.core5.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/**
 * A document in the state index for each table that has an index. So one that somebody has deleted is not quietly made
 * again with only the later rows.
 */
final class Receipts {
    /**
     * This is a stored format.
     *
     * @param table as schema.table
     * @param schema null in a receipt that may have outlasted its table
     * @param backfills those that the spec had when the index was last seen, and which will not bring its rows back
     */
    private record Receipt(String table, @Nullable String schema, Set<String> backfills) {
        TableName name() {
            int dot = schema == null ? table.indexOf('.') : schema.length();
            return new TableName(table.substring(0, dot), table.substring(dot + 1));
        }
    }

    private final OpenSearchSettings settings;
    private final SearchServer server;
    private final Tables tables;
    private final String streamId;
    private final Map<TableName, Receipt> receipts = new HashMap<>();

    Receipts(OpenSearchSettings settings, SearchServer server, Tables tables, String streamId) {
        this.settings = settings;
        this.server = server;
        this.tables = tables;
        this.streamId = streamId;
    }

    /** Reads them all, and throws if an index is gone. */
    void audit(Indexes indexes) {
        String state = settings.spec().stateIndex();
        var reader = new DocumentReader(server);
        reader.refresh(state);
        reader.list(state, List.of("table", "schema", "backfills"), (id, row) -> {
            if (id.startsWith(streamId + ".")) {
                Receipt receipt = Json.read(row.bytes(), Receipt.class);
                if (id.equals(idOf(receipt.name()))
                        && settings.selection().tables().accepts(receipt.name())) {
                    receipts.put(receipt.name(), receipt);
                }
            }
        });
        for (Receipt receipt : List.copyOf(receipts.values())) {
            Table table = tables.named(receipt.table()).orElse(null);
            if (table != null) {
                indexes.keep(table.index());
                renew(receipt.name());
            } else if (receipt.schema() != null) {
                requireNothingLost(receipt.name());
            }
        }
    }

    /** For a table that has an index. It is quick if there is a receipt. */
    void onUsed(TableName table) {
        if (!receipts.containsKey(table)) {
            renew(table);
        }
    }

    void renew(TableName table) {
        var receipt = new Receipt(table.toString(), table.schema(), settings.backfillsOf(table));
        if (!receipt.equals(receipts.put(table, receipt))) {
            server.call("PUT", pathOf(table), Json.MAPPER.valueToTree(receipt));
        }
    }

    /** Runs a statement that may take indexes away. Their receipts go first, since a failure may come in between. */
    void follow(Instruction.Ddl ddl, Runnable statement) {
        List<Instruction.Move> renames = ddl.moves().stream()
                .filter(move -> !move.from().equals(move.to().table()))
                .toList();
        List<TableName> leaving = Stream.concat(
                        ddl.dropped().stream(), renames.stream().map(Instruction.Move::from))
                .flatMap(name -> name.table().isEmpty()
                        ? receipts.keySet().stream()
                                .filter(table -> table.schema().equals(name.schema()))
                        : Stream.of(name))
                .toList();
        for (TableName table : leaving) {
            if (receipts.remove(table) != null) {
                var _ = SearchServer.unless(HttpStatus.SC_NOT_FOUND, () -> server.call("DELETE", pathOf(table), null));
            }
        }
        statement.run();
        Stream.concat(
                        // Another source may have rows there.
                        leaving.stream()
                                .flatMap(table -> tables.find(table).stream())
                                .filter(table -> !table.isEmpty()),
                        renames.stream().flatMap(move -> tables.find(move.to().table()).stream()))
                .forEach(table -> renew(table.shape().table()));
    }

    /** For a table that has no index. A backfill that is newer than the lost index will bring its rows. */
    void requireNothingLost(TableName table) {
        Receipt receipt = receipts.get(table);
        if (receipt != null && receipt.backfills().containsAll(settings.backfillsOf(table))) {
            throw new Problem(
                    Reason.TARGET_BEHIND,
                    "The index %s, which held the rows of %s, has been deleted. Add a backfill of that table to spec.operations, under a new name."
                            .formatted(tables.indexOf(table.toString()), table));
        }
    }

    private String idOf(TableName table) {
        return streamId + "." + DocumentIds.hash(tables.indexOf(table.toString()));
    }

    private String pathOf(TableName table) {
        return path(settings.spec().stateIndex()) + "/_doc" + path(idOf(table));
    }
}

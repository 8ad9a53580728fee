package canal.worker.sink.opensearch;

import static canal.worker.sink.opensearch.SearchServer.path;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import com.fasterxml.jackson.databind.JsonNode;
import org.apache.hc.core5.http.HttpStatus;

/**
 * A document in the state index for each table that has had an index. So one that somebody has deleted is not quietly
 * made again with only the later rows.
 */
final class Receipts {
    private final OpenSearchSettings settings;
    private final SearchServer server;
    private final String streamId;

    Receipts(OpenSearchSettings settings, SearchServer server, String streamId) {
        this.settings = settings;
        this.server = server;
        this.streamId = streamId;
    }

    void onCreated(TableName table) {
        server.call(
                "PUT",
                pathOf(table),
                Json.object().put("table", table.toString()).putPOJO("backfills", settings.backfillsOf(table)));
    }

    /** For a table that has no index. A backfill that is newer than the lost index will bring its rows. */
    void requireNothingLost(TableName table) {
        SearchServer.unless(HttpStatus.SC_NOT_FOUND, () -> server.call("GET", pathOf(table), null))
                .map(receipt -> receipt.at("/_source/backfills")
                        .valueStream()
                        .map(JsonNode::asText)
                        .toList())
                .filter(earlier -> earlier.containsAll(settings.backfillsOf(table)))
                .ifPresent(_ -> {
                    throw new Problem(
                            Reason.TARGET_BEHIND,
                            "The index %s, which held the rows of %s, has been deleted. Add a backfill of that table to spec.operations, under a new name."
                                    .formatted(settings.copyOf(table.toString(), streamId), table));
                });
    }

    private String pathOf(TableName table) {
        return path(settings.spec().stateIndex()) + "/_doc"
                + path(streamId + "." + DocumentIds.hash(settings.copyOf(table.toString(), streamId)));
    }
}

package canal.worker.capture;

import canal.worker.filter.Selection;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.schema.Catalog;
import canal.worker.schema.Statement;
import canal.worker.schema.TableName;
import java.time.Duration;
import java.util.List;

/** Warns of changes to captured tables that the log does not hold as rows. */
final class Blindspots {
    private static final int MAX_NAMED = 5;
    private static final long NANOS_BETWEEN_REVIEWS = Duration.ofSeconds(1).toNanos();

    private final Selection selection;
    private final Warnings warnings;
    private boolean schemaChanged = true;
    private long lastReview = System.nanoTime() - NANOS_BETWEEN_REVIEWS;

    Blindspots(Selection selection, Warnings warnings) {
        this.selection = selection;
        this.warnings = warnings;
    }

    void onBinlogFormat(String format, String address) {
        if (!format.equals("ROW")) {
            warnings.raise(
                    Reason.ROWS_NOT_LOGGED,
                    "%s has binlog_format=%s, so the rows of some changes are missing. Set binlog_format=ROW."
                            .formatted(address, format));
        }
    }

    void onLoggedAsStatement(Statement statement, String place) {
        if (!warnings.isRaised(Reason.ROWS_NOT_LOGGED) && selection.touchesCaptured(statement)) {
            warnings.raise(
                    Reason.ROWS_NOT_LOGGED,
                    "A change to %s was logged as a statement at %s, so its rows are missing. Set binlog_format=ROW on the server and in every session."
                            .formatted(statement.named(), place));
        }
    }

    void onSchemaChange() {
        schemaChanged = true;
    }

    /** A review looks at every table, so a run of DDL statements gets one a second. */
    void reviewCascadesSoon(Catalog catalog) {
        if (System.nanoTime() - lastReview >= NANOS_BETWEEN_REVIEWS) {
            reviewCascades(catalog);
        }
    }

    void reviewCascades(Catalog catalog) {
        if (!schemaChanged) {
            return;
        }
        schemaChanged = false;
        lastReview = System.nanoTime();
        List<String> tables = catalog.cascadeTargets().stream()
                .filter(selection.tables()::accepts)
                .map(TableName::toString)
                .sorted()
                .toList();
        if (tables.isEmpty()) {
            warnings.clear(Reason.CASCADES_NOT_LOGGED);
            return;
        }
        String named = String.join(", ", tables.subList(0, Math.min(tables.size(), MAX_NAMED)))
                + (tables.size() > MAX_NAMED ? " and " + (tables.size() - MAX_NAMED) + " more" : "");
        warnings.raise(
                Reason.CASCADES_NOT_LOGGED,
                "Foreign-key actions change %s, and the server does not log those changes. Repeat the actions downstream, or make such changes by explicit statements."
                        .formatted(named));
    }
}

package canal.worker.capture;

import canal.worker.filter.NearMisses;
import canal.worker.filter.Selection;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.schema.Catalog;
import canal.worker.schema.Statement;
import canal.worker.schema.TableName;
import java.time.Duration;
import java.util.List;

/** Warns of changes that a user would expect and not get: the filter misses them, or the log has no rows of them. */
final class Blindspots {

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
    void reviewSoon(Catalog catalog) {
        if (System.nanoTime() - lastReview >= NANOS_BETWEEN_REVIEWS) {
            review(catalog);
        }
    }

    void review(Catalog catalog) {
        if (!schemaChanged) {
            return;
        }
        schemaChanged = false;
        lastReview = System.nanoTime();
        warnings.set(Reason.FILTER_MATCHES_NOTHING, NearMisses.of(selection.tables(), catalog.tableNames()));
        reviewCascades(catalog);
    }

    private void reviewCascades(Catalog catalog) {
        List<TableName> tables = catalog.cascadeTargets().stream()
                .filter(selection.tables()::accepts)
                .toList();
        if (tables.isEmpty()) {
            warnings.clear(Reason.CASCADES_NOT_LOGGED);
            return;
        }
        warnings.raise(
                Reason.CASCADES_NOT_LOGGED,
                "Foreign-key actions change %s, and the server does not log those changes. Repeat the actions downstream, or make such changes by explicit statements."
                        .formatted(NearMisses.named(tables)));
    }
}

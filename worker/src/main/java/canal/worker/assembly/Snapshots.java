package canal.worker.assembly;

import canal.api.DestinationSpec;
import canal.api.OperationSpec;
import canal.api.SnapshotSpec;
import canal.worker.capture.CaptureSettings;
import canal.worker.filter.TableFilter;
import canal.worker.schema.TableName;
import canal.worker.snapshot.CopySettings;
import canal.worker.snapshot.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Predicate;

/** Puts a manifest's wishes for existing rows in the engine's terms. */
final class Snapshots {
    private static final int MAX_CHUNK_BYTES = 2 * 1024 * 1024;

    private Snapshots() {}

    /** A few chunks are in memory at once, so each gets a quarter of what a source may hold of a transaction. */
    static CopySettings of(DestinationSpec spec, CaptureSettings capture, long maxRowBytes) {
        Predicate<TableName> captured = capture.selection().tables()::accepts;
        var requests = new ArrayList<Request>();
        if (spec.snapshot().mode() == SnapshotSpec.Mode.INITIAL) {
            requests.add(new Request(Request.INITIAL, captured));
        }
        for (OperationSpec operation : spec.operations()) {
            if (operation.backfill() != null) {
                requests.add(new Request(
                        operation.name(),
                        captured.and(TableFilter.of(operation.backfill().tables(), List.of())::accepts)));
            }
        }
        Integer rate = spec.snapshot().rowsPerSecond();
        return new CopySettings(
                List.copyOf(requests),
                rate == null ? OptionalInt.empty() : OptionalInt.of(rate),
                (int) Math.min(capture.holdBytes() / 4, MAX_CHUNK_BYTES),
                (int) maxRowBytes);
    }
}

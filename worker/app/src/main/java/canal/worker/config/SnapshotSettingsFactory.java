package canal.worker.config;

import canal.api.DestinationSpec;
import canal.api.OperationSpec;
import canal.api.SnapshotSpec;
import canal.worker.capture.CaptureSettings;
import canal.worker.filter.TableFilter;
import canal.worker.schema.TableName;
import canal.worker.sink.SinkRequirements;
import canal.worker.snapshot.SnapshotRequest;
import canal.worker.snapshot.SnapshotSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;

/** Builds the engine's snapshot settings from a manifest. */
final class SnapshotSettingsFactory {
    private static final int MAX_CHUNK_BYTES = 2 * 1024 * 1024;

    private SnapshotSettingsFactory() {}

    /** The chunks in memory share three quarters of what a source may hold of a transaction. */
    static SnapshotSettings of(DestinationSpec spec, CaptureSettings capture, long maxRowBytes, SinkRequirements sink) {
        TableFilter all = capture.selection().tables();
        Predicate<TableName> captured = all::accepts;
        var requests = new ArrayList<SnapshotRequest>();
        if (spec.snapshot().mode() == SnapshotSpec.Mode.INITIAL) {
            requests.add(new SnapshotRequest(SnapshotRequest.INITIAL, captured, List.of(all)));
        }
        for (OperationSpec operation : spec.operations()) {
            if (operation.backfill() != null) {
                TableFilter chosen = TableFilter.of(operation.backfill().tables(), List.of());
                requests.add(
                        new SnapshotRequest(operation.name(), captured.and(chosen::accepts), List.of(chosen, all)));
            } else if (operation.retryDeadLetters() != null) {
                requests.add(new SnapshotRequest(operation.name(), captured, List.of(), Map.of()));
            }
        }
        Integer rate = spec.snapshot().rowsPerSecond();
        int parallelism = spec.snapshot().parallelism();
        long chunkBytes = capture.holdBytes() * 3 / 4 / SnapshotSettings.chunksInMemory(parallelism);
        return new SnapshotSettings(
                List.copyOf(requests),
                rate == null ? OptionalInt.empty() : OptionalInt.of(rate),
                parallelism,
                (int) Math.min(chunkBytes, MAX_CHUNK_BYTES),
                (int) maxRowBytes,
                table -> sink.keepsApart(table) ? Optional.empty() : Optional.of(sink.targetOf(table)));
    }
}

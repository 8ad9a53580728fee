package canal.worker.config;

import static canal.worker.verify.TableResult.counted;
import static java.util.stream.Collectors.joining;

import canal.api.OperationSpec;
import canal.worker.checkpoint.VerifyProgress;
import canal.worker.destination.DestinationState;
import canal.worker.destination.Operation;
import canal.worker.manifest.Manifest;
import canal.worker.verify.Findings;
import canal.worker.verify.TableResult;
import canal.worker.verify.Verification;
import canal.worker.verify.VerifySettings;
import canal.worker.verify.compare.Difference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a verify operation. The keys that differ go to the log, and only counts to the status. */
final class VerifyOperation implements Findings {
    private static final Logger LOG = LoggerFactory.getLogger(VerifyOperation.class);
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final int MAX_LOGGED_KEYS = 100;
    private static final int MAX_NOTES = 5;

    private final Consumer<VerifyProgress> onProgress;
    private VerifyProgress progress;
    private int loggedKeys;

    private VerifyOperation(VerifyProgress from, Consumer<VerifyProgress> onProgress) {
        this.progress = from;
        this.onProgress = onProgress;
    }

    /** @param manifest as one sink sees it */
    static Operation of(String name, OperationSpec.Verify spec, Manifest manifest) {
        var request = new VerifySettingsFactory.Request(spec.tables(), spec.repair(), PATIENCE, spec.rowsPerSecond());
        return VerifySettingsFactory.objection(manifest)
                .<Operation>map(why -> new Operation.Unclear(name, why))
                .orElseGet(() -> new Operation.Verify(
                        name,
                        spec.tables(),
                        spec.repair(),
                        (state, from, onProgress) ->
                                new VerifyOperation(from, onProgress).run(manifest, request, state)));
    }

    @Override
    public void onProgress(String table, long rows, int percent) {
        show(progress.at(table, rows, percent));
    }

    /** A row with no key is known only by its values, which the log must not have. */
    @Override
    public void onDifference(String table, Difference difference) {
        if (difference.hasKey() && loggedKeys++ < MAX_LOGGED_KEYS) {
            LOG.warn("Verify: {} {} {}", difference.kind().name().toLowerCase(Locale.ROOT), table, difference);
        }
    }

    @Override
    public void onTable(TableResult result) {
        var notes = new ArrayList<>(progress.notes());
        if (result.verdict() != TableResult.Verdict.EQUAL) {
            LOG.warn("Verify: {}: {}", result.name(), result.summary());
            notes.add(result.name() + ": " + result.summary());
        }
        loggedKeys = 0;
        show(new VerifyProgress(
                result.place(),
                "",
                0,
                progress.percent(),
                progress.tables() + 1,
                progress.differentTables() + (result.verdict() == TableResult.Verdict.DIFFERENT ? 1 : 0),
                progress.unknownTables() + (result.verdict() == TableResult.Verdict.NOT_COMPARED ? 1 : 0),
                progress.rows() + result.rows(),
                progress.differentRows() + result.differing(),
                progress.repairedRows() + result.repaired(),
                notes.stream().limit(MAX_NOTES).toList()));
    }

    @Override
    public void onWarning(String message) {
        LOG.warn("Verify: {}", message);
    }

    private String run(Manifest manifest, VerifySettingsFactory.Request request, DestinationState state) {
        List<VerifySettings.SourceSettings> sources = state.sourceContexts().stream()
                .map(source -> new VerifySettings.SourceSettings(
                        source.config().name(), List.of(source.server()), source.history()::current))
                .toList();
        long memoryBytes = state.config().capture().holdBytes() * sources.size();
        new Verification(
                        VerifySettingsFactory.of(
                                manifest, request, sources, state.progress().id(), 1, memoryBytes),
                        this)
                .run(progress.after());
        show(progress.at("", 0, 100));
        int unequal = progress.differentTables() + progress.unknownTables();
        String totals = counted(progress.tables(), "table") + ", " + counted(progress.rows(), "row") + ".";
        return Stream.concat(
                        Stream.of(unequal == 0 ? "Equal: " + totals : "Not equal: " + unequal + " of " + totals),
                        progress.notes().stream())
                .collect(joining(" "));
    }

    private void show(VerifyProgress next) {
        progress = next;
        onProgress.accept(next);
    }
}

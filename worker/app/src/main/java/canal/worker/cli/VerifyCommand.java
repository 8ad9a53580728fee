package canal.worker.cli;

import canal.worker.config.VerifySettingsFactory;
import canal.worker.manifest.Manifest;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.tool.verify.VerifyReport;
import canal.worker.verify.Verification;
import canal.worker.verify.VerifySettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "verify",
        header = "Compares the tables of a MySQL or PostgreSQL sink with the source's, while writes go on.",
        description = "It needs no state and no running worker, and changes nothing without --repair.",
        exitCodeList = {
            "0:Every table is equal, or has been repaired",
            "1:A table differs, or could not be compared",
            "2:The command line or the manifest is wrong, or nothing can be compared"
        },
        footer = "%nExample:%n  canal-worker verify -f orders.yaml --include 'shop\\.orders' --repair")
@SuppressWarnings("NullAway.Init") // picocli fills in the mixin.
final class VerifyCommand implements Callable<Integer> {

    @Mixin
    ManifestOptions manifests;

    @Option(names = "--sink", paramLabel = "NAME", description = "Only this one of spec.sinks.")
    @Nullable
    String sink;

    @Option(
            names = "--include",
            paramLabel = "PATTERN",
            description = "Of the captured tables, only those whose whole schema.table matches. Can be repeated.")
    List<String> include = new ArrayList<>();

    @Option(
            names = "--repair",
            description = "Make the target's rows equal to the source's. This removes those that only the target has.")
    boolean repair;

    @Option(
            names = "--rows-per-second",
            paramLabel = "N",
            description = "Read no faster. Default: spec.snapshot.rowsPerSecond, or no limit.")
    @Nullable
    Integer rowsPerSecond;

    @Option(
            names = "--wait",
            paramLabel = "SECONDS",
            description = "How long a target that is behind may stand still. Default: ${DEFAULT-VALUE}.")
    int waitSeconds = 30;

    @Option(
            names = "--max-keys",
            paramLabel = "N",
            description = "How many rows of each table to name. Default: ${DEFAULT-VALUE}.")
    long maxKeys = 1000;

    @Override
    public Integer call() {
        if (waitSeconds < 0 || maxKeys < 0 || (rowsPerSecond != null && rowsPerSecond < 1)) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "--wait and --max-keys must not be negative, and --rows-per-second must be at least 1.");
        }
        var request =
                new VerifySettingsFactory.Request(include, repair, Duration.ofSeconds(waitSeconds), rowsPerSecond);
        var report = new VerifyReport(Main.OUT, Main.ERR, maxKeys);
        // A repair writes, so it is never for whichever destinations a file happens to hold.
        List<Manifest> destinations = repair || sink != null ? List.of(manifests.one()) : manifests.all();
        if (destinations.stream()
                .flatMap(this::chosenSinks)
                .allMatch(view -> VerifySettingsFactory.objection(view).isPresent())) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    VerifySettingsFactory.objection(chosenSinks(destinations.getFirst())
                                    .findFirst()
                                    .orElseThrow())
                            .orElseThrow());
        }
        for (Manifest destination : destinations) {
            chosenSinks(destination).forEach(view -> verify(view, destination, request, report));
        }
        if (report.isEmpty()) {
            throw new Problem(Reason.INVALID_SPEC, "No sink gets a table that --include matches. Check the patterns.");
        }
        return report.finish() ? 0 : 1;
    }

    private Stream<Manifest> chosenSinks(Manifest destination) {
        return sink == null ? destination.perSink().stream() : Stream.of(TailCommand.viewOf(destination, sink));
    }

    private static void verify(
            Manifest view, Manifest destination, VerifySettingsFactory.Request request, VerifyReport report) {
        String name = view.spec().sink().name();
        String heading = "Destination " + view.name() + (name == null ? "" : ", sink " + name);
        Optional<String> objection = VerifySettingsFactory.objection(view);
        if (objection.isPresent()) {
            report.begin(heading);
            report.skip(objection.get());
            return;
        }
        VerifySettings settings = VerifySettingsFactory.of(view, destination.perSink(), request);
        report.begin(heading + ", against " + settings.copy());
        try {
            new Verification(settings, report).run("");
        } catch (Problem problem) {
            if (problem.reason() == Reason.INVALID_SPEC) {
                throw problem;
            }
            if (problem.reason() == Reason.FILTER_MATCHES_NOTHING) {
                report.skip(problem.getMessage());
            } else {
                report.fail(problem);
            }
        }
    }
}

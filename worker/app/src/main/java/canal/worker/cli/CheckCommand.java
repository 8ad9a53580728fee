package canal.worker.cli;

import canal.api.MysqlSinkSpec;
import canal.api.SinkSpec;
import canal.worker.config.DestinationFactory;
import canal.worker.config.Resources;
import canal.worker.config.SinkFactory;
import canal.worker.destination.DestinationConfig;
import canal.worker.engine.Destination;
import canal.worker.manifest.Manifest;
import canal.worker.problem.Problem;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import canal.worker.sink.Sink;
import canal.worker.sink.SinkRequirements;
import canal.worker.sink.mysql.MysqlSink;
import canal.worker.tool.check.CheckReport;
import canal.worker.tool.check.OperationsCheck;
import canal.worker.tool.check.SourceCheck;
import canal.worker.tool.check.TablesCheck;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "check",
        header = "Tests a manifest's sources, grants, settings, filters and sink, and prints each fix.",
        description = "It changes nothing, and is safe beside a running destination. The state store is not tried.",
        exitCodeList = {
            "0:Nothing failed. There may be warnings",
            "1:A check failed, or warned with --strict",
            "2:The command line or the manifest is wrong"
        },
        footer = "%nExample:%n  canal-worker check -f orders.yaml")
@SuppressWarnings("NullAway.Init") // picocli fills in the mixin.
final class CheckCommand implements Callable<Integer> {
    @Mixin
    ManifestOptions manifests;

    @Option(names = "--strict", description = "Count a warning as a failure.")
    boolean strict;

    /** @param catalogs empty unless every source could be read */
    private record Found(Map<TableName, List<String>> tables, List<SchemaCatalog> catalogs) {}

    private final CheckReport report = new CheckReport(Main.OUT);

    @Override
    public Integer call() throws InterruptedException {
        for (Manifest manifest : manifests.all()) {
            report.heading("Destination " + manifest.name());
            report.ok("The manifest is valid.");
            List<Manifest> views = manifest.perSink();
            report.forgetRepeats();
            for (Manifest view : views) {
                check(view, views.size());
            }
            report.heading("");
        }
        report.heading("Failures: %d. Warnings: %d.".formatted(report.failures(), report.warnings()));
        return report.failures() > 0 || (strict && report.warnings() > 0) ? 1 : 0;
    }

    private void check(Manifest manifest, int sinks) throws InterruptedException {
        String name = manifest.spec().sink().name();
        report.qualifyHeadings(name == null ? "" : ", for sink " + name);
        Found found = report.attempt(
                        () -> DestinationFactory.of(manifest, Resources.wholeProcess(), requirements(manifest), sinks))
                .map(destination -> checkSources(manifest, destination))
                .orElse(new Found(Map.of(), List.of()));
        report.qualifyHeadings("");
        report.heading(name == null ? "Sink" : "Sink " + name);
        try {
            checkSink(manifest, found);
        } catch (Problem problem) {
            report.fail(problem);
        }
    }

    /** A sink that cannot be built is reported under its own heading, and the sources are checked all the same. */
    private static SinkRequirements requirements(Manifest manifest) {
        try {
            return manifest.spec().sink().tcp() == null ? pushSink(manifest) : SinkRequirements.NONE;
        } catch (Problem _) {
            return SinkRequirements.NONE;
        }
    }

    /** Gives the captured tables, as far as they could be read. */
    private Found checkSources(Manifest manifest, Destination destination) {
        DestinationConfig config = destination.config();
        var sources = new SourceCheck(config.capture().selection(), destination.snapshot(), report);
        List<SchemaCatalog> catalogs = report.withoutRepeats(() -> config.sources().stream()
                .flatMap(source -> sources.check(source).stream())
                .toList());
        var tables = new TablesCheck(config.capture().selection(), catalogs, report);
        if (catalogs.size() == config.sources().size()) {
            tables.check(manifest.spec().tables(), manifest.spec().sink().name() != null);
            new OperationsCheck(config, catalogs, report).check();
        }
        return new Found(tables.delivered(), catalogs.size() == config.sources().size() ? catalogs : List.of());
    }

    private void checkSink(Manifest manifest, Found found) throws InterruptedException {
        SinkSpec.Tcp tcp = manifest.spec().sink().tcp();
        if (tcp != null) {
            SinkFactory.readSecrets(manifest, tcp);
            report.ok("Clients are to connect to port %d. Its Secrets can be read.".formatted(tcp.port()));
            return;
        }
        try (Sink sink = pushSink(manifest)) {
            if (sink instanceof MysqlSink mysql) {
                reversesOf(manifest).forEach(mysql::pairWith);
            }
            sink.check(found.tables(), report);
            if (!found.catalogs().isEmpty()) {
                sink.checkShards(found.catalogs(), report);
            }
        }
    }

    /** The sinks of the other destinations that bring changes from this one's target to one of its sources. */
    private Stream<MysqlSink> reversesOf(Manifest manifest) {
        return manifests.all().stream()
                .flatMap(other -> other.perSink().stream())
                .filter(other ->
                        !other.name().equals(manifest.name()) && feeds(other, manifest) && feeds(manifest, other))
                .map(CheckCommand::requirements)
                .filter(MysqlSink.class::isInstance)
                .map(MysqlSink.class::cast);
    }

    private static boolean feeds(Manifest writer, Manifest reader) {
        MysqlSinkSpec target = writer.spec().sink().mysql();
        return target != null
                && reader.spec().sources().stream()
                        .anyMatch(source -> source.host().equalsIgnoreCase(target.host())
                                && Objects.equals(source.port(), target.port()));
    }

    private static Sink pushSink(Manifest manifest) {
        return SinkFactory.pushing(manifest, Resources.wholeProcess(), _ -> {});
    }
}

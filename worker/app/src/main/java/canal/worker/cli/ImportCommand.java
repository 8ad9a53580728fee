package canal.worker.cli;

import canal.worker.manifest.TextFile;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.tool.migration.AdapterImporter;
import canal.worker.tool.migration.CanalImporter;
import canal.worker.tool.migration.DebeziumImporter;
import canal.worker.tool.migration.DestinationDraft;
import canal.worker.tool.migration.ManifestWriter;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "import",
        header = "Turns Canal's or Debezium's settings into manifests that go on where it stopped.",
        description =
                "Stop it first. The manifests, with passwords in their Secrets, go to standard output. What needs a decision is listed in their comments and on standard error. No server is asked.",
        exitCodeList = {
            "0:The manifests are ready",
            "1:They were written, but a note marked TO DO needs you",
            "2:Nothing was written: the command line is wrong, a file cannot be read, or a setting is refused"
        },
        footer = {
            "%nExamples:",
            "  canal-worker import /opt/canal/conf --time-zone Asia/Shanghai > destinations.yaml",
            "  canal-worker import /opt/canal/conf /opt/canal-adapter/conf > destinations.yaml",
            "  canal-worker import shop.json --worker connect.properties --offset offsets.json"
        })
@SuppressWarnings("NullAway.Init") // picocli fills in the required parameter.
final class ImportCommand implements Callable<Integer> {
    @Parameters(
            index = "0",
            paramLabel = "CONF",
            description =
                    "Canal's folder with canal.properties, or one instance's folder in it. Or the adapter's folder alone. Or a Debezium connector's JSON or properties, or a KafkaConnector.")
    Path conf;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "ADAPTER",
            description = "The folder of Canal's adapter, with application.yml. Its mappings become sinks.")
    @Nullable
    Path adapter;

    @Option(
            names = "--destination",
            paramLabel = "NAME",
            description = "Only this instance or connector. Can be repeated.")
    List<String> instances = new ArrayList<>();

    @Option(
            names = {"--cursor", "--offset"},
            paramLabel = "FILE",
            description =
                    "A meta.dat from elsewhere, or a cursor saved from ZooKeeper. Repeat it for each client. For Debezium: Connect's answer about offsets, a dump of its offsets topic, the offset file, or Strimzi's ConfigMap.")
    List<Path> cursors = new ArrayList<>();

    @Option(
            names = {"--without-cursor", "--without-offset"},
            description =
                    "Let an instance that has no cursor start where its settings say, or at the end of the log. A stored cursor is still used.")
    boolean withoutCursor;

    @Option(
            names = "--worker",
            paramLabel = "FILE",
            description =
                    "For Debezium: the Connect worker's properties, or the KafkaConnect. It has the brokers and converters.")
    @Nullable
    Path worker;

    @Option(names = "--time-zone", paramLabel = "ZONE", description = "The zone that Canal ran in. Default: UTC.")
    @Nullable
    ZoneId zone;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            description = "Write this namespace into the manifests.")
    @Nullable
    String namespace;

    @Option(
            names = "-D",
            paramLabel = "KEY=VALUE",
            description =
                    "A setting that the files lack, or another value for one. An empty value drops it. Can be repeated.")
    Map<String, String> overrides = new LinkedHashMap<>();

    @Override
    public Integer call() {
        if (withoutCursor && !cursors.isEmpty()) {
            throw new Problem(Reason.INVALID_SPEC, "Give either --cursor or --without-cursor.");
        }
        List<DestinationDraft> drafts = drafts();
        Main.OUT.print(new ManifestWriter(namespace).write(drafts));
        if (Main.OUT.checkError()) {
            throw new Problem(Reason.SINK_FAILED, "Cannot write to standard output. Check where it leads.");
        }
        printNotes(drafts);
        return drafts.stream().allMatch(DestinationDraft::isComplete) ? 0 : 1;
    }

    private List<DestinationDraft> drafts() {
        if (AdapterImporter.reads(conf) && (adapter == null || !AdapterImporter.reads(adapter))) {
            return new AdapterImporter(conf, request(adapter == null ? conf : adapter)).drafts();
        }
        if (adapter == null) {
            return DebeziumImporter.reads(conf) ? fromDebezium() : new CanalImporter(request(conf)).drafts();
        }
        if (!AdapterImporter.reads(adapter)) {
            throw TextFile.invalid(adapter, "it is no folder with an application.yml. Name the adapter's conf folder");
        }
        return new AdapterImporter(adapter, request(conf)).drafts();
    }

    private CanalImporter.Request request(Path server) {
        List<Path> given = withoutCursor || !cursors.isEmpty() ? cursors : null;
        return new CanalImporter.Request(server, instances, given, overrides, zone);
    }

    private List<DestinationDraft> fromDebezium() {
        if (cursors.size() > 1 || zone != null) {
            throw new Problem(Reason.INVALID_SPEC, "For Debezium, give --offset at most once, and no --time-zone.");
        }
        Path offsets = cursors.isEmpty() ? null : cursors.getFirst();
        return new DebeziumImporter(
                        new DebeziumImporter.Request(conf, worker, offsets, withoutCursor, instances, overrides))
                .drafts();
    }

    /** A note that several instances share is printed once. */
    private static void printNotes(List<DestinationDraft> drafts) {
        var instancesByNote = new LinkedHashMap<String, List<String>>();
        for (DestinationDraft draft : drafts) {
            boolean shares = drafts.stream()
                            .filter(other -> other.instance().equals(draft.instance()))
                            .count()
                    > 1;
            String label = shares ? draft.name() : draft.instance();
            draft.notes()
                    .forEach(note -> instancesByNote
                            .computeIfAbsent(note, _ -> new ArrayList<>())
                            .add(label));
        }
        var notesByInstances = new LinkedHashMap<List<String>, List<String>>();
        instancesByNote.forEach((note, names) ->
                notesByInstances.computeIfAbsent(names, _ -> new ArrayList<>()).add(note));
        notesByInstances.forEach((names, notes) -> {
            Main.ERR.println(String.join(", ", names) + ":");
            notes.forEach(note -> Main.ERR.println("  " + note));
        });
    }
}

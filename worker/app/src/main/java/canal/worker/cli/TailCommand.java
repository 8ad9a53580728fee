package canal.worker.cli;

import canal.api.SinkSpec;
import canal.worker.binlog.Cursor;
import canal.worker.change.Change;
import canal.worker.config.DestinationFactory;
import canal.worker.filter.TableFilter;
import canal.worker.manifest.Manifest;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.source.StartPosition;
import canal.worker.tool.tail.Tail;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "tail",
        header = "Shows a destination's changes as they happen, and moves no consumer's cursor.",
        description =
                "It reads the sources itself, with the destination's filters, and touches neither its sink nor its state.",
        exitCodeList = {
            "0:Stopped by a signal, or at the end with --no-follow",
            "1:A source cannot be read",
            "2:The command line or the manifest is wrong"
        },
        footer =
                "%nExample:%n  kubectl get destination/orders secret/mysql -o yaml | canal-worker tail -f - --since 5m")
@SuppressWarnings("NullAway.Init") // picocli fills in the mixin.
final class TailCommand implements Runnable {
    @Mixin
    ManifestOptions manifests;

    @Option(names = "--since", paramLabel = "TIME", description = "Begin in the past: " + TimeArgument.FORMS + ".")
    @Nullable
    TimeArgument since;

    @Option(
            names = "--include",
            paramLabel = "PATTERN",
            description = "Of the captured tables, only those whose whole schema.table matches. Can be repeated.")
    List<String> include = new ArrayList<>();

    @Option(
            names = "--sink",
            paramLabel = "NAME",
            description = "With the tables, masks and row filters of this one of spec.sinks.")
    @Nullable
    String sink;

    @Option(names = "--no-follow", description = "Stop at the end of the log. It needs --since.")
    boolean noFollow;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text, a line for each row, which is the default; or json, Canal's flat messages.")
    ChangePrinter.Format format = ChangePrinter.Format.TEXT;

    @Override
    public void run() {
        if (noFollow && since == null) {
            throw new Problem(Reason.INVALID_SPEC, "--no-follow would show nothing from now on. Add --since.");
        }
        Manifest manifest = sink == null ? manifests.one() : viewOf(manifests.one(), sink);
        ZoneId zone = ZoneId.of(manifest.spec().timeZone());
        StartPosition start = since == null ? new StartPosition.Latest() : new StartPosition.Time(since.in(zone));
        TableFilter narrowed = include.isEmpty() ? TableFilter.ofClient("") : TableFilter.of(include, List.of());
        try (var _ = new ShutdownHandler();
                var printer = new ChangePrinter(format, zone)) {
            new Tail(DestinationFactory.of(manifest).config(), start, narrowed, new Terminal(printer)).run(!noFollow);
        } catch (InterruptedException | CancellationException _) {
            // Told to stop.
        }
    }

    static Manifest viewOf(Manifest whole, String name) {
        List<String> names = whole.spec().sinks().stream().map(SinkSpec::name).toList();
        if (!names.contains(name)) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    names.isEmpty()
                            ? "The destination has no spec.sinks. Leave out --sink."
                            : "There is no sink %s. Give --sink one of %s.".formatted(name, String.join(", ", names)));
        }
        return whole.perSink().get(names.indexOf(name));
    }

    private record Terminal(ChangePrinter printer) implements Tail.Screen {
        @Override
        public void onStart(String address, Cursor from) {
            Main.ERR.printf("Reading %s from %s%n", address, from.position());
        }

        @Override
        public void warn(String message) {
            Main.warn(message);
        }

        @Override
        public void show(Change change) {
            printer.print(change);
        }

        @Override
        public void flush() {
            printer.flush();
        }
    }
}

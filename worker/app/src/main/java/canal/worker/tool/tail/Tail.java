package canal.worker.tool.tail;

import canal.worker.binlog.Cursor;
import canal.worker.capture.BinlogStreamReader;
import canal.worker.capture.CaptureSettings;
import canal.worker.capture.CapturedChange;
import canal.worker.capture.ChangeReceiver;
import canal.worker.capture.ColumnRuleCheck;
import canal.worker.change.Change;
import canal.worker.destination.DestinationConfig;
import canal.worker.destination.DestinationState;
import canal.worker.destination.SourceConfig;
import canal.worker.destination.SourceContext;
import canal.worker.filter.FilterSuggestions;
import canal.worker.filter.TableFilter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Threads;
import canal.worker.problem.Warnings;
import canal.worker.schema.LoggedStatement;
import canal.worker.schema.TableName;
import canal.worker.snapshot.TableListing;
import canal.worker.source.PositionResolver;
import canal.worker.source.SourceConnection;
import canal.worker.source.StartPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/** Reads each source on a thread of its own. It never acknowledges, so a semi-synchronous source does not count it. */
public final class Tail {
    /** Called from all those threads. */
    public interface Screen {
        void onStart(String address, Cursor from);

        void warn(String message);

        void show(Change change);

        void flush();
    }

    private final DestinationConfig config;
    private final TableFilter narrowed;
    private final Screen screen;
    private final Warnings warnings = new Warnings();

    /** @param narrowed which of the captured tables to show */
    public Tail(DestinationConfig destination, StartPosition start, TableFilter narrowed, Screen screen) {
        List<SourceConfig> sources = destination.sources().stream()
                .map(source -> new SourceConfig(source.name(), source.servers(), start, 1, null, "", false))
                .toList();
        CaptureSettings own = destination.capture();
        var capture = new CaptureSettings(own.selection().allowingUnlogged(), own.definitions(), own.holdBytes());
        this.config = new DestinationConfig(sources, List.of(), capture, destination.rewindPeriod());
        this.narrowed = narrowed;
        this.screen = screen;
    }

    /** Throws the first problem of any source. Unless it follows, it returns at what is now the end of each log. */
    public void run(boolean follows) throws InterruptedException {
        DestinationState destinationState = DestinationState.begin(config);
        BlockingQueue<Optional<Problem>> endings = new LinkedBlockingQueue<>();
        var threads = new ArrayList<Thread>();
        List<BinlogStreamReader.Input> group = destinationState.sourceContexts().stream()
                .map(SourceContext::input)
                .toList();
        for (int i = 0; i < group.size(); i++) {
            ColumnRuleCheck.require(
                    config.capture().selection().columns(),
                    group.get(i),
                    destinationState.progress().start().cursor(i).position(),
                    group);
        }
        checkPatterns(group.stream().flatMap(Tail::tablesOf).distinct().toList(), follows);
        try {
            for (SourceContext sourceContext : destinationState.sourceContexts()) {
                Cursor from = destinationState.progress().start().cursor(threads.size());
                screen.onStart(sourceContext.server().address(), from);
                threads.add(Thread.ofPlatform()
                        .daemon()
                        .start(() -> endings.add(read(sourceContext, group, from, follows))));
            }
            for (int ended = 0; ended < threads.size(); ended++) {
                Optional<Problem> problem = endings.take();
                if (problem.isPresent()) {
                    throw problem.get();
                }
            }
        } finally {
            threads.forEach(Threads::stop);
        }
    }

    /** Those at the start, and those that have been created since. */
    private static Stream<TableName> tablesOf(BinlogStreamReader.Input input) {
        try (SourceConnection connection = input.source().connect()) {
            return Stream.concat(
                    input.history().current().tableNames().stream(), TableListing.namesAt(connection).stream());
        }
    }

    /** A table may still be created while it follows. If it does not, to show nothing would pass for "nothing happened". */
    private void checkPatterns(List<TableName> tables, boolean follows) {
        TableFilter filter = config.capture().selection().tables();
        List<TableName> captured = tables.stream().filter(filter::accepts).toList();
        Optional<String> ofFilter = FilterSuggestions.ofEach(filter, tables);
        List<String> ofOption = FilterSuggestions.idle(narrowed.includePatterns(), captured)
                .map(pattern -> FilterSuggestions.explain("--include", pattern, captured))
                .toList();
        if (!follows && !narrowed.acceptsAny(captured) && (ofFilter.isPresent() || !ofOption.isEmpty())) {
            throw new Problem(Reason.INVALID_SPEC, ofFilter.orElseGet(ofOption::getFirst));
        }
        warnings.set(Reason.FILTER_MATCHES_NOTHING, ofFilter);
        ofOption.forEach(screen::warn);
    }

    private Optional<Problem> read(
            SourceContext sourceContext, List<BinlogStreamReader.Input> group, Cursor from, boolean follows) {
        try {
            var capture = new BinlogStreamReader(
                    sourceContext.input(),
                    config.capture(),
                    from,
                    new Shown(),
                    warnings,
                    BinlogStreamReader.Observer.NONE);
            capture.setGroup(group);
            if (follows) {
                capture.run();
            } else {
                capture.runUntil(new PositionResolver(sourceContext.server())
                        .endOfLog(from.position().file()));
            }
            return Optional.empty();
        } catch (RuntimeException e) {
            return Optional.of(Problem.of(e));
        }
    }

    private final class Shown implements ChangeReceiver {
        @Override
        public void accept(CapturedChange captured) {
            Change change = captured.change();
            boolean remark =
                    change instanceof Change.Sql sql && sql.statement().kind() == LoggedStatement.Kind.ANNOTATION;
            if (change != null && !remark && narrowed.acceptsAny(captured.tables())) {
                screen.show(change);
            }
        }

        @Override
        public void flush() {
            screen.flush();
        }
    }
}

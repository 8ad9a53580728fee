package canal.worker.source;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.PositionOrder;
import canal.worker.binlog.QueryEvent;
import canal.worker.binlog.Timeline;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.DdlReplay;
import canal.worker.schema.RunningSchemaChanges;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import canal.worker.transaction.TransactionEvent;
import canal.worker.transaction.TransactionReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Works out what tables looked like in the past, without a lock. It reads the server's current tables and all DDL
 * logged since a starting position, and undoes that DDL. The log is read only once something depends on it.
 */
public final class HistoricalSchemaResolver {
    /** Reading less than this takes no longer than looking for another proof. */
    private static final long SHORT_LOG_BYTES = 8 << 20;

    /** About as much as can be read in the time that a connection takes. */
    private static final long BYTES_PER_CONNECTION = 1 << 20;

    private record PositionedDdl(PositionOrder at, QueryEvent statement) {}

    private record ServerSchema(SchemaCatalog catalog, PositionOrder logEnd) {}

    private final BinlogSource source;
    private final BinlogPosition from;
    private final ServerSchema serverSchema;

    /** Null until the log has been read to its end. */
    private @Nullable List<PositionedDdl> statements;

    public HistoricalSchemaResolver(BinlogSource source, BinlogPosition from) {
        this.source = source;
        this.from = from;
        Timeline timeline = from.file().timeline();
        serverSchema = source.ask((server, connection) -> {
            server.requireSameAs(timeline);
            SchemaCatalog catalog = SchemaCatalog.read(connection, connection.version());
            return new ServerSchema(catalog, server.end(from.file()).order());
        });
    }

    /** Whether the schema at this position can be worked out. It must not be before the starting position. */
    public boolean covers(BinlogPosition position) {
        return position.order().compareTo(serverSchema.logEnd()) < 0;
    }

    /** The position of the last DDL statement. From there on, the tables are as they were read from the server. */
    public Optional<PositionOrder> lastStatement() {
        return logged().stream().map(PositionedDdl::at).reduce((_, later) -> later);
    }

    /** The tables just before the event at that position. Earlier statements of the same transaction are included. */
    public SchemaCatalog catalogAt(PositionOrder position) {
        return serverSchema
                .catalog()
                .before(logged().stream()
                        .filter(logged -> logged.at().compareTo(position) >= 0)
                        .map(PositionedDdl::statement)
                        .toList());
    }

    /** The catalog for a history that starts at the first position, which may lie in the middle of an online schema change. */
    public SchemaCatalog startingCatalog(Predicate<TableName> captured) {
        return startingCatalog(captured, _ -> false);
    }

    /** Like {@link #startingCatalog}, but reads a long log only as far as no cheaper proof is found. */
    public SchemaCatalog firstCatalog(Predicate<TableName> captured) {
        if (!covers(from)) {
            return startingCatalog(captured);
        }
        BinlogIndex index = source.ask((server, _) -> server.index(from.file()));
        long ahead = index.bytesAfter(from);
        if (ahead < SHORT_LOG_BYTES) {
            return startingCatalog(captured);
        }
        // A replay that fails has read the log before the start for nothing, so that part must be the smaller by far.
        boolean replayable = index.oldest().suffix() == 1 && index.bytes() - ahead <= ahead / 2;
        List<LogFile> laterFiles = index.filesAfter(from.file());
        if (laterFiles.size() * BYTES_PER_CONNECTION <= ahead
                && source.ask((server, connection) -> {
                    server.requireSameAs(from.file().timeline());
                    return DdlCounters.showNoChange(connection, present());
                })
                && !wasRestarted(laterFiles)) {
            statements = List.of();
        } else if (replayable) {
            return replay(index.oldest(), captured).orElseGet(() -> startingCatalog(captured));
        }
        return startingCatalog(captured);
    }

    /**
     * Like {@link #startingCatalog}, for a history that replaces one which had read to the same point, or a little
     * further, in another binlog.
     */
    public SchemaCatalog continuing(SchemaCatalog known, Predicate<TableName> captured) {
        return startingCatalog(
                        captured,
                        table -> known.isProvenShadow(table) || (known.hasTable(table) && !known.isShadow(table)))
                .succeeding(known);
    }

    private SchemaCatalog startingCatalog(Predicate<TableName> captured, Predicate<TableName> settled) {
        var runningChanges = new RunningSchemaChanges(present(), statements(), captured, settled);
        new ShadowTableSearch(source, from).reportTo(runningChanges);
        return runningChanges.result();
    }

    /** The server's tables as they were read. */
    public SchemaCatalog present() {
        return serverSchema.catalog();
    }

    /** All DDL from the first position on. */
    public List<QueryEvent> statements() {
        return logged().stream().map(PositionedDdl::statement).toList();
    }

    /** A restart clears the server's counters. The files are listed again, since it may have come just now. */
    private boolean wasRestarted(List<LogFile> laterFiles) {
        return laterFiles.reversed().stream().anyMatch(source::isFirstAfterRestart)
                || !source.ask((server, _) -> server.index(from.file()))
                        .filesAfter(from.file())
                        .equals(laterFiles);
    }

    private Optional<SchemaCatalog> replay(LogFile oldest, Predicate<TableName> captured) {
        var replay = new DdlReplay(present(), captured);
        var beginning = new BinlogPosition(
                oldest,
                LogFile.FIRST_OFFSET,
                GtidSet.parse("", oldest.timeline().mariaDb()),
                0);
        try {
            scan(
                    beginning,
                    position -> position.order().compareTo(from.order()) < 0,
                    ddl -> replay.follow(ddl.statement()));
        } catch (Problem problem) {
            // A fault before the start is no reason not to start.
            if (!problem.reason().isAboutAnEvent() && problem.reason() != Reason.BINLOG_PURGED) {
                throw problem;
            }
            return Optional.empty();
        }
        replay.reachStart();
        var later = new ArrayList<PositionedDdl>();
        scan(from, position -> covers(position) && !replay.isProven(), ddl -> {
            later.add(ddl);
            replay.follow(ddl.statement());
        });
        if (!replay.isProven()) {
            statements = later;
        }
        return replay.result();
    }

    private List<PositionedDdl> logged() {
        if (statements == null) {
            var found = new ArrayList<PositionedDdl>();
            scan(from, this::covers, found::add);
            statements = found;
        }
        return statements;
    }

    private void scan(BinlogPosition start, Predicate<BinlogPosition> goesOn, Consumer<PositionedDdl> action) {
        if (!goesOn.test(start)) {
            return;
        }
        try (TransactionReader reader = source.scan(start, _ -> false)) {
            TransactionEvent.Receiver collector = transactionEvent -> {
                if (transactionEvent instanceof TransactionEvent.Query query
                        && SchemaCatalog.mayChangeSchema(query.event())) {
                    PositionOrder transaction = reader.position().order();
                    var at = new PositionOrder(
                            transaction.timeline(),
                            transaction.file(),
                            query.metadata().offset());
                    action.accept(new PositionedDdl(at, query.event()));
                }
            };
            while (goesOn.test(reader.position())) {
                reader.expectNext(collector);
            }
        }
    }
}

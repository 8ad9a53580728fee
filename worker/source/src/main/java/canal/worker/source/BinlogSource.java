package canal.worker.source;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.DumpInput;
import canal.worker.binlog.EventReader;
import canal.worker.binlog.EventType;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.MysqlGtidSet;
import canal.worker.bytes.ByteReader;
import canal.worker.mysql.DumpRequest;
import canal.worker.mysql.Endpoint;
import canal.worker.mysql.SemiSyncAcknowledger;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.transaction.TransactionReader;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Opens a server's binlog at a position, after checking that it is the same binlog that the position was taken from.
 */
public final class BinlogSource {
    private static final int MISSED_HEARTBEATS = 3;
    /** A server may scan whole files before it answers a dump by GTID, and sends no heartbeats meanwhile. */
    private static final Duration SEARCH_SILENCE = Duration.ofMinutes(5);

    /**
     * A dump that would start before this offset starts at the file's head. MariaDB cannot start one between the format
     * description and the event that turns on encryption.
     */
    public static final long FILE_HEAD_BYTES = 512;

    private final String address;
    private final Supplier<SourceConnection> connections;
    private final Duration heartbeat;
    private final long maxEventBytes;
    private final DumpStarter following;
    private final ScopedValue<SpareConnection> spare = ScopedValue.newInstance();
    private volatile String binlogFormat = "ROW";
    private volatile String provenGaleraNode = "";
    private volatile @Nullable Boolean encrypted;

    public BinlogSource(Endpoint endpoint, Duration heartbeat, long maxEventBytes) {
        this(endpoint.address(), () -> new LiveConnection(endpoint), heartbeat, maxEventBytes);
    }

    /** @param connections opens a new connection each time */
    public BinlogSource(
            String address, Supplier<SourceConnection> connections, Duration heartbeat, long maxEventBytes) {
        this(address, connections, heartbeat, maxEventBytes, DumpStarter.OWN_CONNECTION);
    }

    private BinlogSource(
            String address,
            Supplier<SourceConnection> connections,
            Duration heartbeat,
            long maxEventBytes,
            DumpStarter following) {
        this.following = following;
        this.address = address;
        this.connections = connections;
        this.heartbeat = heartbeat;
        this.maxEventBytes = maxEventBytes;
    }

    /** The same server, whose log is followed through that starter. A finite read still has a connection of its own. */
    public BinlogSource followedThrough(DumpStarter starter) {
        return new BinlogSource(address, connections, heartbeat, maxEventBytes, starter);
    }

    public String address() {
        return address;
    }

    /** Does work on this thread whose queries, and the scan that follows them, take turns on one connection. */
    public <T> T savingConnections(Supplier<T> work) {
        try (var connection = new SpareConnection()) {
            return ScopedValue.where(spare, connection).call(work::get);
        }
    }

    /** A connection that the caller closes. */
    public SourceConnection connect() {
        return connections.get();
    }

    /**
     * Follows the log for as long as the reader is open.
     *
     * @param admission receives the server's binlog filters, and throws to refuse them
     */
    public TransactionReader follow(
            BinlogPosition from,
            Predicate<TableName> wanted,
            Consumer<BinlogFilters> admission,
            @Nullable SemiSyncAcknowledger semiSync,
            DumpInput.Listener listener) {
        return open(from, wanted, server -> admission.accept(server.scope()), false, semiSync, listener);
    }

    /** Reads up to the log's present end, or less far if the server shuts down. */
    public TransactionReader scan(BinlogPosition from, Predicate<TableName> wanted) {
        return open(from, wanted, _ -> {}, true, null, DumpInput.Listener.NONE);
    }

    public BinlogFilters scope() {
        return ask((server, _) -> server.scope());
    }

    /**
     * Like {@link #scan}, but only finds where transactions begin and end. It reads past faults that would stop a
     * stream.
     */
    public TransactionReader survey(BinlogPosition from) {
        TransactionReader reader = scan(from, _ -> false);
        reader.tolerateFaults(true);
        return reader;
    }

    /** Whether the server has the binlog that the position was taken from, and has not purged that part of it. */
    public boolean holds(BinlogPosition position) {
        try {
            survey(position).close();
            return true;
        } catch (Problem problem) {
            if (problem.reason() == Reason.SOURCE_CHANGED || problem.reason() == Reason.BINLOG_PURGED) {
                return false;
            }
            throw problem;
        }
    }

    /** The start of each file that the server still has, oldest first. GTIDs become known as the file is read. */
    public List<BinlogPosition> fileStarts(LogFile known) {
        return ask((server, _) -> {
            GtidSet purged = server.purged();
            return server.index(known).files().stream()
                    .map(listed -> new BinlogPosition(listed.file(), LogFile.FIRST_OFFSET, purged, 0))
                    .toList();
        });
    }

    /** Whether nothing was logged before this file. A first file under a new base name is numbered 1 as well. */
    public boolean beginsHistory(BinlogPosition fileStart) {
        if (fileStart.file().number() != 1 || fileStart.file().suffix() != 1) {
            return false;
        }
        return new PositionResolver(this).firstTransaction(fileStart).gtids().isEmpty();
    }

    /** Throws unless the server is the one that wrote this file. */
    public SourceSession session(LogFile known) {
        return new SourceSession(this, known);
    }

    /** The server's setting when its log was last opened. */
    public String binlogFormat() {
        return binlogFormat;
    }

    /** Whether its log was last followed over TLS, or null if it has not been. */
    public @Nullable Boolean encrypted() {
        return encrypted;
    }

    /** The question must leave the connection fit for further queries. */
    <T> T ask(BiFunction<ServerQueries, SourceConnection, T> question) {
        ServerQueries server = spareOrNew();
        boolean kept = false;
        try {
            T answer = question.apply(server, server.connection());
            if (spare.isBound()) {
                spare.get().keep(server);
                kept = true;
            }
            return answer;
        } finally {
            if (!kept) {
                server.connection().close();
            }
        }
    }

    /** As {@link #ask}, for a question that ends in a dump. */
    <T> T askAndClose(BiFunction<ServerQueries, SourceConnection, T> question) {
        ServerQueries server = spareOrNew();
        try (SourceConnection connection = server.connection()) {
            return question.apply(server, connection);
        }
    }

    /** What the server sends for a dump by GTID: all but the transactions in the set. */
    EventReader eventsAfter(GtidSet gtids, SourceConnection connection) {
        DumpRequest.From from = gtids instanceof MysqlGtidSet mysql
                ? new DumpRequest.From.MysqlGtids(mysql.encode())
                : new DumpRequest.From.MariaDbGtids(gtids.toString());
        EventReader events = events(connection, from, true, null, DumpInput.Listener.NONE);
        events.tolerateDamage(true);
        return events;
    }

    private ServerQueries spareOrNew() {
        ServerQueries kept = spare.isBound() ? spare.get().take() : null;
        if (kept != null) {
            return kept;
        }
        SourceConnection connection = connect();
        try {
            return new ServerQueries(connection, address());
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private TransactionReader open(
            BinlogPosition from,
            Predicate<TableName> wanted,
            Consumer<ServerQueries> admission,
            boolean finite,
            @Nullable SemiSyncAcknowledger semiSync,
            DumpInput.Listener listener) {
        ServerQueries server = spareOrNew();
        SourceConnection connection = server.connection();
        EventReader events = null;
        try {
            server.requireSameAs(from.file().timeline());
            binlogFormat = server.binlogFormat();
            if (!finite) {
                encrypted = connection.isEncrypted();
            }
            server.index(from.file()).require(from);
            Optional<GaleraNode> galera = server.galera();
            if (galera.isPresent()) {
                requireSameGaleraLog(server, from, !finite);
            }
            admission.accept(server);
            boolean fromHead = from.offset() < FILE_HEAD_BYTES || from.offset() > DumpRequest.From.Offset.MAX;
            var start =
                    new DumpRequest.From.Offset(from.file().name(), fromHead ? LogFile.FIRST_OFFSET : from.offset());
            events = events(connection, start, finite, semiSync, listener);
            events.startAt(start.file(), start.offset());
            LogFile file = identifyFile(from, events)
                    .withGaleraGtids(galera.map(GaleraNode::gtidScope).orElse(""));
            events.passOverUntil(from.offset());
            return new TransactionReader(events, from.movedTo(file, Math.max(from.offset(), events.end())), wanted);
        } catch (RuntimeException e) {
            // A dump closes its connection, and may have another than this.
            if (events == null) {
                connection.close();
            } else {
                events.close();
            }
            throw e;
        }
    }

    private EventReader events(
            SourceConnection connection,
            DumpRequest.From from,
            boolean finite,
            @Nullable SemiSyncAcknowledger semiSync,
            DumpInput.Listener listener) {
        Duration silence =
                from instanceof DumpRequest.From.Offset ? heartbeat.multipliedBy(MISSED_HEARTBEATS) : SEARCH_SILENCE;
        var request = new DumpRequest(from, heartbeat, finite);
        SourceConnection.Dump dump =
                finite ? connection.dump(request, semiSync) : following.start(this, connection, request, semiSync);
        return new EventReader(new DumpInput(dump.bytes(), silence, listener), dump.checksummed(), maxEventBytes);
    }

    /**
     * Galera's nodes usually share a server_id, and rotate their files in the same second. So only the GTIDs up to a
     * position show whether this is the node whose log was read. That makes the server scan a file, so it is done
     * whenever a stream connects, but only once a node for other reads.
     */
    private void requireSameGaleraLog(ServerQueries server, BinlogPosition position, boolean always) {
        String node = server.galeraNode();
        if (!position.gtids().isEmpty() && (always || !node.equals(provenGaleraNode))) {
            if (!domainsOf(server.mariaDbGtidsAt(position)).containsAll(domainsOf(position.gtids()))) {
                throw anotherLog(position, address(), "has other transactions before that place");
            }
            provenGaleraNode = node;
        }
    }

    /** The last GTID of each domain. A cursor that was imported knows only the domains that it has met since. */
    private static List<String> domainsOf(GtidSet gtids) {
        return List.of(gtids.toString().split(",", -1));
    }

    /** Every dump opens with its file's format description, which says when the file was created. */
    private LogFile identifyFile(BinlogPosition position, EventReader events) {
        LogFile file = position.file();
        if (!events.next()
                || events.type() != EventType.FORMAT_DESCRIPTION
                || !events.file().equals(file.name())) {
            throw ByteReader.damaged(file.name() + " does not start with a format description");
        }
        if (file.createdSeconds() != 0 && file.createdSeconds() != events.epochSeconds()) {
            throw anotherLog(position, address(), "has another file of that name");
        }
        return file.createdAt(events.epochSeconds());
    }

    static Problem anotherLog(BinlogPosition position, String address, String finding) {
        return new Problem(
                Reason.SOURCE_CHANGED,
                "Cannot resume at %s: %s %s, so its log was reset, restored or cut short. Point the source at the server that has this log, or add moveCursor to spec.operations and backfill the tables."
                        .formatted(position, address, finding));
    }
}

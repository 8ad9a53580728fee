package canal.worker.source;

import canal.worker.binlog.EventReader;
import canal.worker.binlog.EventType;
import canal.worker.binlog.Feed;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.MysqlGtidSet;
import canal.worker.binlog.Position;
import canal.worker.binlog.Timeline;
import canal.worker.bytes.ByteReader;
import canal.worker.mysql.DumpRequest;
import canal.worker.mysql.Endpoint;
import canal.worker.mysql.MysqlConnection;
import canal.worker.mysql.SemiSync;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.transaction.TransactionReader;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Opens a server's log at a position, after making sure that it is the log that the position means. */
public final class Source {
    private static final int MISSED_HEARTBEATS = 3;
    /** A server may scan whole files before it answers a dump by GTID, and sends no heartbeats meanwhile. */
    private static final Duration SEARCH_SILENCE = Duration.ofMinutes(5);

    private final Endpoint endpoint;
    private final Duration heartbeat;
    private final long maxEventBytes;
    private volatile String binlogFormat = "ROW";

    public Source(Endpoint endpoint, Duration heartbeat, long maxEventBytes) {
        this.endpoint = endpoint;
        this.heartbeat = heartbeat;
        this.maxEventBytes = maxEventBytes;
    }

    public String address() {
        return endpoint.address();
    }

    /** A connection that the caller closes. */
    public MysqlConnection connect() {
        return MysqlConnection.open(endpoint);
    }

    /** Follows the log for as long as the reader is open. */
    public TransactionReader follow(
            Position from, Predicate<TableName> wanted, @Nullable SemiSync semiSync, Feed.Listener listener) {
        return open(from, wanted, false, semiSync, listener);
    }

    /** Reads up to the log's present end, or less far if the server shuts down. */
    public TransactionReader scan(Position from, Predicate<TableName> wanted) {
        return open(from, wanted, true, null, Feed.Listener.NONE);
    }

    /** As {@link #scan}, only to learn where transactions begin and end. What would stop a stream does not stop it. */
    public TransactionReader survey(Position from) {
        TransactionReader reader = scan(from, _ -> false);
        reader.forgive(true);
        return reader;
    }

    /** Whether the server has the very log that the position means, and still has that part of it. */
    public boolean holds(Position position) {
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
    public List<Position> fileStarts(Timeline timeline) {
        return ask((server, _) -> {
            GtidSet purged = server.purged();
            return server.files(timeline).stream()
                    .map(listed -> new Position(listed.file(), LogFile.FIRST_OFFSET, purged, 0))
                    .toList();
        });
    }

    /** Throws unless the server is the one that wrote this log. */
    public SourceSession session(Timeline timeline) {
        return new SourceSession(endpoint, timeline);
    }

    /** The server's setting when its log was last opened. */
    public String binlogFormat() {
        return binlogFormat;
    }

    <T> T ask(BiFunction<Server, MysqlConnection, T> question) {
        try (MysqlConnection connection = MysqlConnection.open(endpoint)) {
            return question.apply(new Server(connection, address()), connection);
        }
    }

    /** What the server sends for a dump by GTID: all but the transactions in the set. */
    EventReader eventsAfter(GtidSet gtids, MysqlConnection connection) {
        DumpRequest.From from = gtids instanceof MysqlGtidSet mysql
                ? new DumpRequest.From.MysqlGtids(mysql.encode())
                : new DumpRequest.From.MariaDbGtids(gtids.toString());
        return events(connection, from, true, null, Feed.Listener.NONE);
    }

    private TransactionReader open(
            Position from,
            Predicate<TableName> wanted,
            boolean finite,
            @Nullable SemiSync semiSync,
            Feed.Listener listener) {
        MysqlConnection connection = MysqlConnection.open(endpoint);
        try {
            var server = new Server(connection, address());
            server.requireSameAs(from.file().timeline());
            binlogFormat = server.binlogFormat();
            requireListed(from, server.files(from.file().timeline()));
            long offset = from.offset() > DumpRequest.From.Offset.MAX ? LogFile.FIRST_OFFSET : from.offset();
            EventReader events = events(
                    connection, new DumpRequest.From.Offset(from.file().name(), offset), finite, semiSync, listener);
            return new TransactionReader(events, identified(from, events), wanted);
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private EventReader events(
            MysqlConnection connection,
            DumpRequest.From from,
            boolean finite,
            @Nullable SemiSync semiSync,
            Feed.Listener listener) {
        Duration silence =
                from instanceof DumpRequest.From.Offset ? heartbeat.multipliedBy(MISSED_HEARTBEATS) : SEARCH_SILENCE;
        var feed = new Feed(connection.dump(new DumpRequest(from, heartbeat, finite), semiSync), silence, listener);
        return new EventReader(feed, connection.checksummed(), maxEventBytes);
    }

    private void requireListed(Position position, List<Server.Listed> files) {
        LogFile oldest = files.getFirst().file();
        if (position.file().number() < oldest.number()) {
            throw new Problem(
                    Reason.BINLOG_PURGED,
                    "Cannot resume at %s: the oldest binlog on %s is %s. Restore the missing files, or add moveCursor to spec.operations and backfill the tables."
                            .formatted(position, address(), oldest.name()));
        }
        if (files.stream()
                .noneMatch(listed ->
                        listed.file().name().equals(position.file().name()) && listed.size() >= position.offset())) {
            throw anotherLog(position, "has no such place");
        }
    }

    /** Every dump opens with its file's format description, which says when the file was created. */
    private Position identified(Position position, EventReader events) {
        if (!events.next() || events.type() != EventType.FORMAT_DESCRIPTION) {
            throw ByteReader.damaged(position.file().name() + " does not start with a format description");
        }
        LogFile file = position.file();
        if (file.createdSeconds() != 0 && file.createdSeconds() != events.epochSeconds()) {
            throw anotherLog(position, "has another file of that name");
        }
        var created = new LogFile(file.timeline(), file.name(), events.epochSeconds());
        return position.movedTo(created, Math.max(position.offset(), events.end()));
    }

    private Problem anotherLog(Position position, String finding) {
        return new Problem(
                Reason.SOURCE_CHANGED,
                "Cannot resume at %s: %s %s, so its log was reset, restored or cut short. Point the source at the server that has this log, or add moveCursor to spec.operations and backfill the tables."
                        .formatted(position, address(), finding));
    }
}

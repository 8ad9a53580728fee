package canal.worker.destination;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.PartialTransaction;
import canal.worker.binlog.Timeline;
import canal.worker.buffer.CursorRange;
import canal.worker.capture.BinlogFilterCheck;
import canal.worker.checkpoint.Checkpoint;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.SchemaCatalog;
import canal.worker.source.BinlogSource;
import canal.worker.source.GaleraNode;
import canal.worker.source.HistoricalSchemaResolver;
import canal.worker.source.PositionResolver;
import canal.worker.source.StandbyServer;
import canal.worker.source.StartPosition;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Translates one source's cursors to another server's binlog. It changes no state, so it can also test whether a server
 * could take over.
 */
public final class SourceFailover {
    private final DestinationState destinationState;
    private final int source;
    private final SourceContext sourceContext;
    private final BinlogPosition start;
    private final BinlogPosition confirmed;
    private final BinlogPosition furthest;
    /** The slowest consumer's cursor, which may lie inside a transaction. */
    private final Cursor confirmedCursor;
    /** A transaction of which a consumer may hold a part. */
    private final @Nullable PartialTransaction partlyDelivered;

    /** Call it on the source's reader thread, or on any thread while no reader runs. */
    public SourceFailover(DestinationState destinationState, int source, CursorRange range) {
        this.destinationState = destinationState.at(range.progress());
        this.source = source;
        this.sourceContext = destinationState.sourceContexts().get(source);
        this.start = range.progress().start().cursor(source).position();
        this.confirmedCursor = range.confirmed().cursor(source);
        this.confirmed = confirmedCursor.position();
        this.furthest = range.furthest().cursor(source).position();
        // A sink is drained before it fails over, and its target rolls back what it has not confirmed.
        this.partlyDelivered = (hasClients() ? range.furthest().cursor(source) : confirmedCursor).partial();
    }

    /**
     * The first server that can take over.
     *
     * @param cause why the present one cannot be read
     * @throws Problem that says why each server cannot take over
     */
    public BinlogSource choose(Problem cause) {
        boolean replaced = cause.reason() == Reason.SOURCE_CHANGED;
        var message = new StringJoiner(" ").add(cause.getMessage());
        Reason reason = cause.reason();
        for (BinlogSource server : sourceContext.config().servers()) {
            if (replaced || !server.equals(sourceContext.server())) {
                try {
                    var _ = to(server);
                    return server;
                } catch (Problem refusal) {
                    if (!refusal.getMessage().equals(cause.getMessage())) {
                        message.add(refusal.getMessage());
                    }
                    reason = refusal.reason() == Reason.TRANSACTIONS_MISSING ? refusal.reason() : reason;
                }
            }
        }
        throw new Problem(reason, message.toString());
    }

    public DestinationState to(BinlogSource server) {
        StandbyServer standby = StandbyServer.at(server, destinationState.timelines());
        Timeline old = start.file().timeline();
        if (standby.timeline().mariaDb() != old.mariaDb()) {
            throw refusal(server, "one is MySQL and the other MariaDB");
        }
        Optional<GaleraNode> galera = standby.galera();
        if (standby.timeline().server().equals(old.server()) && (galera.isEmpty() || server.holds(start))) {
            // After a reset a server uses its GTIDs again, so they prove nothing here. Only the same log will do.
            // Galera's nodes usually share one server_id, and their GTIDs are the cluster's.
            server.survey(start).close();
            server.survey(furthest).close();
            return destinationState.with(source, sourceContext.at(server));
        }
        if (!standby.logsWhatItReplicates()) {
            throw refusal(server, "it does not log what it replicates, for which it needs log_slave_updates");
        }
        galera.ifPresent(node ->
                requireSameGtids(server, node, standby.timeline().server().equals(old.server())));
        BinlogFilterCheck.require(
                server.scope(), destinationState.config().capture().selection().tables());
        return standby.hasGtids() && !start.gtids().isEmpty() ? byGtid(server, standby) : byTime(server, standby);
    }

    private void requireSameGtids(BinlogSource server, GaleraNode node, boolean sameServerId) {
        if (!node.sharedGtids()) {
            throw refusal(
                    server,
                    "it is a Galera node with wsrep_gtid_mode=OFF, so it numbers transactions in its own way. Wait for the node that was read, or add moveCursor to spec.operations and backfill the tables. For later failovers, set wsrep_gtid_mode=ON on all nodes");
        }
        String read = confirmed.file().galeraGtids();
        if (!read.equals(node.gtidScope()) && (sameServerId || !read.isEmpty())) {
            throw refusal(
                    server,
                    "the log that was read is not known to have the GTIDs of its Galera cluster. Wait for the server that was read, or add moveCursor to spec.operations and backfill the tables");
        }
    }

    private GtidSet deliveredGtids() {
        return partlyDelivered == null || partlyDelivered.gtid() == null
                ? furthest.gtids()
                : furthest.gtids().with(partlyDelivered.gtid());
    }

    private boolean hasClients() {
        return !destinationState.progress().subscribers().isEmpty();
    }

    private DestinationState byGtid(BinlogSource server, StandbyServer standby) {
        GtidSet missing = standby.missingOf(deliveredGtids());
        if (!missing.isEmpty() && !isAccepted(missing)) {
            throw lacking(server, "transactions that were delivered", missing.toString());
        }
        GtidSet known = standby.sharedOf(start.gtids());
        BinlogPosition first = equivalentPosition(server, standby, start);
        if (confirmed.galeraMark() != start.galeraMark()) {
            var _ = equivalentPosition(server, standby, confirmed);
        }
        GtidSet unwanted = standby.sharedOf(sourceContext.leftOut().union(confirmed.gtids()));
        var found = new PositionResolver.Found(
                first,
                first.gtids().containsAll(unwanted)
                        ? GtidSet.parse("", first.file().timeline().mariaDb())
                        : unwanted);
        boolean samePosition = known.equals(start.gtids()) && first.gtids().equals(known);
        SchemaCatalog catalog =
                samePosition ? sourceContext.history().catalogAt(start.order()) : catalogFromServer(server, first);
        String how = missing.isEmpty() ? "by GTID" : "by GTID, although it lacks " + abridged(missing);
        SourceContext next = contextAt(server, found, catalog, how, null);
        Cursor cursor = firstCursor(first);
        boolean lost = !missing.isEmpty()
                && partlyDelivered != null
                && partlyDelivered.gtid() != null
                && missing.contains(partlyDelivered.gtid());
        if (!hasClients() && confirmedCursor.skip() > 0 && !lost) {
            cursor = insideTransaction(next, cursor);
        }
        return moved(
                next,
                cursor,
                client -> client.gtids().equals(start.gtids()) ? first : equivalentPosition(server, standby, client));
    }

    /** A sink that keeps no bookmark may get changes again, so for it the start of the transaction will do. */
    private Cursor insideTransaction(SourceContext next, Cursor first) {
        Optional<Cursor> found = PartialTransactionSearch.find(
                confirmedCursor, next, first, destinationState.config().capture());
        if (found.isEmpty() && destinationState.progress().bookmarked() != null) {
            throw refusal(
                    next.server(),
                    "the sink has a part of the transaction after %s, and that part cannot be found in its log, as when binlog_row_image or binlog_row_event_max_size differ. Wait for the server that was read, or add moveCursor with gtidSet \"%s\" to spec.operations, which repeats that part"
                            .formatted(confirmed, abridged(confirmed.gtids())));
        }
        return found.orElse(first);
    }

    private DestinationState byTime(BinlogSource server, StandbyServer standby) {
        Duration rewind = sourceContext.config().rewind();
        if (rewind == null) {
            throw refusal(server, "there are no GTIDs to find the place by, and failover.rewindSeconds is not set");
        }
        long lastServerId = partlyDelivered == null ? furthest.lastServerId() : partlyDelivered.serverId();
        Instant last = Instant.ofEpochSecond(
                partlyDelivered == null ? furthest.lastCommitSeconds() : partlyDelivered.epochSeconds());
        if (lastServerId != 0 && !isAccepted(last) && !standby.hasComeTo(lastServerId, last.getEpochSecond())) {
            throw lacking(server, "the last transaction that was delivered", last.toString());
        }
        UnaryOperator<BinlogPosition> rewound = position -> rewound(position, rewind, server, standby);
        BinlogPosition first = rewound.apply(confirmed);
        var found = new PositionResolver.Found(
                first, GtidSet.parse("", standby.timeline().mariaDb()));
        String how = "by time, %d s back, so changes from then on may repeat".formatted(rewind.toSeconds());
        return moved(
                contextAt(server, found, catalogFromServer(server, first), how, rewind.toSeconds()),
                firstCursor(first),
                client -> client.equals(confirmed) ? first : rewound.apply(client));
    }

    /**
     * Goes back from the last transaction before the position, since all that is unread committed after it. The position's
     * own time may be that of a later rotation, before which an unread statement had begun.
     */
    private static BinlogPosition rewound(
            BinlogPosition position, Duration rewind, BinlogSource server, StandbyServer standby) {
        var positionResolver = new PositionResolver(server);
        if (position.lastServerId() != 0) {
            try {
                return positionResolver.firstBegunSince(
                        Instant.ofEpochSecond(position.lastCommitSeconds()).minus(rewind), standby.oldestFile());
            } catch (Problem problem) {
                // On a quiet source, the last transaction may be older than the oldest file.
                if (problem.reason() != Reason.BINLOG_PURGED) {
                    throw problem;
                }
            }
        }
        var time = new StartPosition.Time(
                Instant.ofEpochSecond(position.epochSeconds()).minus(rewind));
        return positionResolver.find(time, standby.oldestFile()).position();
    }

    private SourceContext contextAt(
            BinlogSource server,
            PositionResolver.Found found,
            SchemaCatalog catalog,
            String how,
            @Nullable Long rewindSeconds) {
        String message = "Went from %s at %s to %s at %s, %s."
                .formatted(sourceContext.server().address(), confirmed, server.address(), found.position(), how);
        return SourceContext.begin(sourceContext.config(), server, found, catalog)
                .after(new Checkpoint.Failover(Instant.now().getEpochSecond(), message, rewindSeconds));
    }

    /** A sink's bookmark may be further on with the snapshot than the checkpoint. */
    private Cursor firstCursor(BinlogPosition first) {
        return (hasClients() ? destinationState.progress().start().cursor(source) : confirmedCursor).continuedAt(first);
    }

    private DestinationState moved(SourceContext next, Cursor first, UnaryOperator<BinlogPosition> clientPositions) {
        return destinationState.moved(source, next, first, client -> {
            if (client.position().order().compareTo(confirmed.order()) < 0) {
                // This client has unsubscribed, and its old cursor cannot be translated. It gets an error if it
                // returns.
                return client;
            }
            Cursor continued = client.continuedAt(clientPositions.apply(client.position()));
            return first.isAfter(continued) ? first : continued;
        });
    }

    /** The position in the standby's log that follows the same transactions, as far as it has them. */
    private static BinlogPosition equivalentPosition(BinlogSource server, StandbyServer standby, BinlogPosition old) {
        GtidSet shared = standby.sharedOf(old.gtids());
        BinlogPosition found = new PositionResolver(server)
                .find(new StartPosition.AfterGtids(shared.toString()), standby.oldestFile())
                .position();
        boolean comparable = standby.galera().isPresent() && old.galeraMark() != 0 && shared.equals(old.gtids());
        if (comparable && found.galeraMark() != old.galeraMark()) {
            throw refusal(
                    server,
                    "its log does not show that GTID %s is the transaction that was read, as after a write that stayed on one Galera node. Wait for the node that was read, or add moveCursor with a time before that write to spec.operations"
                            .formatted(abridged(old.gtids())));
        }
        return found;
    }

    private SchemaCatalog catalogFromServer(BinlogSource server, BinlogPosition position) {
        // The reader's history stays where it is, because a trial of this server may come to nothing.
        SchemaCatalog known =
                sourceContext.history().renumbered(start.order().timeline()).catalogAt(furthest.order());
        return new HistoricalSchemaResolver(server, position)
                .continuing(
                        known, destinationState.config().capture().selection().tables()::accepts);
    }

    private boolean isAccepted(GtidSet missing) {
        try {
            return GtidSet.parse(
                            sourceContext.config().acceptMissing(),
                            start.file().timeline().mariaDb())
                    .containsAll(missing);
        } catch (IllegalArgumentException _) {
            return false;
        }
    }

    private boolean isAccepted(Instant lastDelivered) {
        try {
            return !Instant.parse(sourceContext.config().acceptMissing().strip())
                    .isBefore(lastDelivered);
        } catch (DateTimeParseException _) {
            return false;
        }
    }

    private static String abridged(GtidSet gtids) {
        return gtids.toString().replaceFirst("(.{500}).+", "$1...");
    }

    private static Problem lacking(BinlogSource server, String what, String consent) {
        return new Problem(
                Reason.TRANSACTIONS_MISSING,
                "%s lacks %s. It takes over once it has caught up. To go on without, set the source's failover.acceptMissing to \"%s\"."
                        .formatted(server.address(), what, consent));
    }

    private static Problem refusal(BinlogSource server, String why) {
        return new Problem(Reason.SOURCE_CHANGED, "%s cannot take over: %s.".formatted(server.address(), why));
    }
}

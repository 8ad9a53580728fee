package canal.worker.course;

import canal.worker.binlog.Cursor;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.Position;
import canal.worker.binlog.Timeline;
import canal.worker.checkpoint.Checkpoint;
import canal.worker.delivery.Reach;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.Catalog;
import canal.worker.source.Locator;
import canal.worker.source.SchemaWitness;
import canal.worker.source.Source;
import canal.worker.source.Standby;
import canal.worker.source.Start;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Carries one source's cursors over to another server. It changes nothing, so it also serves to try a server out. */
public final class SourceFailover {
    private final Course course;
    private final int source;
    private final Track track;
    private final Position start;
    private final Position confirmed;
    private final Position furthest;

    /** For the thread that reads the source, or for any while none does. */
    public SourceFailover(Course course, int source, Reach reach) {
        this.course = course.at(reach.progress());
        this.source = source;
        this.track = course.tracks().get(source);
        this.start = reach.progress().start().cursor(source).position();
        this.confirmed = reach.confirmed().cursor(source).position();
        this.furthest = reach.furthest().cursor(source).position();
    }

    /**
     * The first server that can take over.
     *
     * @param cause why the present one cannot be read
     * @throws Problem that says what stands against each
     */
    public Source choose(Problem cause) {
        boolean replaced = cause.reason() == Reason.SOURCE_CHANGED;
        var message = new StringJoiner(" ").add(cause.getMessage());
        Reason reason = cause.reason();
        for (Source server : track.plan().servers()) {
            if (replaced || !server.equals(track.server())) {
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

    public Course to(Source server) {
        Standby standby = Standby.at(server, course.timelines());
        Timeline old = start.file().timeline();
        if (standby.timeline().mariaDb() != old.mariaDb()) {
            throw refusal(server, "one is MySQL and the other MariaDB");
        }
        if (standby.timeline().server().equals(old.server())) {
            // After a reset a server uses its GTIDs again, so they prove nothing here. Only the same log will do.
            server.survey(start).close();
            return course.with(source, track.at(server));
        }
        if (!standby.logsWhatItReplicates()) {
            throw refusal(server, "it does not log what it replicates, for which it needs log_slave_updates");
        }
        return standby.hasGtids() && !start.gtids().isEmpty() ? byGtid(server, standby) : byTime(server, standby);
    }

    private Course byGtid(Source server, Standby standby) {
        GtidSet missing = standby.missingOf(furthest.gtids());
        if (!missing.isEmpty() && !isAccepted(missing)) {
            throw lacking(server, "transactions that were delivered", missing.toString());
        }
        GtidSet known = standby.sharedOf(start.gtids());
        Position first = after(server, known);
        GtidSet unwanted = standby.sharedOf(track.leftOut().union(confirmed.gtids()));
        var found = new Locator.Found(
                first,
                first.gtids().containsAll(unwanted)
                        ? GtidSet.parse("", first.file().timeline().mariaDb())
                        : unwanted);
        boolean samePlace = known.equals(start.gtids()) && first.gtids().equals(known);
        Catalog catalog = samePlace ? track.history().catalogAt(start.order()) : witnessed(server, first);
        String how = missing.isEmpty() ? "by GTID" : "by GTID, although it lacks " + abridged(missing);
        return moved(
                server,
                found,
                catalog,
                how,
                null,
                client ->
                        client.gtids().equals(start.gtids()) ? first : after(server, standby.sharedOf(client.gtids())));
    }

    private Course byTime(Source server, Standby standby) {
        Duration rewind = track.plan().rewind();
        if (rewind == null) {
            throw refusal(server, "there are no GTIDs to find the place by, and failover.rewindSeconds is not set");
        }
        Instant last = Instant.ofEpochSecond(furthest.lastCommitSeconds());
        if (!isAccepted(last) && !standby.hasComeTo(furthest)) {
            throw lacking(server, "the last transaction that was delivered", last.toString());
        }
        var locator = new Locator(server);
        Function<Position, Locator.Found> rewound = position -> locator.find(
                new Start.Time(Instant.ofEpochSecond(position.epochSeconds()).minus(rewind)), course.timelines());
        Locator.Found found = rewound.apply(confirmed);
        String how = "by time, %d s back, so changes from then on may repeat".formatted(rewind.toSeconds());
        return moved(
                server,
                found,
                witnessed(server, found.position()),
                how,
                rewind.toSeconds(),
                client -> client.equals(confirmed)
                        ? found.position()
                        : rewound.apply(client).position());
    }

    private Course moved(
            Source server,
            Locator.Found found,
            Catalog catalog,
            String how,
            @Nullable Long rewindSeconds,
            UnaryOperator<Position> clientPlaces) {
        String message = "Went from %s at %s to %s at %s, %s."
                .formatted(track.server().address(), confirmed, server.address(), found.position(), how);
        Track next = Track.begin(track.plan(), server, found, catalog)
                .after(new Checkpoint.Failover(Instant.now().getEpochSecond(), message, rewindSeconds));
        Cursor first = course.progress().start().cursor(source).continuedAt(found.position());
        return course.moved(source, next, first, client -> {
            if (client.position().order().compareTo(confirmed.order()) < 0) {
                // It has unsubscribed, and what it has not had is not carried over. It is told so if it returns.
                return client;
            }
            Cursor continued = client.continuedAt(clientPlaces.apply(client.position()));
            return first.isAfter(continued) ? first : continued;
        });
    }

    private Position after(Source server, GtidSet gtids) {
        return new Locator(server)
                .find(new Start.AfterGtids(gtids.toString()), course.timelines())
                .position();
    }

    private static Catalog witnessed(Source server, Position position) {
        return new SchemaWitness(server, position).catalogAt(position.order());
    }

    private boolean isAccepted(GtidSet missing) {
        try {
            return GtidSet.parse(
                            track.plan().acceptMissing(),
                            start.file().timeline().mariaDb())
                    .containsAll(missing);
        } catch (IllegalArgumentException _) {
            return false;
        }
    }

    private boolean isAccepted(Instant lastDelivered) {
        try {
            return !Instant.parse(track.plan().acceptMissing().strip()).isBefore(lastDelivered);
        } catch (DateTimeParseException _) {
            return false;
        }
    }

    private static String abridged(GtidSet gtids) {
        return gtids.toString().replaceFirst("(.{500}).+", "$1...");
    }

    private static Problem lacking(Source server, String what, String consent) {
        return new Problem(
                Reason.TRANSACTIONS_MISSING,
                "%s lacks %s. It takes over once it has caught up. To go on without, set the source's failover.acceptMissing to \"%s\"."
                        .formatted(server.address(), what, consent));
    }

    private static Problem refusal(Source server, String why) {
        return new Problem(Reason.SOURCE_CHANGED, "%s cannot take over: %s.".formatted(server.address(), why));
    }
}

package canal.worker.source;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.EventReader;
import canal.worker.binlog.EventType;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.PositionOrder;
import canal.worker.binlog.Timeline;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.transaction.Transaction;
import canal.worker.transaction.TransactionReader;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Resolves a {@link StartPosition} to a position in the binlog that lies between two transactions and has its GTIDs.
 */
public final class PositionResolver {
    private final BinlogSource source;

    /**
     * A position that was found.
     *
     * @param leftOut transactions after it that must not be delivered, as with a GTID set that has gaps
     */
    public record Found(BinlogPosition position, GtidSet leftOut) {}

    public PositionResolver(BinlogSource source) {
        this.source = source;
    }

    /** For a binlog that has not been read before, so its files are numbered from the oldest. */
    public Found find(StartPosition start, int timelineNumber) {
        return find(start, source.ask((server, _) -> server.oldestFile(timelineNumber)));
    }

    /** @param known any file of the log, with which the answer can then be compared */
    public Found find(StartPosition start, LogFile known) {
        Found found = search(start, known);
        return new Found(withGaleraMark(found.position()), found.leftOut());
    }

    private Found search(StartPosition start, LogFile known) {
        GtidSet none = GtidSet.parse("", known.timeline().mariaDb());
        return switch (start) {
            case StartPosition.Latest _ -> new Found(latest(known), none);
            case StartPosition.Earliest _ ->
                new Found(firstTransaction(source.fileStarts(known).getFirst()), none);
            case StartPosition.Offset(String file, long offset) -> new Found(atOffset(known, file, offset), none);
            case StartPosition.Time(Instant time) -> new Found(atTime(known, time), none);
            case StartPosition.AfterGtids(String text) -> afterGtids(known, parse(text, known.timeline()));
        };
    }

    public PositionOrder endOfLog(LogFile known) {
        return source.ask((server, _) -> server.end(known)).order();
    }

    /**
     * The first transaction whose last statement began at or after that second. A replica logs those times as its primary
     * did, where the times of commit are its own.
     */
    public BinlogPosition firstBegunSince(Instant time, LogFile known) {
        return before(transaction -> transaction.last().epochSeconds() >= time.getEpochSecond(), fileAt(known, time));
    }

    /** For a position whose file is purged: a later one, if GTIDs prove that no transaction lay between the two. */
    public Optional<BinlogPosition> pastPurgedFiles(BinlogPosition position) {
        if (position.gtids().isEmpty() || !source.ask((server, _) -> server.hasGtids())) {
            return Optional.empty();
        }
        BinlogPosition oldest =
                firstTransaction(source.fileStarts(position.file()).getFirst());
        // Under another base name it is not known how many files lay between, and so neither is this one's number.
        return Optional.of(oldest)
                .filter(found -> position.file().hasBaseNameOf(found.file().name()))
                .filter(found -> found.gtids().equals(position.gtids()));
    }

    /** The start of the first transaction from there on, or the end of the binlog if there is none. */
    BinlogPosition firstTransaction(BinlogPosition from) {
        return before(_ -> true, from);
    }

    /** The transaction that holds this position. */
    public Transaction transactionAt(StartPosition.Offset target, LogFile known) {
        BinlogPosition start = atOffset(known, target.file(), target.offset());
        try (TransactionReader reader = source.survey(start)) {
            Transaction found = reader.next(_ -> {});
            if (found == null || !start.file().name().equals(target.file()) || start.offset() > target.offset()) {
                throw new Problem(
                        Reason.START_NOT_FOUND,
                        "No transaction lies at %s:%d. Copy the place from the message of the stop."
                                .formatted(target.file(), target.offset()));
            }
            return found;
        }
    }

    /**
     * Fills in the Galera mark of the preceding transaction, which may be in an earlier file than the one that was
     * searched.
     */
    private BinlogPosition withGaleraMark(BinlogPosition position) {
        if (position.file().galeraGtids().isEmpty() || position.galeraMark() != 0) {
            return position;
        }
        PositionOrder target = position.order();
        return source.fileStarts(position.file()).reversed().stream()
                .filter(fileStart -> fileStart.order().compareTo(target) < 0)
                .map(fileStart -> before(next -> next.start().order().compareTo(target) >= 0, fileStart)
                        .galeraMark())
                .filter(mark -> mark != 0)
                .findFirst()
                .map(position::withGaleraMark)
                .orElse(position);
    }

    private BinlogPosition latest(LogFile known) {
        BinlogPosition end = source.ask((server, _) -> server.latest(known));
        try (TransactionReader reader = source.survey(end)) {
            return reader.position();
        }
    }

    private BinlogPosition atOffset(LogFile known, String name, long offset) {
        BinlogIndex index = source.ask((server, _) -> server.index(known));
        BinlogIndex.Listed listed = index.find(name)
                .orElseThrow(() -> notFound("%s has no binlog %s, only %s to %s"
                        .formatted(
                                source.address(),
                                name,
                                index.oldest().name(),
                                index.newest().name())));
        if (offset > listed.size()) {
            throw notFound("%s has only %d bytes, so there is no offset %d".formatted(name, listed.size(), offset));
        }
        var wanted = new PositionOrder(known.timeline().number(), listed.file().number(), offset);
        var fileStart =
                new BinlogPosition(listed.file(), LogFile.FIRST_OFFSET, source.ask((server, _) -> server.purged()), 0);
        return before(transaction -> transaction.end().order().compareTo(wanted) > 0, fileStart);
    }

    private BinlogPosition atTime(LogFile known, Instant time) {
        var search = new TimeSearch(time.getEpochSecond());
        BinlogPosition end = before(search::endsAt, fileAt(known, time));
        return search.earlierStart().orElse(end);
    }

    /** The start of the file that was being written as that second began. */
    private BinlogPosition fileAt(LogFile known, Instant time) {
        long seconds = time.getEpochSecond();
        if (seconds > source.ask((server, _) -> server.nowSeconds())) {
            throw notFound("%s is still in the future on %s".formatted(time, source.address()));
        }
        List<BinlogPosition> files = source.fileStarts(known);
        int index = files.size() - 1;
        while (index >= 0 && createdSeconds(files.get(index)) >= seconds) {
            index--;
        }
        if (index < 0 && !source.beginsHistory(files.getFirst())) {
            throw new Problem(
                    Reason.BINLOG_PURGED,
                    "Cannot start at %s: the oldest binlog on %s begins at %s. Start later than that, or from Earliest."
                            .formatted(
                                    time, source.address(), Instant.ofEpochSecond(createdSeconds(files.getFirst()))));
        }
        return files.get(Math.max(index, 0));
    }

    /** Lets the server search: it skips the transactions in the set, so the first one that it sends is the start. */
    private Found afterGtids(LogFile known, GtidSet gtids) {
        BinlogPosition position = source.askAndClose((server, connection) -> {
            if (!server.hasGtids()) {
                throw notFound(source.address() + " does not have gtid_mode=ON, which a GTID set needs");
            }
            BinlogPosition end = server.end(known);
            try (EventReader events = source.eventsAfter(gtids, connection)) {
                while (events.next()) {
                    if (EventType.opensTransaction(events.type())) {
                        return atOffset(known, events.file(), events.offset());
                    }
                }
            }
            return atOffset(known, end.file().name(), end.offset());
        });
        if (!gtids.containsAll(position.gtids())) {
            throw notFound("the search for the GTID set ended at %s, after transactions that are not in it"
                    .formatted(position));
        }
        return new Found(
                position,
                position.gtids().containsAll(gtids)
                        ? GtidSet.parse("", known.timeline().mariaDb())
                        : gtids);
    }

    /** The start of the first such transaction, or the end of the log if there is none. */
    private BinlogPosition before(Predicate<Transaction> wanted, BinlogPosition from) {
        try (TransactionReader reader = source.survey(from)) {
            for (Transaction next = reader.next(_ -> {}); next != null; next = reader.next(_ -> {})) {
                if (!(next.ending() instanceof Transaction.Ending.Housekeeping) && wanted.test(next)) {
                    return next.start();
                }
            }
            return reader.position();
        }
    }

    long createdSeconds(BinlogPosition fileStart) {
        try (TransactionReader reader = source.survey(fileStart)) {
            return reader.position().file().createdSeconds();
        }
    }

    private static GtidSet parse(String text, Timeline timeline) {
        try {
            return GtidSet.parse(text, timeline.mariaDb());
        } catch (IllegalArgumentException e) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "The GTID set is not valid: %s. Copy it from %s."
                            .formatted(e.getMessage(), timeline.mariaDb() ? "@@gtid_binlog_pos" : "@@gtid_executed"));
        }
    }

    private static Problem notFound(String finding) {
        return new Problem(Reason.START_NOT_FOUND, "Cannot start: " + finding + ". Name another place to start at.");
    }
}

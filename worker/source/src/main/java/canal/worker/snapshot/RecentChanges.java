package canal.worker.snapshot;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Gtid;
import canal.worker.binlog.GtidEvent;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.SnapshotProgress.Table;
import canal.worker.row.RowsEvent;
import canal.worker.transaction.Transaction;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The transactions that a read may have missed, with what they did to the table that was being copied. Of the
 * tables that are read ahead, it keeps only which were changed.
 */
final class RecentChanges {
    private static final int OVERHEAD_BYTES = 256;

    /** MySQL 5.7 and MariaDB count a prepared XA transaction as committed just before its engine does. */
    private static final long XA_GRACE_NANOS = Duration.ofSeconds(1).toNanos();

    /** @param delivered whether consumers have had it */
    record Rows(RowsEvent event, boolean delivered) {}

    /**
     * @param cascades whether a foreign key's action may have changed further rows, which the log lacks
     * @param unkept whether the table was also changed before its turn had come, so that those rows were not kept
     */
    record Missed(List<Rows> rows, boolean cascades, boolean unkept) {}

    private record Logged(
            BinlogPosition end,
            @Nullable Gtid gtid,
            OptionalLong xaCommitNanos,
            Table table,
            List<Rows> rows,
            boolean cascades,
            Set<Table> others,
            long bytes) {}

    private final long maxBytes;
    private final Deque<Logged> recent = new ArrayDeque<>();
    private long bytes;

    /** What lies before it is forgotten. */
    private BinlogPosition from;

    /** Whether all that is forgotten is known to be visible. */
    private boolean settled;

    // The current transaction.
    private List<Rows> open = new ArrayList<>();
    private long openBytes;
    private boolean openCascades;
    private final Set<Table> openOthers = new HashSet<>();

    RecentChanges(BinlogPosition from, long maxBytes) {
        this.from = from;
        this.maxBytes = maxBytes;
    }

    void add(RowsEvent event, boolean delivered) {
        openBytes += event.size() + OVERHEAD_BYTES;
        if (openBytes <= maxBytes) {
            open.add(new Rows(event, delivered));
        }
    }

    /** Notes a change of a table whose turn is still to come. */
    void addOther(Table table) {
        openOthers.add(table);
    }

    void addCascade() {
        openCascades = true;
    }

    /** One that is too large to keep is forgotten at once, with all before it. */
    void endTransaction(Transaction transaction, Table current) {
        GtidEvent opening = transaction.gtid();
        boolean xa = transaction.ending() instanceof Transaction.Ending.XaCommit;
        recent.add(new Logged(
                transaction.end(),
                opening == null ? null : opening.gtid(),
                xa && (openBytes > 0 || openCascades || !openOthers.isEmpty())
                        ? OptionalLong.of(System.nanoTime())
                        : OptionalLong.empty(),
                current,
                open,
                openCascades,
                Set.copyOf(openOthers),
                openBytes
                        + OVERHEAD_BYTES
                        + (long) Long.BYTES * openOthers.size()
                        + transaction.end().gtids().copyBytes()));
        bytes += recent.getLast().bytes();
        open = new ArrayList<>();
        openBytes = 0;
        openCascades = false;
        openOthers.clear();
        while (bytes > maxBytes) {
            forgetOldest();
            settled = false;
        }
    }

    /** Forgets what a read has seen. Every read that is asked about from now on must have begun after that one. */
    void forgetSeenBy(LowWatermark read) {
        OptionalInt seen = countSeenBy(read);
        settled = seen.isPresent();
        for (int i = 0; i < seen.orElse(0); i++) {
            forgetOldest();
        }
    }

    /** All changes from the first that a read of that table may have missed, or empty if one of them is forgotten. */
    Optional<Missed> since(LowWatermark read, Table table) {
        OptionalInt seen = countSeenBy(read);
        if (seen.isEmpty()) {
            return Optional.empty();
        }
        List<Logged> missed = recent.stream().skip(seen.getAsInt()).toList();
        List<Logged> own =
                missed.stream().filter(logged -> logged.table().equals(table)).toList();
        return Optional.of(new Missed(
                own.stream().flatMap(logged -> logged.rows().stream()).toList(),
                own.stream().anyMatch(Logged::cascades),
                missed.stream().anyMatch(logged -> logged.others().contains(table))));
    }

    /** How many of the oldest transactions the read has seen, or empty if it may have missed one that is forgotten. */
    private OptionalInt countSeenBy(LowWatermark read) {
        GtidSet committed = read.committed();
        long anonymousSeen = recent.stream()
                        .filter(logged -> logged.gtid() == null && read.isPast(logged.end()))
                        .count()
                - read.inFlight();
        if (!settled
                && !(read.isPast(from)
                        && anonymousSeen >= 0
                        && (committed == null || committed.containsAll(from.gtids())))) {
            return OptionalInt.empty();
        }
        int count = 0;
        for (Logged logged : recent) {
            Gtid gtid = logged.gtid();
            boolean seen = read.isPast(logged.end())
                    && (committed == null || (gtid == null ? anonymousSeen-- > 0 : committed.contains(gtid)))
                    && logged.xaCommitNanos().stream().allMatch(nanos -> read.nanos() - nanos > XA_GRACE_NANOS);
            if (!seen) {
                break;
            }
            count++;
        }
        return OptionalInt.of(count);
    }

    private void forgetOldest() {
        Logged oldest = recent.removeFirst();
        bytes -= oldest.bytes();
        from = oldest.end();
    }
}

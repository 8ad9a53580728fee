package canal.worker.verify.compare;

import canal.worker.binlog.BinlogPosition;
import canal.worker.verify.row.Key;
import canal.worker.verify.row.Row;
import canal.worker.verify.source.Source;
import canal.worker.verify.source.SourceTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Reads some keys from the sources once, and from the target until that has applied what the sources' rows hold. */
final class Round {
    /** Where the log may hide changes, a difference must be seen in so many rounds in a row. */
    private static final int CONFIRMATIONS = 2;

    private static final int CONFIRMATIONS_BESIDE_CASCADES = 5;

    /** The source's read sees all before the one position, and nothing after the other. */
    private record View(TablePair.Feed feed, BinlogPosition low, BinlogPosition high) {}

    private record Wait(Source source, BinlogPosition position, Bookmarks.Cause cause) {}

    private final TablePair pair;
    private final Set<Key> keys;
    private final boolean withValues;
    private final List<View> views = new ArrayList<>();
    private final Map<Key, Evidence.Rows> inSources = new HashMap<>();

    /** Which of several tables has each key. */
    private final Map<Key, SourceTable> owners = new HashMap<>();

    private final Map<Key, Evidence> evidence = new LinkedHashMap<>();
    private final List<Wait> waits = new ArrayList<>();
    private long heldBytes;
    private boolean exact;
    private int confirmations;
    private ReturnPath.State returnState = ReturnPath.State.NONE;

    /** @param withValues for a repair. It then leaves out the keys for whose values it has no room */
    Round(TablePair pair, Collection<Key> keys, boolean withValues) {
        this.pair = pair;
        this.keys = new LinkedHashSet<>(keys);
        this.withValues = withValues;
        pair.feeds.forEach(this::readSource);
    }

    /** By key. What is still {@link Evidence.Verdict#BEHIND} is so because the stream stands still. */
    Map<Key, Evidence> settle() {
        do {
            pair.target.beginView();
            readTarget(false);
        } while (awaitPending());
        return evidence;
    }

    /** Reads the target once more, in a repair's transaction, and keeps the stream from changing these rows. */
    Map<Key, Evidence> lock() {
        readTarget(true);
        return evidence;
    }

    Evidence.Verdict verdictOf(Evidence row) {
        Evidence.Verdict verdict = row.verdict(exact);
        return verdict != Evidence.Verdict.EQUAL && returnState == ReturnPath.State.STALLED
                ? Evidence.Verdict.BEHIND
                : verdict;
    }

    /** For how long a difference must show. */
    Duration hold() {
        return returnState == ReturnPath.State.INDIRECT || returnState == ReturnPath.State.UNREADABLE
                ? pair.returnPath.hold()
                : Duration.ZERO;
    }

    ReturnPath.State returnState() {
        return returnState;
    }

    /** Whether the target holds nothing past its bookmark. */
    boolean isExact() {
        return exact;
    }

    /** In how many rounds in a row a difference must show. */
    int confirmations() {
        return confirmations;
    }

    /** Of the source's rows. */
    long heldBytes() {
        return heldBytes;
    }

    private void readSource(TablePair.Feed feed) {
        BinlogPosition low = feed.source.openView();
        // Rows with no key are counted, so each change must be known to be in the read or not. That wants a narrow gap.
        BinlogPosition opened = pair.shape.hasKey() ? null : feed.source.log().end();
        var tooMany = new HashSet<Key>();
        for (SourceTable table : feed.tables.values()) {
            pair.reader(table, withValues).find(keys, row -> {
                if (withValues && heldBytes > 0 && heldBytes + row.bytes() > pair.settings.memoryBytes() / 2) {
                    tooMany.add(row.key());
                    return;
                }
                heldBytes += row.bytes();
                inSources.put(
                        row.key(),
                        inSources.getOrDefault(row.key(), Evidence.Rows.NONE).plus(row, 1));
                owners.put(row.key(), table);
            });
        }
        keys.removeAll(tooMany);
        views.add(new View(feed, low, opened == null ? feed.source.log().end() : opened));
        feed.source.closeView();
    }

    private void readTarget(boolean locking) {
        evidence.clear();
        waits.clear();
        var inTarget = new HashMap<Key, Evidence.Rows>();
        Consumer<Row> found = row -> inTarget.put(
                row.key(), inTarget.getOrDefault(row.key(), Evidence.Rows.NONE).plus(row, 1));
        if (locking) {
            pair.table.reader().lock(keys, found);
        } else {
            pair.table.reader().find(keys, found);
        }
        List<Bookmarks.Applied> applied = views.stream()
                .map(view -> pair.bookmarks.of(view.feed().source))
                .toList();
        if (!locking) {
            pair.target.rollback();
        }
        keys.forEach(key -> evidence.put(
                key,
                new Evidence(
                        pair.shape,
                        pair.settings.keepsDeleted(),
                        inSources.getOrDefault(key, Evidence.Rows.NONE),
                        inTarget.getOrDefault(key, Evidence.Rows.NONE))));
        if (!locking && isOpen()) {
            returnState = pair.awaitReturn();
        }
        boolean oneWay = returnState == ReturnPath.State.NONE;
        exact = oneWay && applied.stream().allMatch(Bookmarks.Applied::exact);
        confirmations = oneWay ? 1 : CONFIRMATIONS;
        for (int i = 0; i < views.size() && isOpen(); i++) {
            overlay(views.get(i), applied.get(i));
        }
    }

    private void overlay(View view, Bookmarks.Applied applied) {
        Source source = view.feed().source;
        BinlogPosition end = source.log().end();
        var overlay = new Overlay(pair, evidence, owners, view.low(), view.high(), applied.position());
        new LoggedChanges(pair, view.feed(), withValues, overlay)
                .read(applied.hasPassed(view.low()) ? view.low() : applied.position(), end);
        overlay.awaited().forEach((cause, position) -> waits.add(new Wait(source, position, cause)));
        exact &= !overlay.hidesPendingChanges();
        if (end.compareOrder(view.low()) > 0) {
            confirmations =
                    Math.max(confirmations, overlay.hidesNewChanges() ? CONFIRMATIONS_BESIDE_CASCADES : CONFIRMATIONS);
        }
    }

    private boolean isOpen() {
        return evidence.values().stream().anyMatch(row -> row.verdict(false) != Evidence.Verdict.EQUAL);
    }

    /** Whether the target has gone on, so that it is worth reading again. */
    private boolean awaitPending() {
        boolean passed = false;
        for (Wait wait : waits) {
            passed |= isOpen() && pair.bookmarks.await(wait.source(), wait.position(), wait.cause());
        }
        return passed;
    }
}

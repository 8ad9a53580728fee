package canal.worker.delivery;

import canal.worker.binlog.Cursor;
import canal.worker.filter.TableFilter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The ring and its consumers, for one term. The pipeline puts, sinks take and ack. Thread-safe. */
public final class Delivery {
    private static final int MAX_SUBSCRIBERS = 100;
    /** All filters together, which must leave room in a checkpoint of 1 MiB. */
    private static final int MAX_FILTER_CHARACTERS = 200_000;
    /** A batch id is the term's epoch and then a counter of this many bits, so no two terms share one. */
    private static final int BATCH_BITS = 40;

    private static final String SOLE_CONSUMER = "";

    private final String id;
    private final long epoch;
    private final Ring ring;
    private final BooleanSupplier leading;
    private final Map<String, Subscription> subscriptions = new TreeMap<>();
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final List<CompletableFuture<Void>> awaitingStore = new ArrayList<>();
    private long lastBatchId;
    private boolean full;
    private @Nullable Cursor bookmarked;

    /**
     * Starts with an empty ring.
     *
     * @param leading asked before every batch
     */
    public Delivery(Progress stored, long capacityBytes, long epoch, BooleanSupplier leading) {
        this.id = stored.id();
        this.epoch = epoch;
        this.bookmarked = stored.bookmarked();
        this.ring = new Ring(capacityBytes, stored.start());
        this.leading = leading;
        this.lastBatchId = epoch << BATCH_BITS;
        for (Progress.Subscriber subscriber : stored.subscribers()) {
            subscriptions.put(subscriber.id(), new Subscription(this, ring, subscriber));
        }
    }

    /**
     * Registers a client id, or changes its filter. A new id starts at the oldest change that is still held, and a
     * known one where it stopped.
     *
     * @param filter Canal's list of patterns, which narrows the destination's tables; empty for all of them
     * @return completes, on another thread, once the subscription is in the stored checkpoint; never, if the term ends
     * @throws Problem if the filter is not valid, or there are too many clients
     */
    public CompletableFuture<Void> subscribe(String clientId, String filter) {
        TableFilter parsed = TableFilter.ofClient(filter);
        synchronized (this) {
            requireRoomFor(clientId, filter);
            Subscription subscription = subscriptions.computeIfAbsent(clientId, this::newSubscription);
            if (!subscription.subscribe(filter, parsed) && awaitingStore.isEmpty()) {
                return CompletableFuture.completedFuture(null);
            }
            var stored = new CompletableFuture<Void>();
            awaitingStore.add(stored);
            return stored;
        }
    }

    /** The client no longer holds the others up, but keeps its cursor for the day that it subscribes again. */
    public synchronized void unsubscribe(String clientId) {
        subscription(clientId).ifPresent(Subscription::unsubscribe);
        freeConfirmed();
    }

    /** Empty unless that client is subscribed, in this term or since an earlier one. */
    public synchronized Optional<Subscription> subscription(String clientId) {
        return Optional.ofNullable(subscriptions.get(clientId)).filter(Subscription::isSubscribed);
    }

    /** For a sink that is the only consumer. It takes over from the slowest client that an earlier sink had. */
    public synchronized Subscription soleConsumer() {
        Subscription sole = newSubscription(SOLE_CONSUMER);
        sole.subscribe("", TableFilter.ofClient(""));
        subscriptions.clear();
        subscriptions.put(SOLE_CONSUMER, sole);
        return sole;
    }

    /** The term's, which is higher than that of every earlier term under the same {@link Progress#id}. */
    public long epoch() {
        return epoch;
    }

    /** What a sink commits with the changes up to this cursor. */
    public Bookmark bookmark(Cursor cursor) {
        return new Bookmark(id, cursor);
    }

    /** See {@link Progress#id}. A bookmark or an epoch that was written under another id means nothing here. */
    public String id() {
        return id;
    }

    /** Whether the target has held a later bookmark than this, and so has lost changes that it had confirmed. */
    public synchronized boolean isOutdated(Bookmark bookmark) {
        return bookmark.id().equals(id) && bookmarked != null && bookmarked.isAfter(bookmark.cursor());
    }

    /** Whether a target has ever held a bookmark under this id. */
    public synchronized boolean hasBookmarked() {
        return bookmarked != null;
    }

    /** The listener runs on the pipeline's thread whenever entries were added or the ring fills. It must not block. */
    public void onEntries(Runnable listener) {
        listeners.add(listener);
    }

    /** Whether batches may be handed out. Once false, it stays so. */
    public boolean isServing() {
        return leading.getAsBoolean();
    }

    /** Adds entries in log order, waiting for as long as the ring is full. */
    public void put(List<Entry> entries) throws InterruptedException {
        for (int added = 0; added < entries.size(); ) {
            added = addWhatFits(entries, added);
            listeners.forEach(Runnable::run);
            if (added < entries.size()) {
                awaitFreeing();
            }
        }
    }

    /** Waits until all that the ring holds is confirmed. Meanwhile it counts as full, so no consumer waits for more. */
    public void awaitEmpty() throws InterruptedException {
        while (!isEmptyOrElseFull()) {
            listeners.forEach(Runnable::run);
            awaitFreeing();
        }
    }

    /** Waits for as long as the ring holds an entry that is larger than its capacity. */
    public synchronized void awaitOversizedConfirmed() throws InterruptedException {
        while (ring.isOverfull()) {
            wait();
        }
    }

    /** Whether a consumer has come back for changes that the ring has let go of. */
    public synchronized boolean needsRereading() {
        return slowest().filter(ring.tail()::isAfter).isPresent();
    }

    /** Where the pipeline must continue. Call it only while none is running, since it may empty the ring. */
    public synchronized Cursor resumePoint() {
        slowest().filter(ring.tail()::isAfter).ifPresent(ring::restartAt);
        return ring.head();
    }

    public synchronized Cursor putPosition() {
        return ring.head();
    }

    /** What to store, and what to run once it is stored. */
    public record Snapshot(Progress progress, Runnable onStored) {}

    public synchronized Snapshot snapshot() {
        List<CompletableFuture<Void>> waiting = List.copyOf(awaitingStore);
        return new Snapshot(progress(), () -> {
            synchronized (this) {
                awaitingStore.subList(0, waiting.size()).clear();
            }
            waiting.forEach(stored -> stored.complete(null));
        });
    }

    public synchronized boolean hasClientWaitingForStore() {
        return !awaitingStore.isEmpty();
    }

    /**
     * How far one consumer has come.
     *
     * @param id empty for a sole consumer
     * @param oldestUnconfirmedSeconds empty if it has confirmed all that the ring holds
     */
    public record Standing(String id, String filter, Cursor acked, OptionalLong oldestUnconfirmedSeconds) {}

    public synchronized List<Standing> standings() {
        var standings = new ArrayList<Standing>();
        for (Subscription subscription : subscriptions.values()) {
            if (subscription.isSubscribed()) {
                Progress.Subscriber stored = subscription.stored();
                standings.add(new Standing(
                        stored.id(), stored.filter(), stored.acked(), subscription.oldestUnconfirmedSeconds()));
            }
        }
        return standings;
    }

    boolean isFull() {
        return full;
    }

    void onBookmarked(Cursor cursor) {
        bookmarked = cursor;
    }

    long nextBatchId() {
        return ++lastBatchId;
    }

    Subscription.Receipt receiptForUnknown(long batchId) {
        return batchId > lastBatchId ? Subscription.Receipt.OUT_OF_ORDER : Subscription.Receipt.STALE;
    }

    void freeConfirmed() {
        int count = slowest().map(ring::firstAfter).orElseGet(this::leadingProgressEntries);
        if (count > 0) {
            ring.free(count);
            full = false;
            notifyAll();
        }
    }

    private Progress progress() {
        List<Progress.Subscriber> clients = subscriptions.values().stream()
                .map(Subscription::stored)
                .filter(subscriber -> !subscriber.id().equals(SOLE_CONSUMER))
                .toList();
        Subscription sole = subscriptions.get(SOLE_CONSUMER);
        Cursor start = sole != null && ring.tail().isAfter(sole.confirmed()) ? sole.confirmed() : ring.tail();
        return new Progress(id, start, clients, bookmarked);
    }

    private Subscription newSubscription(String clientId) {
        return new Subscription(this, ring, new Progress.Subscriber(clientId, "", false, ring.tail(), List.of()));
    }

    private void requireRoomFor(String clientId, String filter) {
        List<Progress.Subscriber> others = progress().subscribers().stream()
                .filter(subscriber -> !subscriber.id().equals(clientId))
                .toList();
        if (others.size() >= MAX_SUBSCRIBERS) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "A destination has at most %d client ids. Use one of them, or another destination."
                            .formatted(MAX_SUBSCRIBERS));
        }
        if (others.stream().mapToLong(other -> other.filter().length()).sum() + filter.length()
                > MAX_FILTER_CHARACTERS) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "The filters of a destination's clients may have %d characters in all. Use shorter patterns."
                            .formatted(MAX_FILTER_CHARACTERS));
        }
    }

    private synchronized int addWhatFits(List<Entry> entries, int from) {
        int next = from;
        while (next < entries.size() && ring.hasRoomFor(entries.get(next))) {
            ring.add(entries.get(next++));
        }
        full = next < entries.size() || ring.isOverfull();
        subscriptions.values().forEach(Subscription::passOverUnwanted);
        freeConfirmed();
        return next;
    }

    private synchronized boolean isEmptyOrElseFull() {
        full = ring.size() > 0;
        subscriptions.values().forEach(Subscription::passOverUnwanted);
        freeConfirmed();
        return ring.size() == 0;
    }

    /** Any freeing ends the wait, so that the caller finds out afresh whether the ring is full, and says so. */
    private synchronized void awaitFreeing() throws InterruptedException {
        while (full) {
            wait();
        }
    }

    private Optional<Cursor> slowest() {
        return subscriptions.values().stream()
                .filter(Subscription::isSubscribed)
                .map(Subscription::acked)
                .min(Comparator.naturalOrder());
    }

    /** With nobody subscribed, all changes are kept for whoever comes first. */
    private int leadingProgressEntries() {
        int count = 0;
        while (count < ring.size() && ring.get(count).kind() == Entry.Kind.PROGRESS) {
            count++;
        }
        return count;
    }
}

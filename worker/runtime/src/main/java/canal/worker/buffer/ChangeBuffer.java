package canal.worker.buffer;

import static java.util.Objects.requireNonNull;

import canal.worker.binlog.Cursor;
import canal.worker.bytes.ArrayPool;
import canal.worker.change.ChangeKind;
import canal.worker.filter.TableFilter;
import canal.worker.problem.Problem;
import canal.worker.schema.SchemaCatalog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds encoded changes for one term, until every consumer has confirmed them. The pipeline adds entries, and sinks
 * take and acknowledge them through a {@link Subscription}. Thread-safe.
 */
public final class ChangeBuffer {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeBuffer.class);

    /** A batch id is the term's epoch and then a counter of this many bits, so no two terms share one. */
    private static final int BATCH_BITS = 40;

    private static final long FOREVER = 0;
    private static final String SOLE_CONSUMER = "";

    private final String id;
    private final long epoch;
    private final ChangeRing ring;
    private final BooleanSupplier leading;
    private final Map<String, Subscription> subscriptions = new TreeMap<>();
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

    private final List<Consumer<GroupCursor>> confirmationListeners = new ArrayList<>();
    private final List<SourceCounters> sourceCounters;
    private final WaitTimer fullTimer = new WaitTimer();
    private final ArrayPool chunks = new ArrayPool(Chunk.BYTES);
    private final StoreRequests storeRequests = new StoreRequests();
    private final Redelivery redelivery = new Redelivery();
    final ChangeCounter taken = new ChangeCounter();
    private volatile @Nullable Lender lender;
    private volatile @Nullable BiFunction<Integer, Cursor, SchemaCatalog> catalogs;
    private long lastBatchId;
    private long lastStep;
    private boolean full;

    /** How many of the pipeline's threads wait for room, and since when they have waited with nothing freed. */
    private int waiters;

    private long waitingSinceNanos;
    private @Nullable GroupCursor bookmarked;
    private KeyPlacement placement;
    private volatile WaitingLetters letters;

    /**
     * Set while a snapshot must restart for a new client: the buffer's tail, with that snapshot's progress reset.
     * Cleared when the pipeline has restarted from there.
     */
    private @Nullable GroupCursor snapshotRestart;

    /**
     * Starts with an empty buffer.
     *
     * @param leading asked before every batch
     */
    public ChangeBuffer(ConsumerProgress stored, long capacityBytes, long epoch, BooleanSupplier leading) {
        this.id = stored.id();
        this.epoch = epoch;
        this.bookmarked = stored.bookmarked();
        this.placement = stored.placement();
        this.letters = stored.letters();
        this.ring = new ChangeRing(capacityBytes, stored.start());
        this.leading = leading;
        this.sourceCounters =
                stored.start().sources().stream().map(_ -> new SourceCounters()).toList();
        this.lastBatchId = epoch << BATCH_BITS;
        this.lastStep = lastBatchId;
        for (ConsumerProgress.Subscriber subscriber : stored.subscribers()) {
            subscriptions.put(subscriber.id(), new Subscription(this, ring, subscriber));
        }
    }

    /** A new buffer for the same term, which continues this one's batch ids and steps. */
    public synchronized ChangeBuffer successor(ConsumerProgress progress, BooleanSupplier serving) {
        var next = new ChangeBuffer(progress, ring.capacity(), epoch, serving);
        next.lastBatchId = lastBatchId;
        next.lastStep = lastStep;
        next.redelivery.continueFrom(redelivery);
        return next;
    }

    /**
     * Registers a client id, or changes its filter. A new id starts at the oldest change that is still held, and a
     * known one where it stopped. If it would get only the rest of a snapshot, the snapshot begins again for everybody.
     *
     * @param filter Canal's list of patterns, which narrows the destination's tables; empty for all of them
     * @return completes, on another thread, once the subscription is in the stored checkpoint; never, if the term ends
     * @throws Problem if the filter is not valid, there are too many clients, or its cursor cannot be read from
     */
    public CompletableFuture<Void> subscribe(String clientId, String filter) {
        TableFilter parsed = TableFilter.ofClient(filter);
        synchronized (this) {
            SubscriberRules.requireRoomFor(clientId, filter, progress().subscribers());
            boolean isNew = !subscriptions.containsKey(clientId);
            Subscription subscription = subscriptions.computeIfAbsent(clientId, this::newSubscription);
            SubscriberRules.requireInThisLog(clientId, subscription.confirmed(), ring.tail());
            if (isNew || subscription.mayGainTablesBy(filter)) {
                restartSnapshotsFor(clientId, subscription, isNew);
            }
            if (!subscription.subscribe(filter, parsed) && storeRequests.isEmpty()) {
                return CompletableFuture.completedFuture(null);
            }
            return storeRequests.add();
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

    /** The term's epoch, which is higher than that of every earlier term under the same {@link ConsumerProgress#id}. */
    public long epoch() {
        return epoch;
    }

    /** The bookmark that a sink commits together with the changes up to that cursor. */
    public Bookmark bookmark(GroupCursor groupCursor) {
        return new Bookmark(id, groupCursor);
    }

    /** See {@link ConsumerProgress#id}. A bookmark or an epoch that was written under another id means nothing here. */
    public String id() {
        return id;
    }

    /** Whether the target has held a later bookmark than this, and so has lost changes that it had confirmed. */
    public synchronized boolean isOutdated(Bookmark bookmark) {
        return bookmark.id().equals(id) && bookmarked != null && bookmarked.isAheadOf(bookmark.groupCursor());
    }

    /** Whether a target has ever held a bookmark under this id. */
    public synchronized boolean hasBookmarked() {
        return bookmarked != null;
    }

    public Redelivery redelivery() {
        return redelivery;
    }

    public synchronized KeyPlacement placement() {
        return placement;
    }

    /**
     * Records where keys go. The result completes, on another thread, once that is in the stored checkpoint. It never
     * completes if the term ends first.
     */
    public synchronized CompletableFuture<Void> changeKeyPlacement(KeyPlacement changed) {
        placement = changed;
        return storeRequests.add();
    }

    public WaitingLetters letters() {
        return letters;
    }

    /** The result completes as that of {@link #changeKeyPlacement} does. */
    public synchronized CompletableFuture<Void> changeLetters(UnaryOperator<WaitingLetters> change) {
        letters = change.apply(letters);
        return storeRequests.add();
    }

    /** Says where a sink finds the tables that a source, by its index, had at a cursor. */
    public void useCatalogs(BiFunction<Integer, Cursor, SchemaCatalog> atCursor) {
        catalogs = atCursor;
    }

    public SchemaCatalog catalogAt(int source, Cursor cursor) {
        return requireNonNull(catalogs).apply(source, cursor);
    }

    public StoreRequests storeRequests() {
        return storeRequests;
    }

    /**
     * The listener runs on the pipeline's thread whenever entries were added or the buffer fills. It must not block.
     */
    public void onEntries(Runnable listener) {
        listeners.add(listener);
    }

    /** The listener is told of {@link #confirmed} whenever the buffer has let go of entries. It must not block. */
    public synchronized void onConfirmed(Consumer<GroupCursor> listener) {
        confirmationListeners.add(listener);
    }

    /** The cursor up to which this worker has read and every consumer has confirmed. */
    public synchronized GroupCursor confirmed() {
        Subscription sole = subscriptions.get(SOLE_CONSUMER);
        return sole == null ? tail() : tail().earliest(sole.confirmed());
    }

    /**
     * Waits until a sole consumer has read its bookmark, and returns its cursor. With clients, returns {@link
     * #confirmed} at once.
     */
    public synchronized GroupCursor awaitResumption() throws InterruptedException {
        Subscription sole = subscriptions.get(SOLE_CONSUMER);
        while (sole != null && !sole.hasAsked()) {
            wait();
        }
        return sole == null ? confirmed() : sole.confirmed();
    }

    /**
     * The next {@link Cursor#step} for snapshot rows. Like a batch id, it is greater than all that any term has used.
     */
    public synchronized long nextStep() {
        return ++lastStep;
    }

    public synchronized boolean hasSoleConsumer() {
        return subscriptions.containsKey(SOLE_CONSUMER);
    }

    /** Whether no consumer has any of that source's changes left to take or to confirm. */
    public synchronized boolean isDrained(int source) {
        Cursor head = ring.head().cursor(source);
        return subscribed().noneMatch(consumer -> head.isAfter(consumer.acked().cursor(source)));
    }

    public synchronized CursorRange cursorRange() {
        ConsumerProgress progress = progress();
        GroupCursor confirmed = subscribed()
                .map(Subscription::confirmed)
                .reduce(GroupCursor::earliest)
                .orElse(progress.start());
        GroupCursor furthest =
                subscriptions.values().stream().map(Subscription::furthest).reduce(ring.head(), GroupCursor::latest);
        return new CursorRange(progress, confirmed, furthest);
    }

    /** Whether batches may be handed out. Once false, it stays so. */
    public boolean isServing() {
        return leading.getAsBoolean();
    }

    public ArrayPool chunks() {
        return chunks;
    }

    /** Sees entries on the pipeline's thread before they are put, and may lend them to other buffers. */
    public interface Lender {
        void lend(List<EncodedChange> entries) throws InterruptedException;
    }

    public void beforePut(Lender newLender) {
        lender = newLender;
    }

    /** Adds the first of another buffer's entries, as far as they fit, and returns how many. */
    int addBorrowed(List<EncodedChange> entries) {
        Chunk.changeHolds(entries, 1);
        int added = addWhatFits(entries, 0);
        Chunk.changeHolds(entries.subList(added, entries.size()), -1);
        listeners.forEach(Runnable::run);
        return added;
    }

    /** Adds entries, each source's in log order, waiting for as long as the buffer is full. */
    public void put(List<EncodedChange> entries) throws InterruptedException {
        Lender present = lender;
        if (present != null && !entries.isEmpty()) {
            present.lend(entries);
        }
        for (int added = 0; added < entries.size(); ) {
            added = addWhatFits(entries, added);
            listeners.forEach(Runnable::run);
            if (added < entries.size()) {
                awaitFreeing();
            }
        }
    }

    /**
     * Waits until all that the buffer holds is confirmed. Meanwhile it counts as full, so no consumer waits for more.
     */
    public void awaitEmpty() throws InterruptedException {
        while (!isEmptyOrElseFull()) {
            listeners.forEach(Runnable::run);
            awaitFreeing();
        }
        chunks.clear();
    }

    /** Waits for as long as the buffer holds an entry that is larger than its capacity. */
    public synchronized void awaitOversizedConfirmed() throws InterruptedException {
        while (ring.isOverfull()) {
            awaitSignal(FOREVER);
        }
    }

    /** Whether a consumer has come back for changes that the buffer has let go of. */
    public synchronized boolean needsRereading() {
        return isRestartingSnapshot() || subscribed().anyMatch(Subscription::isBehindTheBuffer);
    }

    /** Where the pipeline must continue. Call it only while none is running, since it may empty the buffer. */
    public synchronized GroupCursor resumePoint() {
        if (needsRereading()) {
            ring.restartAt(subscribed().map(Subscription::acked).reduce(tail(), GroupCursor::earliest));
            snapshotRestart = null;
        }
        return ring.head();
    }

    public synchronized GroupCursor putPosition() {
        return ring.head();
    }

    /**
     * How far one consumer has come.
     *
     * @param id empty for a sole consumer
     * @param oldestUnconfirmedSeconds empty if it has confirmed all that the buffer holds
     */
    public record ConsumerStatus(String id, String filter, GroupCursor acked, OptionalLong oldestUnconfirmedSeconds) {}

    public synchronized List<ConsumerStatus> consumerStatuses() {
        var consumerStatuses = new ArrayList<ConsumerStatus>();
        for (Subscription subscription : subscriptions.values()) {
            if (subscription.isSubscribed()) {
                ConsumerProgress.Subscriber stored = subscription.stored();
                consumerStatuses.add(new ConsumerStatus(
                        stored.id(), stored.filter(), stored.acked(), subscription.oldestUnconfirmedSeconds()));
            }
        }
        return consumerStatuses;
    }

    public SourceCounters countersOf(int source) {
        return sourceCounters.get(source);
    }

    public synchronized BufferStatistics statistics() {
        return new BufferStatistics(
                ring.added.count(),
                taken.count(),
                ring.freed.count(),
                ring.weight(),
                ring.capacity(),
                fullTimer.millis(),
                sourceCounters.stream().map(SourceCounters::intake).toList());
    }

    public synchronized boolean isFull() {
        return full;
    }

    /** Whether its consumers are about to have nothing left to do. */
    public synchronized boolean isNearlyEmpty() {
        return ring.weight() < ring.capacity() / 8;
    }

    /** Whether the pipeline has waited that long for room, and no consumer has freed any meanwhile. */
    public synchronized boolean isStalledFor(Duration time) {
        return full && waiters > 0 && System.nanoTime() - waitingSinceNanos >= time.toNanos();
    }

    void onBookmarked(GroupCursor groupCursor) {
        bookmarked = groupCursor;
    }

    boolean isRestartingSnapshot() {
        return snapshotRestart != null;
    }

    long nextBatchId() {
        return ++lastBatchId;
    }

    Subscription.Receipt receiptForUnknown(long batchId) {
        return batchId > lastBatchId ? Subscription.Receipt.OUT_OF_ORDER : Subscription.Receipt.STALE;
    }

    void freeConfirmed() {
        long needed = subscribed().mapToLong(Subscription::firstNeeded).min().orElseGet(this::firstChange);
        if (needed > ring.first() && !isRestartingSnapshot()) {
            ring.freeBefore(needed);
            full = false;
            waitingSinceNanos = System.nanoTime();
            notifyAll();
            confirmationListeners.forEach(listener -> listener.accept(confirmed()));
        }
    }

    /** What to store. */
    public synchronized ConsumerProgress progress() {
        List<ConsumerProgress.Subscriber> clients = subscriptions.values().stream()
                .map(Subscription::stored)
                .filter(subscriber -> !subscriber.id().equals(SOLE_CONSUMER))
                .toList();
        return new ConsumerProgress(id, confirmed(), clients, bookmarked, placement, letters);
    }

    private Subscription newSubscription(String clientId) {
        return new Subscription(this, ring, new ConsumerProgress.Subscriber(clientId, "", false, tail(), List.of()));
    }

    private GroupCursor tail() {
        return snapshotRestart != null ? snapshotRestart : ring.tail();
    }

    /**
     * Restarts a snapshot of which the client would get only the rest. The buffered entries continue that snapshot, so
     * the binlog is read again from the buffer's tail.
     */
    private void restartSnapshotsFor(String clientId, Subscription subscription, boolean isNew) {
        Set<String> requests = subscription.acked().snapshotsInProgress();
        if (!requests.isEmpty()) {
            LOG.warn(
                    "Client {} has subscribed in the middle of the copy for {}, which begins again for all clients",
                    clientId,
                    String.join(", ", requests));
            snapshotRestart = tail().beforeSnapshots(requests);
            subscriptions.values().stream()
                    .filter(other -> other.isSubscribed() || other.equals(subscription))
                    .forEach(other -> other.resetSnapshots(requests));
        } else if (isNew && tail().hasSnapshotRows()) {
            LOG.warn(
                    "Client {} has subscribed after existing rows were copied, and gets none of them. Ask for a backfill if it needs them",
                    clientId);
        }
    }

    private synchronized int addWhatFits(List<EncodedChange> entries, int from) {
        int next = from;
        while (next < entries.size() && ring.offer(entries.get(next))) {
            next++;
        }
        full = next < entries.size() || ring.isOverfull();
        subscriptions.values().forEach(Subscription::passOverUnwanted);
        freeConfirmed();
        return next;
    }

    private synchronized boolean isEmptyOrElseFull() {
        full = !ring.isEmpty();
        subscriptions.values().forEach(Subscription::passOverUnwanted);
        freeConfirmed();
        return ring.isEmpty();
    }

    /**
     * Waits while the buffer is full. Freeing any entry ends the wait, and the caller must then check for room again.
     */
    public synchronized void awaitFreeing() throws InterruptedException {
        while (full) {
            awaitSignal(FOREVER);
        }
    }

    /** The same, for at most that long. */
    public synchronized void awaitFreeing(Duration longest) throws InterruptedException {
        if (full) {
            awaitSignal(Math.max(1, longest.toMillis()));
        }
    }

    @SuppressWarnings("WaitNotInLoop") // Its callers loop.
    private synchronized void awaitSignal(long millis) throws InterruptedException {
        if (waiters++ == 0) {
            waitingSinceNanos = System.nanoTime();
        }
        fullTimer.begin();
        try {
            wait(millis);
        } finally {
            waiters--;
            fullTimer.end();
        }
    }

    private Stream<Subscription> subscribed() {
        return subscriptions.values().stream().filter(Subscription::isSubscribed);
    }

    /** With nobody subscribed, all changes are kept for whoever comes first. */
    private long firstChange() {
        long sequence = ring.first();
        while (sequence < ring.end() && ring.get(sequence).kind() == ChangeKind.PROGRESS) {
            sequence++;
        }
        return sequence;
    }
}

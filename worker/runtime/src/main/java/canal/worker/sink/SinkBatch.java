package canal.worker.sink;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.buffer.Batch;
import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.EncodedChange;
import canal.worker.buffer.GroupCursor;
import canal.worker.buffer.Subscription;
import canal.worker.change.ChangeKind;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Changes in stream order, each as the sink's encoder wrote it. Never empty. Its bytes must not be modified. */
public final class SinkBatch {
    private final Batch batch;
    private final boolean rowByRow;
    private final ChangeBuffer changeBuffer;
    private final Subscription subscription;

    /** The cursor after that many changes. Sinks ask for bookmarks in order, so each change is passed only once. */
    private GroupCursor cursor;

    private int passed;

    SinkBatch(Batch batch, boolean rowByRow, ChangeBuffer changeBuffer, Subscription subscription) {
        this.batch = batch;
        this.rowByRow = rowByRow;
        this.changeBuffer = changeBuffer;
        this.subscription = subscription;
        this.cursor = batch.start();
    }

    /** Positive, and never used again by this destination. */
    public long id() {
        return batch.id();
    }

    /** The number of changes. */
    public int size() {
        return batch.entries().size();
    }

    /** The bytes of all changes together. */
    public long length() {
        return batch.length();
    }

    /** Views of all changes' bytes, with neighbours joined. */
    public List<ByteBuffer> buffers() {
        return batch.buffers();
    }

    public ByteBuffer bytes(int index) {
        EncodedChange change = batch.entries().get(index);
        return ByteBuffer.wrap(change.array(), change.offset(), change.length());
    }

    public ChangeKind kind(int index) {
        return batch.entries().get(index).kind();
    }

    /** The name that the spec gives to the change's source. */
    public String source(int index) {
        return batch.start().sources().get(change(index).source());
    }

    /** For rows, where their transaction begins in the binlog. */
    public BinlogPosition position(int index) {
        return batch.entries().get(index).after().position();
    }

    /**
     * Whether the target has refused one of these changes. Apply each row by itself and commit each source transaction,
     * so that the stream gets right up to that change and the problem can name it.
     */
    public boolean isRowByRow() {
        return rowByRow;
    }

    /** The bookmark to commit with all changes before this one. */
    public SinkBookmark bookmarkBefore(int index) {
        if (index < passed) {
            cursor = batch.start();
            passed = 0;
        }
        while (passed < index) {
            cursor = cursor.past(batch.entries().get(passed++));
        }
        return new SinkBookmark(changeBuffer.bookmark(cursor));
    }

    /** The bookmark to commit with this change and all before it. */
    public SinkBookmark bookmarkAfter(int index) {
        return bookmarkBefore(index + 1);
    }

    /** The bookmark to commit with the whole batch. */
    public SinkBookmark end() {
        return new SinkBookmark(changeBuffer.bookmark(batch.end()));
    }

    /** The tables that a change is about. Rows have one. */
    public List<TableName> tables(int index) {
        return change(index).tables();
    }

    /** Where the change's source is before it. */
    public BinlogPosition positionBefore(int index) {
        return cursorBefore(index).cursor(change(index).source()).position();
    }

    /** The tables that a source has before this change. */
    public SchemaCatalog catalogBefore(int index, String source) {
        int number = batch.start().sources().indexOf(source);
        return changeBuffer.catalogAt(number, cursorBefore(index).cursor(number));
    }

    /** The changes from this one on, one for each of these bytes, as a batch of their own. */
    public SinkBatch part(int from, List<ByteBuffer> bytes) {
        int to = from + bytes.size();
        GroupCursor start = cursorBefore(from);
        return derived(
                IntStream.range(from, to)
                        .mapToObj(i -> withBytes(change(i), change(i).after(), bytes.get(i - from)))
                        .toList(),
                start,
                to == size() ? batch.end() : cursorBefore(to));
    }

    /** Only these changes, in order, each with other bytes. The bookmarks of the result still pass those between them. */
    public SinkBatch select(List<Integer> indexes, List<ByteBuffer> bytes) {
        var entries = new ArrayList<EncodedChange>(indexes.size());
        for (int i = 0; i < indexes.size(); i++) {
            EncodedChange change = change(indexes.get(i));
            entries.add(withBytes(change, change.after(), bytes.get(i)));
        }
        GroupCursor start = cursorBefore(indexes.getFirst());
        int to = indexes.getLast() + 1;
        return derived(entries, start, to == size() ? batch.end() : cursorBefore(to));
    }

    /** The name of the snapshot or backfill that is running at this change, or empty. */
    public String snapshot(int index) {
        return change(index).after().snapshot().task().totals().request();
    }

    /** A batch of one change with these bytes, which comes right before this one and does not move the bookmark. */
    public SinkBatch before(int index, ByteBuffer bytes) {
        GroupCursor at = cursorBefore(index);
        return derived(List.of(withBytes(change(index), at.cursor(change(index).source()), bytes)), at, at);
    }

    private GroupCursor cursorBefore(int index) {
        return bookmarkBefore(index).unwrap().groupCursor();
    }

    private SinkBatch derived(List<EncodedChange> entries, GroupCursor start, GroupCursor end) {
        long length = entries.stream().mapToLong(EncodedChange::length).sum();
        return new SinkBatch(
                new Batch(batch.id(), entries, length, start, end, List.of()), rowByRow, changeBuffer, subscription);
    }

    private static EncodedChange withBytes(EncodedChange change, Cursor after, ByteBuffer bytes) {
        return new EncodedChange(
                change.source(),
                change.kind(),
                change.tables(),
                after,
                change.epochSeconds(),
                change.rows(),
                bytes.array(),
                bytes.arrayOffset() + bytes.position(),
                bytes.remaining());
    }

    EncodedChange change(int index) {
        return batch.entries().get(index);
    }

    /** What calls {@link #onCommitted} later, without keeping this batch in memory until then. */
    public Runnable reporting(SinkBookmark bookmark) {
        Subscription consumer = subscription;
        return () -> consumer.onCommitted(bookmark.unwrap());
    }

    /** A {@link RowWriter} calls this after each commit. */
    public void onCommitted(SinkBookmark bookmark) {
        subscription.onCommitted(bookmark.unwrap());
    }
}

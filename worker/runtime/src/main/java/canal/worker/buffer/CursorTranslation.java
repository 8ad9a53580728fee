package canal.worker.buffer;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.SnapshotProgress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adds entries that were made for another buffer, and shares their bytes. Each sink numbers its logs itself and has
 * snapshots of its own, so an entry may need another cursor. For one source, and one thread at a time.
 */
public final class CursorTranslation {
    private final ChangeBuffer buffer;
    private final int timeline;
    private final SnapshotProgress snapshot;

    // The last of the other's that were seen. They seldom change, and comparing them would cost more than all else.
    private @Nullable SnapshotProgress theirSnapshot;
    private boolean isSameSnapshot;
    private @Nullable LogFile theirFile;
    private LogFile ourFile;

    /** Nothing else may add to the buffer while this is used. */
    public CursorTranslation(ChangeBuffer buffer) {
        Cursor head = buffer.putPosition().cursor(0);
        this.buffer = buffer;
        this.ourFile = head.position().file();
        this.timeline = ourFile.timeline().number();
        this.snapshot = head.snapshot();
    }

    /** The other sink's cursor, under the log number that this one has. */
    public static Cursor inLogOf(Cursor ours, Cursor theirs) {
        BinlogPosition position = theirs.position();
        LogFile file =
                position.file().renumbered(ours.position().file().timeline().number());
        return new Cursor(position.movedTo(file, position.offset()), theirs.skip(), theirs.step(), ours.snapshot());
    }

    /** Adds those that come after the buffer's newest entry, without waiting. Returns false if some found no room. */
    public boolean addWhatFits(List<EncodedChange> entries) {
        Cursor newest = buffer.putPosition().cursor(0);
        var lacking = new ArrayList<EncodedChange>(entries.size());
        for (EncodedChange entry : entries) {
            EncodedChange own = translate(entry);
            if (own.after().isAfter(newest)) {
                newest = own.after();
                lacking.add(own);
            }
        }
        return buffer.addBorrowed(lacking) == lacking.size();
    }

    @SuppressWarnings("ReferenceEquality")
    private EncodedChange translate(EncodedChange entry) {
        Cursor after = entry.after();
        BinlogPosition position = after.position();
        if (after.snapshot() != theirSnapshot) {
            theirSnapshot = after.snapshot();
            isSameSnapshot = snapshot.equals(theirSnapshot);
        }
        if (position.file() != theirFile) {
            theirFile = position.file();
            ourFile = theirFile.timeline().number() == timeline ? theirFile : theirFile.renumbered(timeline);
        }
        boolean isHeartbeat = after.skip() == 0 && after.step() != 0;
        if (ourFile == theirFile && isSameSnapshot && !isHeartbeat) {
            return entry;
        }
        return entry.at(new Cursor(
                ourFile == theirFile ? position : position.movedTo(ourFile, position.offset()),
                after.skip(),
                isHeartbeat ? buffer.nextStep() : after.step(),
                snapshot,
                after.partial()));
    }
}

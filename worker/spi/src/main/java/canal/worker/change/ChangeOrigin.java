package canal.worker.change;

import canal.worker.binlog.Gtid;
import org.jspecify.annotations.Nullable;

/**
 * Where and when a change was logged.
 *
 * @param offset of the event's first byte
 * @param gtid null unless the source is read by GTID
 * @param commitMicros when its transaction committed on the server that is read, in microseconds since 1970. It is 0
 *     for a snapshot, and where the binlog does not say: on MySQL 5.7 and on MariaDB
 * @param ownGtid its transaction's, if that has one
 * @param threadId of the connection that began its transaction, or 0 if that is not logged
 * @param mark null unless the format has asked for it
 */
public record ChangeOrigin(
        String file,
        long offset,
        long length,
        long serverId,
        long epochSeconds,
        @Nullable GtidFields gtid,
        long commitMicros,
        @Nullable Gtid ownGtid,
        long threadId,
        @Nullable StreamMark mark) {
    /** With no commit time. */
    public ChangeOrigin(
            String file, long offset, long length, long serverId, long epochSeconds, @Nullable GtidFields gtid) {
        this(file, offset, length, serverId, epochSeconds, gtid, 0, null, 0, null);
    }

    public ChangeOrigin with(StreamMark other) {
        return new ChangeOrigin(
                file, offset, length, serverId, epochSeconds, gtid, commitMicros, ownGtid, threadId, other);
    }
}

package canal.worker.binlog;

/**
 * A position in a binlog, between two transactions.
 *
 * @param gtids of everything before it
 * @param epochSeconds when the event before it was written
 * @param lastServerId where the last transaction before it was first committed; 0 if none is known
 * @param lastCommitSeconds when that was. Both are the same in a replica's log.
 * @param galeraMark a number that all nodes of a Galera cluster log for that transaction; 0 for other servers, or if
 *     none is known. Its GTID is not enough, because a write that stays on one node takes the GTID of the cluster's
 *     next
 */
public record BinlogPosition(
        LogFile file,
        long offset,
        GtidSet gtids,
        long epochSeconds,
        long lastServerId,
        long lastCommitSeconds,
        long galeraMark) {
    public BinlogPosition(LogFile file, long offset, GtidSet gtids, long epochSeconds) {
        this(file, offset, gtids, epochSeconds, 0, 0, 0);
    }

    public BinlogPosition movedTo(LogFile otherFile, long otherOffset) {
        return new BinlogPosition(
                otherFile, otherOffset, gtids, epochSeconds, lastServerId, lastCommitSeconds, galeraMark);
    }

    public BinlogPosition withGaleraMark(long mark) {
        return new BinlogPosition(file, offset, gtids, epochSeconds, lastServerId, lastCommitSeconds, mark);
    }

    public PositionOrder order() {
        return new PositionOrder(file.timeline().number(), file.number(), offset);
    }

    /** As comparing each one's {@link #order}, with nothing allocated. */
    public int compareOrder(BinlogPosition other) {
        int byTimeline =
                Integer.compare(file.timeline().number(), other.file.timeline().number());
        if (byTimeline != 0) {
            return byTimeline;
        }
        int byFile = Long.compare(file.number(), other.file.number());
        return byFile != 0 ? byFile : Long.compare(offset, other.offset);
    }

    @Override
    public String toString() {
        return file.name() + ":" + offset;
    }
}

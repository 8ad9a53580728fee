package canal.worker.binlog;

/**
 * A place in the log that lies between transactions.
 *
 * @param gtids of everything before it
 * @param epochSeconds when the event before it was written
 * @param lastServerId where the last transaction before it was first committed; 0 if none is known
 * @param lastCommitSeconds when that was. Both are the same in a replica's log.
 */
public record Position(
        LogFile file, long offset, GtidSet gtids, long epochSeconds, long lastServerId, long lastCommitSeconds) {
    public Position(LogFile file, long offset, GtidSet gtids, long epochSeconds) {
        this(file, offset, gtids, epochSeconds, 0, 0);
    }

    public Position movedTo(LogFile otherFile, long otherOffset) {
        return new Position(otherFile, otherOffset, gtids, epochSeconds, lastServerId, lastCommitSeconds);
    }

    public LogOrder order() {
        return new LogOrder(file.timeline().number(), file.number(), offset);
    }

    @Override
    public String toString() {
        return file.name() + ":" + offset;
    }
}

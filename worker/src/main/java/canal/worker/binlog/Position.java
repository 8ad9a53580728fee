package canal.worker.binlog;

/**
 * A place in the log that lies between transactions.
 *
 * @param gtids of everything before it
 * @param epochSeconds when the event before it was written
 */
public record Position(LogFile file, long offset, GtidSet gtids, long epochSeconds) {
    public LogOrder order() {
        return new LogOrder(file.timeline().number(), file.number(), offset);
    }

    @Override
    public String toString() {
        return file.name() + ":" + offset;
    }
}

package canal.worker.binlog;

import org.jspecify.annotations.Nullable;

/**
 * The event that opens a transaction.
 *
 * @param gtid null where the server has GTIDs switched off
 * @param replacesBegin whether statements follow up to a commit with no BEGIN before them, as on MariaDB
 */
public record GtidEvent(@Nullable Gtid gtid, long lastCommitted, long sequenceNumber, boolean replacesBegin) {}

package canal.worker.checkpoint;

import canal.worker.binlog.Cursor;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.Position;
import canal.worker.binlog.Timeline;

/** A cursor as checkpoints and bookmarks hold it. What a release has written, every later one must read. */
record StoredCursor(
        int timeline,
        boolean mariaDb,
        String server,
        String file,
        long fileCreated,
        long offset,
        long skip,
        String gtidSet,
        long time,
        long lastServerId,
        long lastCommitTime) {

    static StoredCursor of(Cursor cursor) {
        Position at = cursor.position();
        Timeline timeline = at.file().timeline();
        return new StoredCursor(
                timeline.number(),
                timeline.mariaDb(),
                timeline.server(),
                at.file().name(),
                at.file().createdSeconds(),
                at.offset(),
                cursor.skip(),
                at.gtids().toString(),
                at.epochSeconds(),
                at.lastServerId(),
                at.lastCommitSeconds());
    }

    Cursor cursor() {
        var logFile = new LogFile(new Timeline(timeline, mariaDb, server), file, fileCreated);
        return new Cursor(
                new Position(logFile, offset, GtidSet.parse(gtidSet, mariaDb), time, lastServerId, lastCommitTime),
                skip);
    }
}

package canal.worker.checkpoint;

import canal.worker.binlog.CopyProgress;
import canal.worker.binlog.Cursor;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.Position;
import canal.worker.binlog.Timeline;
import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * A cursor as checkpoints and bookmarks hold it. What a release has written, every later one must read. It is no record
 * because its last field may be absent.
 */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
@JsonInclude(JsonInclude.Include.NON_NULL)
final class StoredCursor {
    private record Snapshot(long step, CopyProgress copy) {}

    private final int timeline;
    private final boolean mariaDb;
    private final String server;
    private final String file;
    private final long fileCreated;
    private final long offset;
    private final long skip;
    private final String gtidSet;
    private final long time;
    private final long lastServerId;
    private final long lastCommitTime;
    private @Nullable Snapshot snapshot;

    @JsonCreator
    private StoredCursor(
            @JsonProperty("timeline") int timeline,
            @JsonProperty("mariaDb") boolean mariaDb,
            @JsonProperty("server") String server,
            @JsonProperty("file") String file,
            @JsonProperty("fileCreated") long fileCreated,
            @JsonProperty("offset") long offset,
            @JsonProperty("skip") long skip,
            @JsonProperty("gtidSet") String gtidSet,
            @JsonProperty("time") long time,
            @JsonProperty("lastServerId") long lastServerId,
            @JsonProperty("lastCommitTime") long lastCommitTime) {
        this.timeline = timeline;
        this.mariaDb = mariaDb;
        this.server = server;
        this.file = file;
        this.fileCreated = fileCreated;
        this.offset = offset;
        this.skip = skip;
        this.gtidSet = gtidSet;
        this.time = time;
        this.lastServerId = lastServerId;
        this.lastCommitTime = lastCommitTime;
    }

    static StoredCursor of(Cursor cursor) {
        Position at = cursor.position();
        Timeline timeline = at.file().timeline();
        var stored = new StoredCursor(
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
        if (cursor.step() != 0 || !cursor.copy().equals(CopyProgress.NONE)) {
            stored.snapshot = new Snapshot(cursor.step(), cursor.copy());
        }
        return stored;
    }

    boolean mariaDb() {
        return mariaDb;
    }

    Cursor cursor() {
        var logFile = new LogFile(new Timeline(timeline, mariaDb, server), file, fileCreated);
        GtidSet gtids = GtidSet.parse(gtidSet, mariaDb);
        var position = new Position(logFile, offset, gtids, time, lastServerId, lastCommitTime);
        return snapshot == null
                ? new Cursor(position, skip)
                : new Cursor(position, skip, snapshot.step(), snapshot.copy());
    }
}

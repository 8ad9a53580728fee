package canal.worker.checkpoint;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.binlog.Gtid;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.PartialTransaction;
import canal.worker.binlog.SnapshotProgress;
import canal.worker.binlog.Timeline;
import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A cursor as checkpoints and bookmarks hold it. What a release has written, every later one must read. It is no record
 * because its last fields may be absent.
 */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
@JsonInclude(JsonInclude.Include.NON_NULL)
final class StoredCursor {
    private record StoredSnapshot(long step, SnapshotProgress copy) {}

    /** @param gtidOrigin empty if the transaction has no GTID */
    private record Partial(String gtidOrigin, long gtidNumber, long serverId, long time, long digest) {
        static Partial of(PartialTransaction partial) {
            Gtid gtid = Objects.requireNonNullElse(partial.gtid(), new Gtid("", 0));
            return new Partial(
                    gtid.origin(), gtid.number(), partial.serverId(), partial.epochSeconds(), partial.digest());
        }

        PartialTransaction transaction() {
            return new PartialTransaction(
                    gtidOrigin.isEmpty() ? null : new Gtid(gtidOrigin, gtidNumber), serverId, time, digest);
        }
    }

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
    private @Nullable StoredSnapshot snapshot;
    /** Absent while it is the number that ends the file's name. */
    private @Nullable Long fileNumber;

    private @Nullable String galeraGtids;
    private @Nullable Long galeraMark;
    private @Nullable Partial partial;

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
        BinlogPosition at = cursor.position();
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
        if (cursor.step() != 0 || !cursor.snapshot().equals(SnapshotProgress.NONE)) {
            stored.snapshot = new StoredSnapshot(cursor.step(), cursor.snapshot());
        }
        stored.fileNumber =
                at.file().number() == at.file().suffix() ? null : at.file().number();
        stored.galeraGtids =
                at.file().galeraGtids().isEmpty() ? null : at.file().galeraGtids();
        stored.galeraMark = at.galeraMark() == 0 ? null : at.galeraMark();
        stored.partial = cursor.partial() == null ? null : Partial.of(cursor.partial());
        return stored;
    }

    boolean mariaDb() {
        return mariaDb;
    }

    Cursor cursor() {
        var named = new LogFile(new Timeline(timeline, mariaDb, server), file, fileCreated);
        var logFile = new LogFile(
                named.timeline(),
                file,
                Objects.requireNonNullElse(fileNumber, named.number()),
                fileCreated,
                Objects.requireNonNullElse(galeraGtids, ""));
        GtidSet gtids = GtidSet.parse(gtidSet, mariaDb);
        var position = new BinlogPosition(
                logFile, offset, gtids, time, lastServerId, lastCommitTime, Objects.requireNonNullElse(galeraMark, 0L));
        StoredSnapshot progress = Objects.requireNonNullElse(snapshot, new StoredSnapshot(0, SnapshotProgress.NONE));
        return new Cursor(
                position, skip, progress.step(), progress.copy(), partial == null ? null : partial.transaction());
    }
}

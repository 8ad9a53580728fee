package canal.worker.verify.compare;

import java.time.Duration;

/**
 * @param stream the id of the sink's stream, or empty if that is not known
 * @param sinksOnTarget how many of the destination's sinks keep their bookmarks in the same table
 * @param copiesFirst whether the stream begins with a snapshot of all tables
 * @param keepsDeleted whether the target is to keep the rows that the source removes
 * @param patience how long a bookmark may stand still before changes that it lacks are given up
 * @param memoryBytes for the rows that are held at one time
 */
public record CompareSettings(
        String destination,
        String stream,
        int sinksOnTarget,
        boolean copiesFirst,
        boolean keepsDeleted,
        boolean repair,
        Duration patience,
        long memoryBytes) {}

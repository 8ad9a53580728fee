package canal.worker.engine;

import canal.worker.course.Plan;

/** What the engine needs to know of a destination. */
public record Destination(Plan plan, boolean byCommitTime, long bufferBytes, int encoderThreads) {}

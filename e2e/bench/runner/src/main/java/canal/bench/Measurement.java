package canal.bench;

/**
 * One reader's run through one backlog.
 *
 * @param rowsPerSecondOnceFlowing timed from the first delivery, which leaves out the reading of the schema
 */
record Measurement(
        double rowsPerSecond,
        double cpuMicrosPerRow,
        double peakRssMib,
        double secondsToFirstChange,
        double rowsPerSecondOnceFlowing) {}

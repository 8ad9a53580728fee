package canal.bench;

/** One reader's run through one backlog. */
record Measurement(double rowsPerSecond, double cpuMicrosPerRow, double peakRssMib, double secondsToFirstChange) {}

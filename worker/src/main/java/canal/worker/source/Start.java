package canal.worker.source;

import java.time.Instant;

/** Where a destination with no stored cursor begins. */
public sealed interface Start {
    record Latest() implements Start {}

    record Earliest() implements Start {}

    /** An offset inside a transaction means that transaction's beginning. */
    record Offset(String file, long offset) implements Start {}

    record AfterGtids(String gtidSet) implements Start {}

    record Time(Instant time) implements Start {}
}

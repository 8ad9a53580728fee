package canal.worker.delivery;

import java.util.concurrent.atomic.LongAdder;

/** Where a source's reader counts what it reads, and how long it waits for the pipeline. */
public record Inlet(LongAdder binlogBytes, Waiting blocked) {
    Inlet() {
        this(new LongAdder(), new Waiting());
    }

    Flow.Intake intake() {
        return new Flow.Intake(binlogBytes.sum(), blocked.millis());
    }
}

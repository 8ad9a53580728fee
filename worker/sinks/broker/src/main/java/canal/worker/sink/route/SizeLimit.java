package canal.worker.sink.route;

import canal.worker.bytes.HeapGuard;
import canal.worker.bytes.MemoryBudget;
import canal.worker.change.ChangeOrigin;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;

/** How large a message may be, and what becomes of one that is larger. */
public final class SizeLimit {
    private final RoutingSettings settings;
    private final Warnings warnings;
    private final long bytes;

    public SizeLimit(RoutingSettings settings, MemoryBudget memory, Warnings warnings) {
        this.settings = settings;
        this.warnings = warnings;
        bytes = Math.min(settings.maxMessageBytes(), memory.maxBrokerMessageBytes());
    }

    public long bytes() {
        return bytes;
    }

    /** @param forTheLog may hold values, which the status must not show, since anybody can read it */
    public void refuse(ChangeOrigin origin, String subject, long size, String forTheLog) {
        if (size <= settings.maxMessageBytes()) {
            throw new Problem(
                    Reason.MESSAGE_TOO_LARGE,
                    "%s needs a message of %d bytes, but this worker's memory allows %d. %s"
                            .formatted(subject, size, bytes, HeapGuard.remedy(size)));
        }
        String fact = "%s needs a message of %d bytes, and maxMessageBytes is %d."
                .formatted(subject, size, settings.maxMessageBytes());
        if (!settings.skipOversizedRows()) {
            throw new Problem(
                    Reason.MESSAGE_TOO_LARGE,
                    fact
                            + " Raise it and the broker's limit, exclude the large columns, or set oversizedRows to Skip.");
        }
        String notice =
                "At %s:%d: %s It was left out, as oversizedRows asks.".formatted(origin.file(), origin.offset(), fact);
        warnings.raiseAndLog(Reason.ROW_SKIPPED, notice, forTheLog);
    }
}

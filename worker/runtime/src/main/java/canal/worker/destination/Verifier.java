package canal.worker.destination;

import canal.worker.checkpoint.VerifyProgress;
import java.util.function.Consumer;

/** Compares a sink's target with the sources. The engine runs it, and knows nothing of how it does so. */
@FunctionalInterface
public interface Verifier {

    /**
     * Goes on from that progress, and returns the result in sentences. It may take hours, and ends at an interrupt.
     *
     * @throws Problem to be called again later or, if the spec or a grant is to blame, to refuse the operation
     */
    String run(DestinationState state, VerifyProgress from, Consumer<VerifyProgress> onProgress);
}

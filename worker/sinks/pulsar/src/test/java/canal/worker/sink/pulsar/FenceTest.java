package canal.worker.sink.pulsar;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class FenceTest {
    private final AtomicLong now = new AtomicLong();
    private final Fence fence = new Fence(now::get);

    @Test
    void aFencedTermWaitsAMinuteAndALaterTermDoesNot() {
        var problem = new Problem(Reason.SINK_FAILED, "fenced");
        fence.raise(7, problem);
        now.set(Fence.WAIT.toNanos() - 1);

        assertThatThrownBy(() -> fence.requireLowered(7)).isSameAs(problem);
        assertThatNoException().isThrownBy(() -> fence.requireLowered(8));
        now.incrementAndGet();
        assertThatNoException().isThrownBy(() -> fence.requireLowered(7));
    }
}

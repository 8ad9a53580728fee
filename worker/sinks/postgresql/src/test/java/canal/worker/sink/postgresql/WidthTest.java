package canal.worker.sink.postgresql;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class WidthTest {
    private static final Duration NEAR = Duration.ofNanos(100_000);
    private static final long TENTH = Duration.ofMillis(100).toNanos();

    @Test
    void itDoublesForAsLongAsThatIsFaster() {
        assertThat(widths(new Width(16, NEAR, 0), 4, TENTH)).containsExactly(1, 2, 4, 8, 4, 4);
    }

    @Test
    void aTrialThatGainsNothingIsUndone() {
        assertThat(widths(new Width(4, NEAR, 0), 1, TENTH)).containsExactly(1, 2, 1, 1, 1, 1);
    }

    @Test
    void aTargetThatKeepsUpNeedsOneConnection() {
        assertThat(widths(new Width(4, NEAR, 0), 4, 0)).containsOnly(1);
    }

    @Test
    void aFarTargetGetsAllAtOnce() {
        assertThat(widths(new Width(3, Duration.ofMillis(30), 0), 1, TENTH)).containsOnly(3);
    }

    /** After each of six seconds, with a server whose rate grows with its connections up to its cores. */
    private static List<Integer> widths(Width width, int cores, long waited) {
        var seen = new ArrayList<Integer>();
        for (int tenth = 1; tenth <= 60; tenth++) {
            width.onGroup(1000L * Math.min(width.get(), cores), waited, tenth * TENTH);
            if (tenth % 10 == 0) {
                seen.add(width.get());
            }
        }
        return seen;
    }
}

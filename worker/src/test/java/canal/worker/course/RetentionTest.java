package canal.worker.course;

import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.binlog.Cursors;
import canal.worker.binlog.Position;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class RetentionTest {
    private static final Duration PERIOD = Duration.ofSeconds(100);

    @Test
    void keepsAtLeastOnePeriodAndLittleMoreThanTwo() {
        var retention = new Retention(List.of());
        for (long seconds = 1000; seconds < 3000; seconds += 7) {
            long kept = retention.keptFrom(positionAt(seconds), PERIOD).offset();

            assertThat(seconds - kept).isBetween(Math.min(seconds - 1000, 100), 214L);
            retention = new Retention(retention.milestones());
        }
    }

    private static Position positionAt(long seconds) {
        Position position = Cursors.at(seconds, 0).position();
        return new Position(position.file(), seconds, position.gtids(), seconds);
    }
}

package canal.worker.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.worker.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ContinuityCheckTest {
    private static final long FOUR_GB = 1L << 32;

    /** As its header gives it, with 32 bits of where it ends. */
    private record Event(long size, long statedEnd) {}

    static LongStream seeds() {
        return LongStream.range(0, 100);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aWholeLogIsFollowedToItsEndThroughEveryFourGigabytes(long seed) {
        var random = new Random(seed);
        long start = random.nextLong(4, 3 * FOUR_GB);
        List<Event> log = log(random, start);

        assertThat(follow(start, log).end())
                .isEqualTo(start + log.stream().mapToLong(Event::size).sum());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anyOneEventThatIsDroppedRepeatedOrRenumberedIsABreach(long seed) {
        var random = new Random(seed);
        long start = random.nextLong(4, 3 * FOUR_GB);
        List<Event> log = log(random, start);

        for (int at = 0; at < log.size() - 1; at++) {
            Event event = log.get(at);
            var renumbered = new Event(event.size(), (event.statedEnd() + random.nextInt(1, 1 << 20)) % FOUR_GB);
            for (List<Event> instead : List.of(List.<Event>of(), List.of(event, event), List.of(renumbered))) {
                var altered = new ArrayList<>(log);
                altered.remove(at);
                altered.addAll(at, instead);
                assertDiscontinuity(() -> follow(start, altered));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "binlog.000007, 500, true",
        "binlog.000008, 4, true",
        "other-bin.000001, 4, true",
        "binlog.000007, 4, false",
        "binlog.000007, 501, false",
        "binlog.000006, 4, false",
        "binlog.000008, 120, false"
    })
    void aServerMayGoOnOnlyWhereWeAreOrAtTheHeadOfALaterFile(String file, long offset, boolean allowed) {
        ContinuityCheck continuity = follow(500, List.of());

        if (allowed) {
            continuity.onRotation(file, offset);
            assertThat(continuity.file() + ":" + continuity.end()).isEqualTo(file + ":" + offset);
        } else {
            assertDiscontinuity(() -> continuity.onRotation(file, offset));
        }
    }

    @Test
    void aFileOfWhichNothingWasReadCannotBeOver() {
        assertDiscontinuity(() -> follow(4, List.of()).onRotation("binlog.000008", 4));
    }

    @Test
    void aCursorMayLieAtEitherEndOfATransactionButNotInside() {
        ContinuityCheck.requireNotAcross(place(100), place(200), place(100));
        ContinuityCheck.requireNotAcross(place(100), place(200), place(200));

        assertDiscontinuity(() -> ContinuityCheck.requireNotAcross(place(100), place(200), place(150)));
    }

    @Test
    void onlyWhatLiesBeforeThePlaceOfResumingCountsAsSeen() {
        ContinuityCheck.requireSeen(Cursors.at(100, 3), Cursors.at(100, 3));
        ContinuityCheck.requireSeen(Cursors.at(90, 7), Cursors.at(100, 3));

        assertDiscontinuity(() -> ContinuityCheck.requireSeen(Cursors.at(100, 4), Cursors.at(100, 3)));
    }

    /** Some events say nothing of their end, as inside a transaction of MariaDB 11.4. The last always does. */
    private static List<Event> log(Random random, long start) {
        var log = new ArrayList<Event>();
        long end = start;
        for (int left = random.nextInt(2, 30); left > 0; left--) {
            long size = random.nextLong(19, random.nextBoolean() ? 200 : 1 << 30);
            end += size;
            log.add(new Event(size, left > 1 && random.nextInt(3) == 0 ? 0 : end % FOUR_GB));
        }
        return log;
    }

    private static ContinuityCheck follow(long start, List<Event> log) {
        var continuity = new ContinuityCheck();
        continuity.startAt("binlog.000007", start);
        log.forEach(event -> continuity.onEvent(event.size(), event.statedEnd()));
        return continuity;
    }

    private static BinlogPosition place(long offset) {
        return Cursors.at(offset, 0).position();
    }

    private static void assertDiscontinuity(Runnable reading) {
        assertThatThrownBy(reading::run)
                .isInstanceOf(Problem.class)
                .hasMessageStartingWith("The binlog is not continuous");
    }
}

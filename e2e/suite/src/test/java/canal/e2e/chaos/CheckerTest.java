package canal.e2e.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.chaos.History.Batch;
import canal.e2e.chaos.History.Change;
import canal.e2e.chaos.History.Cursor;
import canal.e2e.chaos.History.Place;
import canal.e2e.chaos.History.Write;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CheckerTest {
    private static final List<Batch> FOUR_CHANGES = List.of(batch(1, 1, 2), batch(2, 3, 4));
    private static final List<Write> ONE_WRITE = List.of(write(1, 1, "a", 0));

    @Test
    void aFailoverThatRepeatsChangesIsFine() {
        var batches = List.of(batch(1, 1, 2, 3), batch(2, 2, 3, 4));
        var writes = List.of(write(1, 1, "a", 150), write(2, 2, "b", 150), write(3, 2, "b", 450));

        assertThat(Checker.violations(new History(batches, writes), Sink.TCP, 4))
                .isEmpty();
    }

    @Test
    void aRepeatInKafkaIsFound() {
        var history = new History(List.of(batch(1, 1, 2, 3), batch(2, 3, 4)), ONE_WRITE);

        assertThat(Checker.violations(history, Sink.KAFKA, 4)).containsExactly("repeated: change 3 came again");
    }

    @Test
    void aGapIsFoundAtTheStartInTheMiddleInARepeatAndAtTheEnd() {
        assertFound("change 2 came after 0", List.of(batch(1, 2, 3, 4)), ONE_WRITE);
        assertFound("change 4 came after 2", List.of(batch(1, 1, 2), batch(2, 4)), ONE_WRITE);
        assertFound("change 4 came after 2", List.of(batch(1, 1, 2, 3), batch(2, 2, 4)), ONE_WRITE);
        assertFound("changes 4 to 4 never came", List.of(batch(1, 1, 2, 3)), ONE_WRITE);
    }

    @Test
    void changesThatAllComeButSwappedAreFound() {
        assertFound("change 4 came after 2", List.of(batch(1, 1, 2, 4, 3)), ONE_WRITE);
    }

    @Test
    void aRowUnderALaterColumnNameIsFound() {
        var mislabelled = new Batch(2, 20, List.of(new Change(4, place(400), Map.of("c9", "c0"))));

        assertFound("mislabelled", List.of(batch(1, 1, 2, 3), mislabelled), ONE_WRITE);
    }

    @Test
    void aBatchIdThatComesAgainIsFound() {
        assertFound("used twice", List.of(batch(1, 1, 2), batch(1, 3, 4)), ONE_WRITE);
    }

    @Test
    void aWriteOfAnEarlierTermOrOfASecondWriterIsFound() {
        assertFound("deposed", FOUR_CHANGES, List.of(write(1, 2, "b", 0), write(2, 1, "a", 0)));
        assertFound("deposed", FOUR_CHANGES, List.of(write(1, 2, "b", 0), write(2, 2, "a", 0)));
    }

    @Test
    void aCursorThatMovesBackOrVanishesIsFound() {
        assertFound("backwards", FOUR_CHANGES, List.of(write(1, 1, "a", 250), write(2, 1, "a", 150)));
        assertFound("backwards", FOUR_CHANGES, List.of(write(1, 1, "a", 250), new Write(2, 999, 1, "a", Map.of())));
    }

    @Test
    void aCursorThatIsStoredAheadOfTheAckIsFound() {
        var early = new Write(1, 15, 1, "a", Map.of("1001", new Cursor(place(350), 0)));

        assertFound("before its ack", FOUR_CHANGES, List.of(early));
    }

    @Test
    void aHistoryThatLacksWritesProvesNothing() {
        assertFound("incomplete", FOUR_CHANGES, List.of());
        assertFound("incomplete", FOUR_CHANGES, List.of(write(1, 1, "a", 0), write(3, 1, "a", 0)));
    }

    @Test
    void aSeedFixesTheScheduleAndEveryKindComesInEachRound() {
        assertThat(steps(1)).isEqualTo(steps(1)).isNotEqualTo(steps(2));
        assertThat(steps(1)).extracting(Schedule.Step::fault).containsExactlyInAnyOrder(Fault.values());
    }

    private static List<Schedule.Step> steps(long seed) {
        List<Fault> kinds = List.of(Fault.values());
        return new Schedule(seed, Sink.TCP, List.of(Store.ETCD), kinds, kinds.size(), Duration.ofSeconds(4)).steps();
    }

    private static void assertFound(String violation, List<Batch> batches, List<Write> writes) {
        assertThat(Checker.violations(new History(batches, writes), Sink.TCP, 4))
                .singleElement()
                .asString()
                .contains(violation);
    }

    /** Is processed at ten times its id, and each change lies at a hundred times its number. */
    private static Batch batch(long id, long... numbers) {
        List<Change> changes = LongStream.of(numbers)
                .mapToObj(number -> new Change(number, place(100 * number), Map.of("c0", "c0")))
                .toList();
        return new Batch(id, 10 * id, changes);
    }

    private static Write write(long version, long epoch, String writer, long offset) {
        return new Write(version, 999, epoch, writer, Map.of("1001", new Cursor(place(offset), 0)));
    }

    private static Place place(long offset) {
        return new Place("binlog.000001", offset);
    }
}

package canal.worker.sink.parallel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WaveTest {
    private static final long INDEX = 7;
    private static final int ROWS = 3000;

    /** Gives a row another value of a unique index. */
    private record Move(int row, int from, int to, boolean knowsFrom, boolean knowsTo) {
        void trace(Footprint footprint) {
            footprint.row(hash("row " + row));
            footprint.frees(INDEX, knowsFrom ? hash("value " + from) : Footprint.ANY);
            footprint.takes(INDEX, knowsTo ? hash("value " + to) : Footprint.ANY);
        }
    }

    @Test
    void everyChangeFitsThoughTheLastGroupWritesFirst() {
        int waves = 0;
        for (int seed = 0; seed < 40; seed++) {
            List<Wave.Transaction<Move>> transactions = moves(new SplittableRandom(seed));
            List<Wave.Group<Move>> groups = Wave.plan(transactions, 4, Move::trace);
            var table = new HashMap<Integer, Integer>();
            IntStream.range(0, ROWS).forEach(row -> table.put(row, row));
            groups.reversed().forEach(group -> apply(group.early(), table));
            groups.forEach(group -> apply(group.late(), table));
            if (!groups.isEmpty()) {
                waves++;
                assertThat(groups.stream()
                                .mapToInt(group ->
                                        group.early().size() + group.late().size())
                                .sum())
                        .isEqualTo(2 * transactions.size());
                assertThat(groups.getLast().commit())
                        .isEqualTo(transactions.getLast().commit());
            }
        }
        assertThat(waves).isGreaterThan(20);
    }

    @Test
    void changesOfOneRowMakeNoWave() {
        List<Wave.Transaction<Integer>> transactions = IntStream.range(0, 100)
                .mapToObj(n -> new Wave.Transaction<>(List.of(n), n))
                .toList();

        assertThat(Wave.plan(transactions, 4, (_, footprint) -> footprint.row(1)))
                .isEmpty();
    }

    @Test
    void textThatACollationMayTakeForTheSameHasOneHashOrNone() {
        assertThat(List.of(text("RESUME"), text("resume  "), text("re-sume"))).containsOnly(text("resume"));
        assertThat(text("resumes")).isNotIn(text("resume"), Footprint.ANY);
        assertThat(List.of(text("résumé"), text("straße"), KeyHash.of(text("é"), "next column")))
                .containsOnly(Footprint.ANY);
    }

    private static List<Wave.Transaction<Move>> moves(SplittableRandom random) {
        int[] values = IntStream.range(0, ROWS).toArray();
        var free = new ArrayList<>(IntStream.range(ROWS, ROWS + 500).boxed().toList());
        var transactions = new ArrayList<Wave.Transaction<Move>>();
        for (int n = 0; n < 200; n++) {
            var changes = new ArrayList<Move>();
            for (int i = 0; i < 2; i++) {
                int row = random.nextInt(ROWS);
                int to = free.set(random.nextInt(free.size()), values[row]);
                changes.add(new Move(row, values[row], to, random.nextInt(1000) > 0, random.nextInt(20) > 0));
                values[row] = to;
            }
            transactions.add(new Wave.Transaction<>(changes, n));
        }
        return transactions;
    }

    /** @param rowsByValue the index */
    private static void apply(List<Move> changes, Map<Integer, Integer> rowsByValue) {
        for (Move move : changes) {
            assertThat(rowsByValue.remove(move.from())).isEqualTo(move.row());
            assertThat(rowsByValue.put(move.to(), move.row())).isNull();
        }
    }

    private static long hash(String value) {
        return KeyHash.of(KeyHash.START, value);
    }

    private static long text(String value) {
        byte[] bytes = value.getBytes(UTF_8);
        return KeyHash.ofText(KeyHash.START, bytes, 0, bytes.length);
    }
}

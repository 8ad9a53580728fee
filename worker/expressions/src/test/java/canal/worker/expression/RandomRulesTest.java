package canal.worker.expression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.row.RowOperation;
import canal.worker.rules.Mask;
import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A consumer that applies the filtered and masked stream has, after every event, the filtered and masked table. */
class RandomRulesTest {
    private static final List<String> WORDS = List.of("NULL", "", "a", "ab", "abc", "abd", "😀é中", "😀é文", "b");
    private static final List<String> NUMBERS = List.of("NULL", "0", "1", "2", "3");

    /** The same condition in CEL and in Java. */
    private record Condition(String cel, Predicate<List<String>> java) {}

    private static final List<Condition> CONDITIONS = List.of(
            new Condition("n >= 2", row -> List.of("2", "3").contains(row.get(2))),
            new Condition("tenant != 1", row -> !row.get(3).equals("1")),
            new Condition(
                    "note != null && note.endsWith('c') || n == null",
                    row -> row.get(1).endsWith("c") || row.get(2).equals("NULL")),
            new Condition(
                    "id < 'k3' && tenant in [0, 2]",
                    row -> row.get(0).compareTo("k3") < 0 && List.of("0", "2").contains(row.get(3))));

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void theStreamKeepsAModelEqual(long seed) {
        var random = new Random(seed);
        Condition condition = CONDITIONS.get((int) (seed % CONDITIONS.size()));
        var table = new RuledTable("id varchar(64) key", "note varchar(9)", "n int", "tenant int", "secret text")
                .where(condition.cel())
                .masking("id", MasksTest.HASH)
                .masking("note", new Mask.Truncate(2))
                .masking("secret", Mask.Redact.DEFAULT)
                .excluding("tenant");
        var source = new ArrayList<List<String>>();
        var model = new ArrayList<String>();
        int delivered = 0;

        for (int event = 0; event < 300; event++) {
            RowOperation operation = source.size() < 8
                    ? RowOperation.INSERT
                    : source.size() > 20 || random.nextInt(9) == 0 ? RowOperation.DELETE : RowOperation.UPDATE;
            var images = new ArrayList<String>();
            for (int rows = 1 + random.nextInt(6); rows > 0; rows--) {
                List<String> before =
                        operation == RowOperation.INSERT ? List.of() : source.remove(random.nextInt(source.size()));
                if (operation != RowOperation.INSERT) {
                    images.add(String.join("|", before));
                }
                if (operation != RowOperation.DELETE) {
                    source.add(changed(before, source, random));
                    images.add(String.join("|", source.getLast()));
                }
            }
            for (RuledTable.Delivered change : table.apply(operation, images)) {
                delivered++;
                assertThat(change.before()).isNotEqualTo(change.after());
                if (change.operation() != RowOperation.INSERT) {
                    assertThat(model.remove(change.before()))
                            .as("%s finds its row", change)
                            .isTrue();
                }
                if (change.operation() != RowOperation.DELETE) {
                    assertThat(model)
                            .noneMatch(row -> row.startsWith(change.after().substring(0, 64)));
                    model.add(change.after());
                }
            }

            assertThat(model)
                    .containsExactlyInAnyOrderElementsOf(source.stream()
                            .filter(condition.java())
                            .map(RandomRulesTest::masked)
                            .toList());
        }
        assertThat(delivered).isGreaterThan(100);
    }

    private static List<String> changed(List<String> before, List<List<String>> others, Random random) {
        while (true) {
            var row = new ArrayList<>(List.of(
                    "k" + random.nextInt(40),
                    pick(WORDS, random),
                    pick(NUMBERS, random),
                    pick(NUMBERS, random),
                    pick(WORDS, random)));
            for (int i = 0; i < before.size(); i++) {
                if (random.nextInt(3) > 0) {
                    row.set(i, before.get(i));
                }
            }
            if (others.stream().noneMatch(other -> other.getFirst().equals(row.getFirst()))) {
                return row;
            }
        }
    }

    private static String masked(List<String> row) {
        String note = row.get(1);
        return String.join(
                "|",
                Hashing.hmacSha256("0123456789abcdef".getBytes(UTF_8))
                        .hashString(row.get(0), UTF_8)
                        .toString(),
                note.equals("NULL")
                        ? note
                        : note.substring(
                                0, note.offsetByCodePoints(0, Math.min(2, note.codePointCount(0, note.length())))),
                row.get(2),
                row.get(4).equals("NULL") ? "NULL" : "***");
    }

    private static String pick(List<String> values, Random random) {
        return values.get(random.nextInt(values.size()));
    }
}

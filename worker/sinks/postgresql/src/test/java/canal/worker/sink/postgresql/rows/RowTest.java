package canal.worker.sink.postgresql.rows;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RowTest {
    private static final List<String> ODD =
            List.of("\t", "\n", "\r", "\\", "\\N", "\\A", "\1", "\13", "]", "订", "\u0089");

    /** Cells are searched eight bytes at a time. */
    @Test
    void everyValueComesBackWhereverItsOddCharactersLie() {
        var random = new Random(1);
        for (int round = 0; round < 5000; round++) {
            var values = new ArrayList<String>();
            for (int column = random.nextInt(4); column >= 0; column--) {
                var value = new StringBuilder();
                for (int length = random.nextInt(30); length > 0; length--) {
                    value.append(random.nextInt(12) == 0 ? ODD.get(random.nextInt(ODD.size())) : "x");
                }
                values.add(random.nextInt(10) == 0 ? null : value.toString());
            }
            Row row = Row.of(values);
            // Its array ends with the line.
            Row tight = row.overlaidBy(row);
            Row read = Row.at(tight.array(), 0, values.size());
            for (int column = 0; column < values.size(); column++) {
                assertThat(read.value(column)).isEqualTo(values.get(column));
                assertThat(read.cell(column)).doesNotContain("\r");
            }
        }
    }
}

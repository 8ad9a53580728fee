package canal.worker.capture;

import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.capture.TableSchemaResolver.BoundLayout;
import canal.worker.mysql.ServerVersion;
import canal.worker.row.TableLayout;
import canal.worker.row.TableMap;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BoundLayoutsTest {
    private static final TableDefinition TWO_COLUMNS = new TableDefinition(
            name(0),
            List.of(new ColumnDefinition("id", "int", null, true), new ColumnDefinition("n", "int", null, false)));
    private static final BoundLayout BOUND = new BoundLayout(
            TableLayout.bind(TableMap.describing(TWO_COLUMNS, new ServerVersion(false, 80402)), TWO_COLUMNS, _ -> true),
            null,
            new TableLookup.Known(TWO_COLUMNS),
            0,
            List.of());

    private final BoundLayouts layouts = new BoundLayouts(2000);

    @Test
    void tablesWithinTheLimitAreBoundOnceHoweverOftenTheyAreReplaced() {
        IntStream.range(0, 5000).forEach(_ -> layouts.put(name(0), BOUND));

        assertThat(missesOfOneTurn(1000)).isEqualTo(999);
        assertThat(missesOfOneTurn(1000)).isZero();
    }

    @Test
    void aTenthMoreTablesThanFitAreMostlyFoundAndNeverAllKept() {
        IntStream.range(0, 5).forEach(_ -> missesOfOneTurn(1100));

        assertThat(missesOfOneTurn(1100)).isBetween(100, 275);
        assertThat(IntStream.range(0, 1100).filter(table -> layouts.get(name(table)) != null))
                .hasSize(1000);
    }

    private int missesOfOneTurn(int tables) {
        int misses = 0;
        for (int table = 0; table < tables; table++) {
            if (layouts.get(name(table)) == null) {
                layouts.put(name(table), BOUND);
                misses++;
            }
        }
        return misses;
    }

    private static TableName name(int table) {
        return new TableName("shop", "t" + table);
    }
}

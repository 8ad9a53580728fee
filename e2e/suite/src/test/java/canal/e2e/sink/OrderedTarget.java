package canal.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.MysqlServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A target of the contract that shows in which order rows have arrived, and which of them twice. */
public interface OrderedTarget extends SinkContract.Target {
    /** The id of every row of {@code events} that has arrived so far, in the order of arrival, repeats included. */
    List<Integer> arrived();

    /**
     * The table {@code samples} as all that has arrived leaves it, in the order of its ids. Values are in the spelling
     * of {@link ColumnSample#text}, and nulls are left out.
     */
    List<Map<String, String>> samples();

    @Override
    default List<Integer> arrived(String schema) {
        return arrived();
    }

    @Override
    default void assertHasTheRowsOf(MysqlServer source, String schema) {
        var full = new HashMap<>(Map.of("id", "2", "added", "7"));
        ColumnSample.ALL.forEach(column -> full.put(column.name(), column.text()));
        assertThat(samples()).containsExactly(full, Map.of("id", "3"));
    }
}

package canal.worker.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.api.KafkaSpec;
import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.MemoryBudget;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ColumnFilter;
import canal.worker.filter.TableFilter;
import canal.worker.problem.Warnings;
import canal.worker.row.RowOperation;
import canal.worker.schema.TableName;
import canal.worker.sink.broker.RoutingSettingsFactory;
import canal.worker.sink.route.RoutingRules;
import canal.worker.sink.route.TextTable;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DebeziumEncoderTest {
    private static final TextTable TABLE = TextTable.of("shop", "t");

    private final ByteWriter out = new ByteWriter();

    @Test
    void moreRowsAllocateNothingMore() throws JsonProcessingException {
        Encoder encoder = encoder("");
        Change few = TABLE.rows(RowOperation.UPDATE, Collections.nCopies(2, List.of("1", "a\"😀")));
        Change many = TABLE.rows(RowOperation.UPDATE, Collections.nCopies(400, List.of("1", "a\"😀")));
        var _ = allocatedBy(encoder, many);
        var _ = allocatedBy(encoder, few);

        // The smallest object for each of 200 rows would take 3200 bytes.
        assertThat(allocatedBy(encoder, many) - allocatedBy(encoder, few)).isLessThan(1000);
    }

    @Test
    void neitherDoChangesOfKeyWithAddedHeaders() throws JsonProcessingException {
        Encoder encoder = encoder("debezium: {flatten: {addHeaders: [op, source.file]}}");
        List<List<String>> images =
                IntStream.range(0, 400).mapToObj(id -> List.of("" + id, "a")).toList();
        Change few = TABLE.rows(RowOperation.UPDATE, images.subList(0, 2));
        Change many = TABLE.rows(RowOperation.UPDATE, images);
        var _ = allocatedBy(encoder, many);
        var _ = allocatedBy(encoder, few);

        assertThat(allocatedBy(encoder, many) - allocatedBy(encoder, few)).isLessThan(1000);
    }

    @Test
    void aRowThatLacksColumnsStopsTheStream() throws JsonProcessingException {
        Change minimal = TABLE.rows(RowOperation.DELETE, List.of(List.of("1", "not logged")));
        Encoder encoder = encoder("");

        assertThatThrownBy(() -> encoder.encode(minimal, 1, out)).hasMessageContaining("binlog_row_image=FULL");
    }

    @Test
    void twoTablesWhoseNamesGiveOneTopicStopTheStreamUnlessARuleSeparatesThem() throws JsonProcessingException {
        Change orders = TextTable.of("shop", "订单").insert("1", "a");
        Change users = TextTable.of("shop", "用户").insert("1", "a");
        Encoder mixing = encoder("");
        Encoder ruled = encoder("topicRules: [{tables: 'shop.用户', topic: users}]");
        mixing.encode(orders, 1, out);
        ruled.encode(orders, 1, out);

        assertThatThrownBy(() -> mixing.encode(users, 1, out)).hasMessageContaining("both get the topic p.shop.__");
        assertThat(ruled.encode(users, 1, out)).isOne();
    }

    @Test
    void twoColumnsWhoseAdjustedNamesAreOneStopTheStream() throws JsonProcessingException {
        var table = new TextTable(new TableName("shop", "t"), List.of("a b", "a_b"), List.of(), List.of());
        Encoder encoder = encoder("debezium: {fieldNames: Avro}");

        assertThatThrownBy(() -> encoder.encode(table.insert("1", "2"), 1, out))
                .hasMessageContaining("both give a field named a_b");
    }

    @Test
    void aRowPastTheLimitStopsTheStreamOrIsLeftOutOnRequest() throws JsonProcessingException {
        Change large = TABLE.insert("1", "x".repeat(9000));
        Encoder stopping = encoder("maxMessageBytes: 8000");

        assertThatThrownBy(() -> stopping.encode(large, 1, out)).hasMessageContaining("maxMessageBytes is 8000");
        encoder("maxMessageBytes: 8000, oversizedRows: Skip").encode(large, 1, out);
        assertThat(out.length()).isZero();
    }

    private long allocatedBy(Encoder encoder, Change change) {
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        out.truncate(0);
        long before = threads.getCurrentThreadAllocatedBytes();
        encoder.encode(change, 1, out);
        return threads.getCurrentThreadAllocatedBytes() - before;
    }

    private static Encoder encoder(String fields) throws JsonProcessingException {
        KafkaSpec spec =
                new YAMLMapper().readValue("{format: DebeziumJson, topicPrefix: p, " + fields + "}", KafkaSpec.class);
        var selection =
                new ChangeSelection(TableFilter.of(List.of(), List.of()), new ColumnFilter(List.of()), Set.of());
        return new RoutingRules(RoutingSettingsFactory.of(spec, new DebeziumFormat(spec, selection)))
                .newEncoder(ZoneOffset.UTC, MemoryBudget.WHOLE_HEAP, new Warnings());
    }
}

package canal.worker.sink.route;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.api.BrokerSpec;
import canal.api.KafkaSpec;
import canal.api.RabbitMqSpec;
import canal.api.RocketMqSpec;
import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.MemoryBudget;
import canal.worker.change.Change;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.row.RowOperation;
import canal.worker.schema.TableName;
import canal.worker.sink.broker.RoutingSettingsFactory;
import canal.worker.sink.outbox.Outboxes;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutboxMessagesTest {
    private static final TextTable OUTBOX = new TextTable(
            new TableName("shop", "outbox"),
            List.of("id", "AggregateType", "aggregateid", "payload", "type"),
            List.of("id"));

    private final Warnings warnings = new Warnings();
    private final Map<String, Object> sink = new HashMap<>(Map.of("topic", "changes"));
    private final Map<String, Object> outbox = new HashMap<>(Map.of("tables", "shop\\.outbox"));
    private Class<? extends BrokerSpec> broker = KafkaSpec.class;

    @Test
    void theDefaultsAreThoseOfDebeziumsEventRouter() {
        assertThat(send(insert("7", "order", "k", "{\"a\": 1}", "made")))
                .containsExactly("outbox.event.order {id=7} k {\"a\": 1}");
    }

    @Test
    void eachPartCanComeFromAnotherColumnAndInConnectsJson() {
        outbox.putAll(Map.of(
                "topic", "{type}-{aggregatetype}",
                "key", "id",
                "body", "aggregateid",
                "keyEncoding", "ConnectJson",
                "bodyEncoding", "ConnectJson",
                "headers", List.of(Map.of("column", "type", "name", "eventType"), Map.of("column", "payload"))));

        assertThat(send(insert("7", "order", "a\"b\n", null, "made")))
                .containsExactly("made-order {eventType=made} \"7\" \"a\\\"b\\n\"");
    }

    @Test
    void aNullBodyIsATombstoneAndAnEmptyOneOnlyOnRequest() {
        assertThat(send(insert("1", "a", null, null, null))).containsExactly("outbox.event.a {id=1} no key tombstone");
        assertThat(send(insert("1", "a", "k", "", null))).containsExactly("outbox.event.a {id=1} k ");
        outbox.put("tombstoneOnEmptyBody", true);
        assertThat(send(insert("1", "a", "k", " ", null))).containsExactly("outbox.event.a {id=1} k tombstone");
    }

    @Test
    void deletesAndUpdatesAreNeverSentAndOtherTablesAreAsEver() {
        List<String> row = List.of("1", "a", "k", "x", "t");
        Change update = OUTBOX.rows(RowOperation.UPDATE, List.of(row, row));

        assertThat(send(OUTBOX.rows(RowOperation.DELETE, List.of(row)))).isEmpty();
        outbox.put("updates", "Ignore");
        assertThat(send(update)).isEmpty();
        assertThat(warnings.list()).isEmpty();
        outbox.remove("updates");
        assertThat(send(update)).isEmpty();
        assertThat(warnings.isRaised(Reason.OUTBOX_UPDATED)).isTrue();
        outbox.put("updates", "Stop");
        assertThatThrownBy(() -> send(update)).hasMessageContaining("updates is Stop");
        assertThat(send(TextTable.of("shop", "orders").insert("1", "a")))
                .singleElement()
                .asString()
                .startsWith("changes ");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            kafka, canal-cursor.shop.hush, keeps for itself
            kafka, our-cursor, keeps for itself
            kafka, __consumer_offsets, keeps for itself
            kafka, .., keeps for itself
            kafka, changes, keeps for itself
            kafka, ../hush, its topic is not
            kafka, hush hush, its topic is not
            kafka, '', NULL or empty
            kafka, , NULL or empty
            rocketmq, %DLQ%hush, keeps for itself
            rocketmq, SCHEDULE_TOPIC_XXXX, keeps for itself
            rabbitmq, hush\u0001hush, control character
            """)
    void aRowCannotChooseATopicThatIsIllegalOrKept(String kind, String value, String cause) {
        broker = kind.equals("kafka")
                ? KafkaSpec.class
                : kind.equals("rocketmq") ? RocketMqSpec.class : RabbitMqSpec.class;
        if (kind.equals("kafka")) {
            sink.put("cursorTopic", "our-cursor");
        }
        outbox.put("topic", "{aggregatetype}");

        assertThatThrownBy(() -> send(insert("1", value, "k", "hush", "t")))
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.reason()).isEqualTo(Reason.OUTBOX_ROW_REFUSED))
                .hasMessageContaining(cause)
                .hasMessageNotContaining("hush");
    }

    @Test
    void aHeaderCannotSmuggleAPropertyIntoRocketMq() {
        broker = RocketMqSpec.class;
        outbox.put("topic", "events");

        assertThatThrownBy(() -> send(insert("1\u0002DELAY\u00013", "a", "k", "x", "t")))
                .hasMessageContaining("control character");
        assertThatThrownBy(() -> send(insert("1".repeat(20_000), "a", "k", "x", "t")))
                .hasMessageContaining("headers take more");
        assertThat(send(insert(" ", "a", "k", "x", "t"))).containsExactly("events {} k x");
    }

    @Test
    void aMissingColumnOrAnOversizedBodyStops() {
        assertThatThrownBy(() -> send(insert("1", "a", "k", TextTable.ABSENT, "t")))
                .hasMessageContaining("log lacks its payload");
        sink.put("maxMessageBytes", 1024);
        assertThatThrownBy(() -> send(insert("1", "a", "k", "x".repeat(1024), "t")))
                .hasMessageContaining("maxMessageBytes is 1024");
        outbox.put("body", "paylaod");
        assertThatThrownBy(() -> send(insert("1", "a", "k", "x", "t"))).hasMessageContaining("no column named paylaod");
    }

    private static Change insert(String... values) {
        return OUTBOX.rows(RowOperation.INSERT, List.of(Arrays.asList(values)));
    }

    /** In a format that packs its own messages, which must leave these alone. */
    private List<String> send(Change change) {
        sink.put("outbox", List.of(outbox));
        BrokerSpec spec = new ObjectMapper().convertValue(sink, broker);
        RoutingSettings settings = RoutingSettingsFactory.of(spec, new ProtobufFormat());
        var out = new ByteWriter();
        Outboxes.of(spec)
                .before(
                        new MessageEncoder(
                                new RoutingRules(settings), ZoneOffset.UTC, MemoryBudget.WHOLE_HEAP, warnings),
                        ZoneOffset.UTC,
                        new SizeLimit(settings, MemoryBudget.WHOLE_HEAP, warnings),
                        warnings)
                .encode(change, 1, out);
        return MessageFrames.read(List.of(ByteBuffer.wrap(out.toByteArray())), 1, settings).stream()
                .map(message -> String.join(
                        " ",
                        message.topic(),
                        message.headers().toString(),
                        message.key() == null ? "no key" : new String(message.key(), UTF_8),
                        message.isTombstone() ? "tombstone" : new String(message.body(), UTF_8)))
                .toList();
    }
}

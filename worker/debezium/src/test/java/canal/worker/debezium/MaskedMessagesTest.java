package canal.worker.debezium;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.api.KafkaSpec;
import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.MemoryBudget;
import canal.worker.change.Change;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.filter.ColumnFilter;
import canal.worker.filter.ColumnFilter.Rule;
import canal.worker.filter.TableFilter;
import canal.worker.mysql.ServerVersion;
import canal.worker.problem.Warnings;
import canal.worker.row.Column;
import canal.worker.row.RowOperation;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import canal.worker.row.TableMap;
import canal.worker.rules.HashKey;
import canal.worker.rules.Mask;
import canal.worker.rules.RowCondition;
import canal.worker.rules.RuleEncoder;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.Nullability;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableName;
import canal.worker.sink.broker.RoutingSettingsFactory;
import canal.worker.sink.outbox.Outboxes;
import canal.worker.sink.route.BrokerMessage;
import canal.worker.sink.route.MessageFrames;
import canal.worker.sink.route.RoutingRules;
import canal.worker.sink.route.RoutingSettings;
import canal.worker.sink.route.SizeLimit;
import canal.worker.sink.route.TextTable;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every value and default that must not get out has "hush" in it. */
class MaskedMessagesTest {
    private static final TableName NAME = new TableName("shop", "t");
    private static final TextTable TABLE =
            new TextTable(NAME, List.of("id", "card", "state", "note"), List.of("id"), List.of());
    private static final HashKey KEY = new HashKey("a-key-that-only-tests-use");
    private static final int UPDATE_V1 = 24;
    private static final int WRITE_V1 = 23;

    private static final ChangeSelection SELECTION = new ChangeSelection(
            TableFilter.of(List.of(), List.of()),
            new ColumnFilter(List.of(
                    new Rule(
                            "shop.t",
                            List.of(),
                            List.of("state"),
                            Map.of("id", new Mask.Hash(KEY, OptionalInt.empty()), "card", Mask.Redact.DEFAULT),
                            null),
                    Rule.onRows("shop.t", new IsOpen()))),
            Set.of(Kind.INSERTS, Kind.UPDATES, Kind.DELETES));

    private final HttpServer registry =
            HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final List<String> registered = new CopyOnWriteArrayList<>();

    MaskedMessagesTest() throws IOException {
        registry.createContext("/", exchange -> {
            try (exchange) {
                registered.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                byte[] answer = "{\"id\":7}".getBytes(UTF_8);
                exchange.sendResponseHeaders(200, answer.length);
                exchange.getResponseBody().write(answer);
            }
        });
        registry.start();
    }

    @AfterEach
    void stop() {
        registry.stop(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"DebeziumJson", "Avro"})
    void keysHeadersValuesAndSchemasShowNothingThatIsHidden(String format) throws JsonProcessingException {
        List<BrokerMessage> messages = send(
                format,
                "",
                RowOperation.UPDATE,
                "hush1 hush hush-open a",
                "hush2 hush hush-open a",
                "hush3 hush hush-shut left-out",
                "hush4 hush hush-open b",
                "hush5 hush hush-open c",
                "hush6 hush hush-shut left-out",
                "hush7 hush hush-open d",
                "hush7 hush2 hush-open d");

        // A change of key, a row that enters the filter, one that leaves it, and none for the masked column's change.
        List<String> keys = List.of("hush1", "hush1", "hush2", "hush4", "hush5", "hush5");
        assertThat(messages).map(BrokerMessage::isTombstone).containsExactly(false, true, false, false, false, true);
        for (int i = 0; i < keys.size(); i++) {
            assertThat(new String(messages.get(i).key(), ISO_8859_1)).contains(hashOf(keys.get(i)));
        }
        assertThat(messages.getFirst().headers().get("__debezium.newkey")).contains(hashOf("hush2"));
        assertThat(messages.get(2).headers().get("__debezium.oldkey")).contains(hashOf("hush1"));
        assertThat(messages.stream().map(MaskedMessagesTest::whole).toList() + " " + registered)
                .contains("***", "usual")
                .doesNotContain("hush", "state", "left-out", hashOf("hush3"), hashOf("hush6"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"DebeziumJson", "Avro"})
    void anOutboxGetsTheMaskedValuesOfTheRowsThatPass(String format) throws JsonProcessingException {
        String outbox = "outbox: [{tables: shop.t, topic: 'to-{note}', key: id, body: card}]";

        assertThat(send(format, outbox, RowOperation.INSERT, "hush1 hush hush-open a", "hush2 hush hush-shut b"))
                .map(MaskedMessagesTest::whole)
                .containsExactly("to-a {id=%s} %<s ***".formatted(hashOf("hush1")));
    }

    @Test
    void aChosenKeyTakesNoMaskThatWouldMergeRows() {
        String key = "debezium: {keyColumns: [{tables: shop.t, columns: [card]}]}";

        assertThatThrownBy(() -> send("DebeziumJson", key, RowOperation.INSERT, "hush1 hush hush-open a"))
                .hasMessageContainingAll("card of shop.t", "Hash");
    }

    private List<BrokerMessage> send(String format, String fields, RowOperation operation, String... images)
            throws JsonProcessingException {
        KafkaSpec spec = new YAMLMapper()
                .readValue(
                        "{format: %s, topicPrefix: p, schemaRegistry: {url: 'http://127.0.0.1:%d'}, %s}"
                                .formatted(format, registry.getAddress().getPort(), fields),
                        KafkaSpec.class);
        RoutingSettings settings = RoutingSettingsFactory.of(
                spec,
                format.equals("Avro") ? AvroFormat.of(spec, SELECTION, _ -> "") : new DebeziumFormat(spec, SELECTION));
        var warnings = new Warnings();
        var out = new ByteWriter();
        new RuleEncoder(Outboxes.of(spec)
                        .before(
                                new RoutingRules(settings)
                                        .newEncoder(ZoneOffset.UTC, MemoryBudget.WHOLE_HEAP, warnings),
                                ZoneOffset.UTC,
                                new SizeLimit(settings, MemoryBudget.WHOLE_HEAP, warnings),
                                warnings))
                .encode(ruled(operation, images), 1, out);
        return MessageFrames.read(List.of(ByteBuffer.wrap(out.toByteArray())), 1, settings);
    }

    private static Change ruled(RowOperation operation, String... images) {
        var definition = new TableDefinition(
                NAME,
                TABLE.columns().stream()
                        .map(name -> new ColumnDefinition(
                                name,
                                "text",
                                "utf8mb4",
                                name.equals("id"),
                                name.equals("id") ? 1 : 0,
                                Nullability.NOT_NULL,
                                ColumnDefault.literal(name.equals("note") ? "usual" : "hush")))
                        .toList());
        var layout = TableLayout.bind(
                TableMap.describing(definition, new ServerVersion(false, 80402)), definition, SELECTION.rulesOf(NAME));
        var plain = (Change.Rows) TABLE.rows(
                operation,
                List.of(images).stream()
                        .map(image -> List.of(image.split(" ", -1)))
                        .toList());
        int type = operation == RowOperation.UPDATE ? UPDATE_V1 : WRITE_V1;
        return new Change.Rows(
                plain.origin(), RowsEvent.parse(type, plain.event().body(), layout));
    }

    private static String whole(BrokerMessage message) {
        return String.join(
                " ",
                message.topic(),
                message.headers().toString(),
                new String(message.key(), ISO_8859_1),
                new String(message.body(), ISO_8859_1));
    }

    private static String hashOf(String text) {
        return HexFormat.of().formatHex(KEY.newMac().doFinal(text.getBytes(UTF_8)));
    }

    private record IsOpen() implements RowCondition {
        @Override
        public List<String> columns() {
            return List.of("state");
        }

        @Override
        public Bound bind(TableName table, List<Column> columns) {
            return (row, _) -> {
                var text = new ByteWriter();
                row.writeText(columns.getFirst(), text);
                return text.toString().equals("hush-open");
            };
        }
    }
}

package canal.worker.format;

import static canal.worker.row.TableMaps.MYSQL;
import static canal.worker.row.TableMaps.definition;
import static canal.worker.row.TableMaps.map;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.Encoder;
import canal.worker.change.GtidFields;
import canal.worker.change.LayoutCache;
import canal.worker.problem.Problem;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableName;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EncodersTest {
    private static final int WRITE_V1 = 23;
    private static final int UPDATE_V1 = 24;
    private static final ChangeOrigin ORIGIN =
            new ChangeOrigin("b.1", 4, 5, 6, 7, new GtidFields("u:1-3", "u:3", 9, 8));

    private final ByteWriter out = new ByteWriter();

    @Test
    void anEntryIsOneFieldOfMessagesWithItsGtidProperties() {
        new EntryEncoder(UTC).encode(new Change.Commit(ORIGIN, -1), 1, out);

        String header =
                "0801" + field("12", hex("b.1")) + "1804" + "2006" + field("2a", hex("UTF-8")) + "30d836" + "3802"
                        + "4200" + "4a00" + "5005"
                        + property("curtGtid", "u:3") + property("curtGtidSn", "9") + property("curtGtidLct", "8")
                        + field("6a", hex("u:1-3"));
        String end = field("12", hex("18446744073709551615"));
        assertThat(HexFormat.of().formatHex(out.toByteArray()))
                .isEqualTo(field("12", field("0a", header) + "1003" + field("1a", end)));
    }

    @Test
    void oldListsInEveryRowEachColumnThatChangedInAny() {
        String rows = "0707" + "00010203" + "00010903" + "040405" + "00040506";

        assertThat(new FlatJsonEncoder(UTC).encode(rows(UPDATE_V1, rows, _ -> true), 42, out))
                .isEqualTo(2);
        assertThat(out.toString().replaceFirst("\"ts\":\\d+", "\"ts\":0")).isEqualTo("""
                {"data":[{"id":"1","a":"9","b":"3"},{"id":"4","a":"5","b":"6"}],"database":"shop","es":7000,\
                "gtid":"u:1-3","id":42,"isDdl":false,"mysqlType":{"id":"tinyint","a":"tinyint","b":"tinyint"},\
                "old":[{"a":"2","b":"3"},{"a":"5","b":null}],"pkNames":["id"],"sql":"",\
                "sqlType":{"id":-6,"a":-6,"b":-6},"table":"t","ts":0,"type":"UPDATE"}
                """);
    }

    @Test
    void aColumnThatIsFilteredOutLeavesNoTrace() {
        new FlatJsonEncoder(UTC).encode(rows(UPDATE_V1, "0707" + "00010203" + "00070209", "b"::equals), 1, out);

        assertThat(out.toString())
                .contains("[{\"b\":\"9\"}]", "\"old\":[{\"b\":\"3\"}],\"pkNames\":null")
                .doesNotContain("\"a\"");
    }

    @Test
    void namesStayTextInAFlatMessage() {
        var odd = new TableDefinition(
                definition().name(), List.of(new ColumnDefinition("a\"\\\n", "tinyint", null, true)));
        var layout = TableLayout.bind(map(MYSQL, "01", "", ""), odd, _ -> true);
        byte[] body = HexFormat.of().parseHex("0100000000000000" + "0101" + "0005");
        new FlatJsonEncoder(UTC).encode(new Change.Rows(ORIGIN, RowsEvent.parse(WRITE_V1, body, layout)), 1, out);

        assertThat(out.toString())
                .contains("{\"a\\\"\\\\\\n\":\"5\"}", "[\"a\\\"\\\\\\n\"]")
                .hasLineCount(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"07" + "000102", "00" + "00"})
    void aRowThatIsCutShortOrCannotEndIsDamage(String rows) {
        for (Encoder encoder : List.of(new EntryEncoder(UTC), new FlatJsonEncoder(UTC))) {
            assertThatThrownBy(() -> encoder.encode(rows(WRITE_V1, rows, _ -> true), 1, out))
                    .isInstanceOf(Problem.class);
        }
    }

    @Test
    void eachOfManyLayoutsIsPreparedOnceForEachCache() {
        var prepared = new AtomicInteger();
        var cache = new LayoutCache<>(_ -> prepared.incrementAndGet());
        List<TableLayout> layouts =
                Stream.generate(() -> layout(_ -> true)).limit(10_000).toList();

        layouts.forEach(cache::get);
        layouts.forEach(cache::get);

        assertThat(prepared).hasValue(10_000);
        assertThat(cache.get(layouts.getFirst())).isEqualTo(1);
        assertThat(new LayoutCache<>(_ -> "another").get(layouts.getFirst())).isEqualTo("another");
    }

    @Test
    void aTwinHasItsModelsColumnsAndItsOwnName() {
        TableLayout model = layout(_ -> true);
        TableLayout twin = model.forTwin(new TableName("mall", "shard_7"), model.traits());
        byte[] body = HexFormat.of().parseHex("0100000000000000" + "0307" + "00010203");
        for (Encoder encoder : List.of(new EntryEncoder(UTC), new FlatJsonEncoder(UTC))) {
            encoder.encode(new Change.Rows(ORIGIN, RowsEvent.parse(WRITE_V1, body, model)), 1, out);
            assertThat(out.toString()).contains("shop", "tinyint").doesNotContain("mall");
            out.reset();
            encoder.encode(new Change.Rows(ORIGIN, RowsEvent.parse(WRITE_V1, body, twin)), 1, out);
            assertThat(out.toString()).contains("mall", "shard_7", "tinyint").doesNotContain("shop");
            out.reset();
        }
    }

    private static TableLayout layout(Predicate<String> keepsColumn) {
        return TableLayout.bind(
                map(MYSQL, "010101", "", ""), definition("id tinyint", "a tinyint", "b tinyint"), keepsColumn::test);
    }

    private static Change rows(int type, String bitmapsAndRows, Predicate<String> keepsColumn) {
        byte[] body = HexFormat.of().parseHex("0100000000000000" + "03" + bitmapsAndRows);
        return new Change.Rows(ORIGIN, RowsEvent.parse(type, body, layout(keepsColumn)));
    }

    private static String property(String key, String value) {
        return field("62", field("0a", hex(key)) + field("12", hex(value)));
    }

    private static String field(String tag, String content) {
        return tag + "%02x".formatted(content.length() / 2) + content;
    }

    private static String hex(String text) {
        return HexFormat.of().formatHex(text.getBytes(UTF_8));
    }
}

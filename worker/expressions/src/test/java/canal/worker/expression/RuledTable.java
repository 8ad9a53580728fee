package canal.worker.expression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.ChangeOrigin;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.filter.ColumnFilter;
import canal.worker.filter.ColumnFilter.Rule;
import canal.worker.filter.TableFilter;
import canal.worker.mysql.ServerVersion;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.row.TableLayout;
import canal.worker.row.TableMap;
import canal.worker.row.value.JsonPacker;
import canal.worker.row.value.ValuePacker;
import canal.worker.rules.Mask;
import canal.worker.rules.RuleEncoder;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableName;
import java.nio.charset.Charset;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Makes rows events of one table, and shows what its rules let through. An image is its values with | between them. */
final class RuledTable {
    static final String NULL = "NULL";
    static final String ABSENT = "~";

    private static final TableName NAME = new TableName("shop", "t");
    private static final int WRITE_V1 = 23;
    private static final Map<String, String> JAVA_CHARSETS = Map.of(
            "latin1",
            "ISO-8859-1",
            "gbk",
            "GBK",
            "gb18030",
            "GB18030",
            "sjis",
            "Shift_JIS",
            "ujis",
            "EUC-JP",
            "utf16",
            "UTF-16BE",
            "utf16le",
            "UTF-16LE",
            "utf32",
            "UTF-32BE");

    /** @param before empty for an insert, as is the after image for a delete */
    record Delivered(RowOperation operation, String before, String after) {
        @Override
        public String toString() {
            return operation + " " + before + (operation == RowOperation.UPDATE ? " > " : "") + after;
        }
    }

    final Set<Kind> kinds = EnumSet.of(Kind.INSERTS, Kind.UPDATES, Kind.DELETES);
    boolean inDoubt;

    private final TableDefinition definition;
    private final List<Rule> rules = new ArrayList<>();
    private final List<Delivered> delivered = new ArrayList<>();
    private final RuleEncoder encoder = new RuleEncoder((change, _, _) -> describe((Change.Rows) change));
    private TableLayout layout;

    /** @param columns each as {@code name type}, then perhaps {@code in charset}, and then perhaps {@code key} */
    RuledTable(String... columns) {
        definition = new TableDefinition(
                NAME, Arrays.stream(columns).map(RuledTable::column).toList());
    }

    RuledTable where(String condition) {
        rules.add(Rule.onRows(NAME.toString(), CelCondition.parse("where", condition)));
        return this;
    }

    RuledTable masking(String column, Mask mask) {
        rules.add(new Rule(NAME.toString(), List.of(), List.of(), Map.of(column, mask), null));
        return this;
    }

    RuledTable excluding(String column) {
        rules.add(new Rule(NAME.toString(), List.of(), List.of(column)));
        return this;
    }

    List<String> insert(String... images) {
        return lines(RowOperation.INSERT, images);
    }

    /** Before and after images alternate. */
    List<String> update(String... images) {
        return lines(RowOperation.UPDATE, images);
    }

    List<String> delete(String... images) {
        return lines(RowOperation.DELETE, images);
    }

    List<Delivered> apply(RowOperation operation, List<String> images) {
        if (layout == null) {
            var selection = new ChangeSelection(TableFilter.of(List.of(), List.of()), new ColumnFilter(rules), kinds);
            layout = TableLayout.bind(
                    TableMap.describing(definition, new ServerVersion(false, 80402)),
                    definition,
                    selection.rulesOf(NAME));
        }
        var body = new ByteWriter();
        body.put(new byte[8]);
        body.put(layout.columns().size());
        for (String image : images.subList(0, operation == RowOperation.UPDATE ? 2 : 1)) {
            putBits(valuesOf(image).stream().map(value -> !value.equals(ABSENT)).toList(), body);
        }
        images.forEach(image -> putImage(valuesOf(image), body));
        var event = RowsEvent.parse(
                WRITE_V1 + List.of(RowOperation.values()).indexOf(operation), body.toByteArray(), layout);
        delivered.clear();
        int count = encoder.encode(
                new Change.Rows(new ChangeOrigin("b.1", 4, 5, 6, 7, null), event, inDoubt), 1, new ByteWriter());
        if (count != delivered.size()) {
            throw new AssertionError("it counts " + count + " rows in " + delivered);
        }
        return List.copyOf(delivered);
    }

    static List<String> valuesOf(String image) {
        return List.of(image.split("\\|", -1));
    }

    private List<String> lines(RowOperation operation, String... images) {
        return apply(operation, List.of(images)).stream()
                .map(Delivered::toString)
                .toList();
    }

    private void putImage(List<String> values, ByteWriter body) {
        putBits(
                values.stream()
                        .filter(value -> !value.equals(ABSENT))
                        .map(NULL::equals)
                        .toList(),
                body);
        for (Column column : layout.columns()) {
            String value = values.get(column.index());
            if (!value.equals(ABSENT) && !value.equals(NULL)) {
                byte[] text = value.getBytes(Charset.forName(
                        JAVA_CHARSETS.getOrDefault(column.format().charset().name(), UTF_8.name())));
                var stored = new ByteWriter();
                new ValuePacker(new JsonPacker(true, _ -> "")).pack(column.format(), text, 0, text.length, stored);
                body.putLittleEndian(stored.length(), column.format().lengthBytes());
                body.put(stored.toByteArray());
            }
        }
    }

    private static void putBits(List<Boolean> bits, ByteWriter body) {
        body.putLittleEndian(
                IntStream.range(0, bits.size())
                        .mapToLong(i -> bits.get(i) ? 1L << i : 0)
                        .sum(),
                Math.ceilDiv(bits.size(), Byte.SIZE));
    }

    private int describe(Change.Rows change) {
        var rows = new RowReader(ZoneOffset.UTC);
        rows.open(change.event());
        while (rows.next()) {
            delivered.add(new Delivered(change.event().operation(), describe(rows.before()), describe(rows.after())));
        }
        return rows.rowsRead();
    }

    private static String describe(RowImage row) {
        return IntStream.range(0, row.count())
                .mapToObj(row::column)
                .map(column -> {
                    if (row.isNull(column)) {
                        return NULL;
                    }
                    var text = new ByteWriter();
                    row.writeText(column, text);
                    return text.toString();
                })
                .collect(joining("|"));
    }

    private static ColumnDefinition column(String description) {
        String[] nameAndType = description.replaceFirst(" key$", "").split(" ", 2);
        String[] typeAndCharset = nameAndType[1].split(" in ", 2);
        String type = typeAndCharset[0];
        String charset = typeAndCharset.length > 1
                ? typeAndCharset[1]
                : type.matches(".*(char|text|enum|set).*") ? "utf8mb4" : null;
        return new ColumnDefinition(nameAndType[0], type, charset, description.endsWith(" key"));
    }
}

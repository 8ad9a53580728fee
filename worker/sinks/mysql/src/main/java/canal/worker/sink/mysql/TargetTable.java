package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import canal.worker.problem.Problem;
import canal.worker.row.DataType;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.mysql.TableShape.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A source table's shape, joined with what the target says of its own table. Writes the clauses of statements. */
final class TargetTable {
    /** Begins each reason why a value cannot be stored as it is. */
    static final String ITS_COLUMN = "its column ";

    private static final byte[] AND = " AND ".getBytes(UTF_8);
    private static final byte[] LIMIT = " LIMIT 1".getBytes(UTF_8);
    private static final String SAME_JSON_TEXT = "CAST(JSON_EXTRACT(%s,'$') AS BINARY)<=>CAST(JSON_EXTRACT(";

    private static final Set<String> DEPRECATED_CHARSETS = Set.of("dec8", "hp8", "macce", "macroman");

    private static final byte[] ZERO = "0".getBytes(UTF_8);
    private static final byte[] POSITIVE_ZERO = "0.0E0".getBytes(UTF_8);
    private static final byte[] NEGATIVE_ZERO = "-0.0E0".getBytes(UTF_8);
    /** More than the keywords around one column take, in all clauses together. */
    private static final int SYNTAX_BYTES = 192;

    private static final int EXACT_SET_MEMBERS = 31;
    private static final Set<DataType> INTEGERS = EnumSet.range(DataType.TINYINT, DataType.BIGINT);

    /** A CASE gives these values as they are. It would turn a large BIT or SET into a decimal, and JSON into text. */
    private static final Set<DataType> PLAIN = plainTypes();

    private final TableShape shape;
    private final byte[] quotedName;
    private final List<byte[]> quotedColumns = new ArrayList<>();
    /** For each column, the text around the copies of its value in a condition that only that exact value meets. */
    private final List<List<byte[]>> exactConditions = new ArrayList<>();

    private final BitSet key = new BitSet();
    private final BitSet generated = new BitSet();
    private final BitSet enums = new BitSet();

    /** A server takes a SET for a double, or for a signed number, so an equation misses or confuses these. */
    private final BitSet wideSets = new BitSet();

    private final BitSet floats = new BitSet();
    private final BitSet documents = new BitSet();
    private final BitSet setOnUpdate = new BitSet();
    private final BitSet fillingNulls = new BitSet();
    private final BitSet plain = new BitSet();
    private final boolean sameKey;
    private final int integerKey;
    private final Map<Integer, ColumnConversion> conversions = new TreeMap<>();
    private final boolean ownColumns;
    private final boolean sequence;
    private final long syntaxBytes;

    private boolean keysCompared;

    /** Set if the target's unique keys are stricter than these. Rows are then matched by their exact values. */
    private @Nullable List<BitSet> sourceKeys;

    /** A column that the target lacks is left for it to refuse. */
    TargetTable(TableShape shape, Map<String, TargetColumn> defined) {
        this.shape = shape;
        quotedName = DdlRewriter.quoted(shape.name()).getBytes(UTF_8);
        for (Field field : shape.fields()) {
            int column = quotedColumns.size();
            TargetColumn own = Objects.requireNonNullElseGet(
                    defined.get(field.name()), () -> TargetColumn.of(field.name(), field.spelling()));
            quotedColumns.add(DdlRewriter.quoted(field.name()).getBytes(UTF_8));
            exactConditions.add(
                    exactCondition(field, own).map(part -> part.getBytes(UTF_8)).toList());
            key.set(column, field.key());
            generated.set(column, own.generated());
            enums.set(column, own.type().equals("enum"));
            wideSets.set(
                    column, own.type().equals("set") && own.spelling().split("','", -1).length > EXACT_SET_MEMBERS);
            floats.set(column, own.type().equals("float") || own.type().equals("double"));
            documents.set(column, own.type().equals("json"));
            setOnUpdate.set(column, own.setOnUpdate());
            fillingNulls.set(column, own.fillsNull());
            ColumnConversion conversion = ColumnConversion.between(field, own);
            plain.set(
                    column,
                    conversion == null
                            && PLAIN.contains(field.type())
                            && !own.type().equals("json"));
            if (conversion != null) {
                conversions.put(column, conversion);
            }
        }
        sameKey = hasKey()
                && key.stream().allMatch(plain::get)
                && defined.values().stream().filter(TargetColumn::primary).count() == key.cardinality()
                && keyColumns().stream().map(defined::get).allMatch(own -> own != null && own.primary());
        integerKey = key.cardinality() == 1
                        && INTEGERS.contains(
                                shape.fields().get(key.nextSetBit(0)).type())
                ? key.nextSetBit(0)
                : -1;
        sequence = defined.containsKey("next_not_cached_value") && defined.containsKey("cycle_count");
        ownColumns = defined.size() > shape.fields().size();
        syntaxBytes = quotedName.length
                + SYNTAX_BYTES
                + quotedColumns.stream()
                        .mapToLong(name -> 4L * name.length + SYNTAX_BYTES)
                        .sum();
    }

    int columns() {
        return quotedColumns.size();
    }

    List<String> keyColumns() {
        return key.stream()
                .mapToObj(column -> shape.fields().get(column).name())
                .toList();
    }

    boolean isBlurred(String column) {
        return shape.blurred().stream().anyMatch(column::equalsIgnoreCase);
    }

    /** Call it before a row is written that the target may have already. Only the first call asks the servers. */
    void compareKeys(UniqueKeys keys) {
        if (!keysCompared) {
            sourceKeys = keys.ofSourceIfTargetIsStricter(this)
                    .map(all -> all.stream()
                            .filter(names -> names.stream().allMatch(this::receives))
                            .map(this::columnsNamed)
                            .toList())
                    .orElse(null);
            keysCompared = true;
        }
    }

    /** Null unless {@link #compareKeys} has found the target's keys stricter than the source's. */
    @Nullable
    List<BitSet> sourceKeys() {
        return sourceKeys;
    }

    BitSet columnsNamed(List<String> names) {
        var columns = new BitSet();
        for (int column = 0; column < columns(); column++) {
            columns.set(
                    column, names.stream().anyMatch(shape.fields().get(column).name()::equalsIgnoreCase));
        }
        return columns;
    }

    boolean hasKey() {
        return !key.isEmpty();
    }

    /** Whether the target has columns that the stream does not fill. */
    boolean hasOwnColumns() {
        return ownColumns;
    }

    QualifiedName name() {
        return shape.name();
    }

    QualifiedName source() {
        return shape.source();
    }

    /** Whether the target gets this column's values. */
    boolean receives(String column) {
        return shape.fields().stream().anyMatch(field -> field.name().equalsIgnoreCase(column));
    }

    /** MariaDB's sequences take only whole rows, and a MINIMAL image has just the counters. The rest stays as it is. */
    void completeIfSequence(SqlRowValues inserted) {
        if (!sequence) {
            return;
        }
        BitSet present = inserted.present();
        for (int column = present.nextClearBit(0); column < columns(); column = present.nextClearBit(column + 1)) {
            String kept = "(SELECT %s FROM (SELECT * FROM %s LIMIT 1) s)"
                    .formatted(DdlRewriter.quoted(shape.fields().get(column).name()), DdlRewriter.quoted(shape.name()));
            inserted.replace(column, kept.getBytes(UTF_8));
        }
    }

    /** Converts the values for the target's columns, and throws if one would not be stored as it is. */
    void convert(SqlRowValues row, Function<String, Problem> failure) {
        for (int column = fillingNulls.nextSetBit(0); column >= 0; column = fillingNulls.nextSetBit(column + 1)) {
            if (row.isNull(column)) {
                throw failure.apply(ITS_COLUMN
                        + "%s would put a value of its own in the place of a null"
                                .formatted(shape.fields().get(column).name()));
            }
        }
        if (conversions.isEmpty()) {
            return;
        }
        conversions.forEach((column, conversion) -> {
            if (row.hasValue(column)) {
                row.replace(
                        column,
                        conversion
                                .apply(row.sql(column))
                                .orElseThrow(() -> failure.apply(conversion.describeMismatch())));
            }
        });
    }

    byte[] quotedName() {
        return quotedName;
    }

    /** No statement for one row is longer than this and its values. */
    long syntaxBytes() {
        return syntaxBytes;
    }

    /** The columns of an after image that the target does not compute by itself. */
    BitSet writable(SqlRowValues after) {
        BitSet columns = after.present();
        columns.andNot(generated);
        return columns;
    }

    /** How many of these are an ENUM's error value, which a strict session refuses. */
    int invalidEnums(SqlRowValues after, BitSet columns) {
        return enums.isEmpty()
                ? 0
                : (int) enums.stream()
                        .filter(column -> columns.get(column) && after.is(column, ZERO))
                        .count();
    }

    /** MySQL 8 warns wherever a statement names such a character set. */
    boolean hasDeprecatedCharset() {
        return shape.fields().stream().anyMatch(field -> DEPRECATED_CHARSETS.contains(field.charset()));
    }

    void names(BitSet columns, StatementBatch out) {
        list(columns, out, column -> out.append(quotedColumns.get(column)));
    }

    void values(SqlRowValues after, BitSet columns, StatementBatch out) {
        list(columns, out, column -> after.copy(column, out));
    }

    /**
     * Whether a change may share a statement with others: it finds its row by a key that is unique in the target too,
     * and sets only plain values outside that key.
     */
    boolean mayShare(SqlRowValues before, BitSet set) {
        return sameKey
                && sourceKeys == null
                && !set.intersects(key)
                && set.stream().allMatch(plain::get)
                && before.present().equals(key);
    }

    /** The column that is the whole key, if it is an integer, and otherwise -1. */
    int integerKey() {
        return integerKey;
    }

    byte[] quotedColumn(int column) {
        return quotedColumns.get(column);
    }

    List<ByteBuffer> keyValues(SqlRowValues row) {
        return key.stream().mapToObj(column -> ByteBuffer.wrap(row.sql(column))).toList();
    }

    /** No condition on the row's key is longer. */
    long keyBytes(SqlRowValues row) {
        return key.stream()
                .mapToLong(column -> quotedColumns.get(column).length + AND.length + 1L + row.length(column))
                .sum();
    }

    void assignments(SqlRowValues after, BitSet columns, StatementBatch out) {
        assignments(columns, column -> after.copy(column, out), out);
    }

    /** A time that the log leaves out has not changed, and is set to itself so that the target leaves it alone too. */
    void assignments(BitSet columns, IntConsumer value, StatementBatch out) {
        list(columns, out, column -> {
            out.append(quotedColumns.get(column));
            out.append('=');
            value.accept(column);
        });
        for (int column = setOnUpdate.nextSetBit(0); column >= 0; column = setOnUpdate.nextSetBit(column + 1)) {
            if (!columns.get(column)) {
                out.append(',');
                out.append(quotedColumns.get(column));
                out.append('=');
                out.append(quotedColumns.get(column));
            }
        }
    }

    /** Writes what follows WHERE. Of several rows that are the same in every way, any one will do. */
    void condition(SqlRowValues before, StatementBatch out) {
        condition(before, before.present(), out);
    }

    void condition(SqlRowValues before, BitSet compared, StatementBatch out) {
        var columns = (BitSet) compared.clone();
        boolean byKey = sourceKeys == null && columns.equals(key);
        if (!byKey && columns.cardinality() == columns() && !columns.equals(generated)) {
            columns.andNot(generated);
        }
        for (int column = columns.nextSetBit(0); column >= 0; ) {
            if (byKey && !wideSets.get(column)) {
                out.append(quotedColumns.get(column));
                out.append('=');
                before.copy(column, out);
            } else {
                exactly(before, column, out);
            }
            column = columns.nextSetBit(column + 1);
            if (column >= 0) {
                out.append(AND);
            }
        }
        if (!byKey) {
            preferExactValues(before, out);
            out.append(LIMIT);
        }
    }

    /**
     * No comparison tells 0 from -0, or 1 from 1.0 in JSON. This is an order and no condition, because not every server stores the sign, and
     * MySQL up to 8.4 prints a long time in JSON differently before and after it is stored.
     */
    private void preferExactValues(SqlRowValues before, StatementBatch out) {
        String lead = " ORDER BY ";
        for (int column = documents.nextSetBit(0); column >= 0; column = documents.nextSetBit(column + 1)) {
            if (before.hasValue(column)) {
                out.append((lead + SAME_JSON_TEXT.formatted(new String(quotedColumns.get(column), UTF_8)))
                        .getBytes(UTF_8));
                before.copy(column, out);
                out.append(",'$') AS BINARY) DESC".getBytes(UTF_8));
                lead = ",";
            }
        }
        for (int column = floats.nextSetBit(0); column >= 0; column = floats.nextSetBit(column + 1)) {
            boolean negative = before.is(column, NEGATIVE_ZERO);
            if (negative || before.is(column, POSITIVE_ZERO)) {
                out.append((lead + "ATAN2(").getBytes(UTF_8));
                out.append(quotedColumns.get(column));
                out.append((negative ? ",-1)" : ",-1) DESC").getBytes(UTF_8));
                lead = ",";
            }
        }
    }

    /** The row's key, for the log alone. Empty if it has none. */
    String keyOf(SqlRowValues row) {
        return row.present().stream()
                .filter(key::get)
                .mapToObj(column -> shape.fields().get(column).name() + "=" + row.shown(column))
                .collect(joining(", "));
    }

    private void exactly(SqlRowValues before, int column, StatementBatch out) {
        List<byte[]> parts = exactConditions.get(column);
        out.append(parts.getFirst());
        for (byte[] part : parts.subList(1, parts.size())) {
            before.copy(column, out);
            out.append(part);
        }
    }

    private static Set<DataType> plainTypes() {
        Set<DataType> types = EnumSet.range(DataType.TINYINT, DataType.LONGBLOB);
        types.removeAll(List.of(DataType.BIT, DataType.SET));
        return types;
    }

    private static void list(BitSet columns, StatementBatch out, IntConsumer item) {
        for (int column = columns.nextSetBit(0); column >= 0; ) {
            item.accept(column);
            column = columns.nextSetBit(column + 1);
            if (column >= 0) {
                out.append(',');
            }
        }
    }

    /**
     * A collation finds 'a' for 'A ', so text is compared as bytes too. The first comparison can use an index.
     */
    private static Stream<String> exactCondition(Field field, TargetColumn own) {
        String name = DdlRewriter.quoted(field.name());
        if (own.hasLabels()) {
            return Stream.of(own.type().equals("set") ? "(" + name + "|0)<=>" : name + "<=>", "");
        }

        String charset = field.charset().isEmpty() && own.isText() ? "utf8mb4" : field.charset();
        return switch (own.type().equals("json") ? DataType.JSON : field.type()) {
            case JSON ->
                own.type().equals("json")
                        ? Stream.of(name + "<=>JSON_EXTRACT(", ",'$')")
                        : Stream.of(SAME_JSON_TEXT.formatted(name), ",'$') AS BINARY)");
            case VECTOR,
                    GEOMETRY,
                    POINT,
                    LINESTRING,
                    POLYGON,
                    MULTIPOINT,
                    MULTILINESTRING,
                    MULTIPOLYGON,
                    GEOMCOLLECTION -> Stream.of("CAST(" + name + " AS BINARY)<=>", "");
            case ENUM, SET, CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT ->
                charset.isEmpty() || own.isBytes()
                        ? Stream.of(name + "<=>", "")
                        : Stream.of(
                                name + "<=>",
                                " AND CAST(CONVERT(%s USING %s) AS BINARY)<=>CAST(".formatted(name, charset),
                                " AS BINARY)");
            default -> Stream.of(name + "<=>", "");
        };
    }
}

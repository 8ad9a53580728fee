package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import canal.worker.problem.Problem;
import canal.worker.row.DataType;
import canal.worker.schema.UniqueIndex;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.mysql.TableShape.Field;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A source table's shape, joined with what the target says of its own table. */
final class TargetTable {
    /** Begins each reason why a value cannot be stored as it is. */
    static final String ITS_COLUMN = "its column ";

    private static final Set<String> DEPRECATED_CHARSETS = Set.of("dec8", "hp8", "macce", "macroman");

    /** Only a string can be compared by its digest. Any other value is sent whole, beside the new one, and must fit a packet. */
    private static final int MAX_COMPARED_BYTES = 1024 * 1024;

    /** Their text comes back from any wider character set as the same bytes. */
    private static final Set<String> ROUND_TRIP_CHARSETS = Set.of("", "ascii", "latin1", "utf8mb4", "utf16", "utf32");

    private static final byte[] ZERO = "0".getBytes(UTF_8);

    enum Triggers {
        NONE,
        /** They may note the order of changes, or read other tables. */
        HARMLESS,
        /** The account cannot see whether there are any. */
        HIDDEN
    }

    /**
     * @param columns by name, ignoring case
     * @param compared whether changes must find their before-images there
     */
    record Definition(
            SortedMap<String, TargetColumn> columns,
            List<UniqueIndex> uniqueIndexes,
            Triggers triggers,
            boolean compared) {}

    private final TableShape shape;
    private final Definition definition;
    private final List<TargetColumn> own;
    private final Map<Integer, ColumnConversion> conversions = new TreeMap<>();
    private final BitSet key;
    private final BitSet generated;
    private final BitSet enums;
    private final BitSet fillingNulls;
    private final BitSet notPlain;
    private final BitSet retyped;
    private final BitSet comparable;
    private final boolean sameKey;
    private final boolean sequence;
    private final boolean numbersItsRows;
    private final RowClauses clauses;
    private final RowKeys keys;
    private final TargetTable kin;

    private boolean keysCompared;

    /** Set if the target's unique keys are stricter than these. Rows are then matched by their exact values. */
    private @Nullable List<BitSet> sourceKeys;

    /**
     * A column that the target lacks is left for it to refuse.
     *
     * @param earlier the last one that was made from this definition, perhaps for another shard
     */
    TargetTable(TableShape shape, Definition definition, @Nullable TargetTable earlier) {
        this.shape = shape;
        this.definition = definition;
        Map<String, TargetColumn> defined = definition.columns();
        own = shape.fields().stream()
                .map(field -> Objects.requireNonNullElseGet(
                        defined.get(field.name()), () -> TargetColumn.of(field.name(), field.spelling())))
                .toList();
        for (int column = 0; column < columns(); column++) {
            ColumnConversion conversion = ColumnConversion.between(field(column), own.get(column));
            if (conversion != null) {
                conversions.put(column, conversion);
            }
        }
        key = where(column -> field(column).key());
        generated = where(column -> own.get(column).generated());
        enums = where(column -> own.get(column).type().equals("enum"));
        fillingNulls = where(column -> own.get(column).fillsNull());
        notPlain = where(column -> conversions.containsKey(column)
                || !isPlain(field(column).type())
                || own.get(column).type().equals("json"));
        retyped =
                where(column -> !own.get(column).spelling().equals(field(column).spelling())
                        || !own.get(column).charset().equals(field(column).charset()));
        comparable = where(column -> definition.compared()
                && defined.containsKey(field(column).name())
                && !field(column).masked()
                && !generated.get(column)
                && comparesExactly(column));
        sameKey = hasKey()
                && !key.intersects(notPlain)
                && defined.values().stream().filter(TargetColumn::primary).count() == key.cardinality()
                && key.stream().allMatch(column -> own.get(column).primary());
        sequence = defined.containsKey("next_not_cached_value") && defined.containsKey("cycle_count");
        numbersItsRows = defined.values().stream().anyMatch(column -> column.fillsNull() && !receives(column.name()));
        clauses = new RowClauses(shape, own);
        keys = new RowKeys(shape, definition, notPlain);
        kin = earlier != null && earlier.shape.fields().equals(shape.fields()) ? earlier.kin : this;
    }

    RowClauses clauses() {
        return clauses;
    }

    RowKeys keys() {
        return keys;
    }

    int columns() {
        return own.size();
    }

    Field field(int column) {
        return shape.fields().get(column);
    }

    /** That column as the target defines it. */
    TargetColumn own(int column) {
        return own.get(column);
    }

    /** Whether the target has another type there, for which values are converted. */
    boolean converts(int column) {
        return conversions.containsKey(column);
    }

    /** Whether both take the same statements, as the shards of one table do. */
    @SuppressWarnings("ReferenceEquality") // The first of its kind stands for all.
    boolean isLike(TargetTable other) {
        return kin == other.kin;
    }

    Triggers triggers() {
        return definition.triggers();
    }

    List<String> keyColumns() {
        return key.stream().mapToObj(column -> field(column).name()).toList();
    }

    boolean isBlurred(String column) {
        return shape.blurred().stream().anyMatch(column::equalsIgnoreCase);
    }

    /** Call it before a row is written that the target may have already. Only the first call asks the servers. */
    void compareKeys(UniqueKeys unique) {
        if (!keysCompared) {
            sourceKeys = unique.ofSourceIfTargetIsStricter(this)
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
        return where(column -> names.stream().anyMatch(field(column).name()::equalsIgnoreCase));
    }

    boolean hasKey() {
        return !key.isEmpty();
    }

    /** Whether the target has columns that the stream does not fill. */
    boolean hasOwnColumns() {
        return definition.columns().size() > columns();
    }

    QualifiedName name() {
        return shape.name();
    }

    TableShape shape() {
        return shape;
    }

    QualifiedName source() {
        return shape.source();
    }

    /** Whether the target gets this column's values. */
    boolean receives(String column) {
        return shape.fields().stream().anyMatch(field -> field.name().equalsIgnoreCase(column));
    }

    boolean isSequence() {
        return sequence;
    }

    /** MariaDB's sequences take only whole rows, and a MINIMAL image has just the counters. The rest stays as it is. */
    void completeIfSequence(SqlRowValues inserted) {
        if (!sequence) {
            return;
        }
        BitSet present = inserted.present();
        for (int column = present.nextClearBit(0); column < columns(); column = present.nextClearBit(column + 1)) {
            String kept = "(SELECT %s FROM (SELECT * FROM %s LIMIT 1) s)"
                    .formatted(DdlRewriter.quoted(field(column).name()), DdlRewriter.quoted(shape.name()));
            inserted.replace(column, kept.getBytes(UTF_8));
        }
    }

    /** Converts the values for the target's columns, and throws if one would not be stored as it is. */
    void convert(SqlRowValues row, Function<String, Problem> failure) {
        for (int column = fillingNulls.nextSetBit(0); column >= 0; column = fillingNulls.nextSetBit(column + 1)) {
            if (row.isNull(column)) {
                throw failure.apply(ITS_COLUMN
                        + "%s would put a value of its own in the place of a null"
                                .formatted(field(column).name()));
            }
        }
        if (!conversions.isEmpty()) {
            convert(row, row.present(), failure);
        }
    }

    /** For values that are only compared. */
    void convert(SqlRowValues row, BitSet columns, Function<String, Problem> failure) {
        if (conversions.isEmpty()) {
            return;
        }
        conversions.forEach((column, conversion) -> {
            if (columns.get(column) && row.hasValue(column)) {
                row.replace(
                        column,
                        conversion
                                .apply(row.sql(column))
                                .orElseThrow(() -> failure.apply(conversion.describeMismatch())));
            }
        });
    }

    /** The columns of a before-image that the target holds as they are, unless somebody else has changed them. */
    BitSet comparable(SqlRowValues before) {
        BitSet columns = before.present();
        columns.and(comparable);
        for (int column = columns.nextSetBit(0); column >= 0; column = columns.nextSetBit(column + 1)) {
            if (before.length(column) > MAX_COMPARED_BYTES
                    && !field(column).type().isString()) {
                columns.clear(column);
            }
        }
        if (!conversions.isEmpty()) {
            conversions.forEach((column, conversion) -> {
                if (columns.get(column)
                        && before.hasValue(column)
                        && conversion.apply(before.sql(column)).isEmpty()) {
                    columns.clear(column);
                }
            });
        }
        return columns;
    }

    /** The columns of an after image that the target does not compute by itself. */
    BitSet writable(SqlRowValues after) {
        BitSet columns = after.present();
        columns.andNot(generated);
        return columns;
    }

    /** How many of these are an ENUM's error value, which a strict session refuses. */
    int invalidEnums(SqlRowValues after, BitSet columns) {
        int invalid = 0;
        for (int column = enums.nextSetBit(0); column >= 0; column = enums.nextSetBit(column + 1)) {
            invalid += columns.get(column) && after.is(column, ZERO) ? 1 : 0;
        }
        return invalid;
    }

    /** MySQL 8 warns wherever a statement names such a character set. */
    boolean hasDeprecatedCharset() {
        return shape.fields().stream().anyMatch(field -> DEPRECATED_CHARSETS.contains(field.charset()));
    }

    /** Whether changes of different rows may pass each other: both servers have one key, and no counter notes the order. */
    boolean mayReorder() {
        return sameKey && !numbersItsRows && !sequence;
    }

    /** Whether a row is found by these columns as by its key, and so under the target's collations. */
    boolean isFoundByKey(BitSet identity) {
        return sourceKeys == null && identity.equals(key);
    }

    /**
     * Whether a change may share a statement with others: it finds its row by a key that is unique in the target too,
     * and sets only plain values outside that key.
     */
    boolean mayShare(SqlRowValues identity, BitSet set) {
        return sameKey && !set.intersects(key) && arePlain(set) && isFoundByKey(identity.present());
    }

    boolean arePlain(BitSet columns) {
        return !columns.intersects(notPlain);
    }

    /** Whether these columns hold any value that the source's do. */
    boolean areAsInSource(BitSet columns) {
        return !columns.intersects(retyped);
    }

    /** The row's key, for the log alone. Empty if it has none. */
    String keyOf(SqlRowValues row) {
        return row.present().stream()
                .filter(key::get)
                .mapToObj(column -> field(column).name() + "=" + row.shown(column))
                .collect(joining(", "));
    }

    /** Whether a value that the sink has stored is sure to be equal to the source's, so that a difference is another writer's. */
    private boolean comparesExactly(int column) {
        TableShape.Field field = field(column);
        TargetColumn theirs = own.get(column);
        if (field.type() == DataType.JSON || theirs.type().equals("json")) {
            // A document that is kept as text has other spacing and another order of keys after each partial update.
            return theirs.type().equals("json") && (field.type() == DataType.JSON || field.type() == DataType.LONGTEXT);
        }
        if (field.type().isString() && (theirs.isText() || theirs.isBytes())) {
            return theirs.isBytes()
                    || field.charset().equals(theirs.charset())
                    || ROUND_TRIP_CHARSETS.contains(field.charset());
        }
        boolean approximate = theirs.type().equals("float") || theirs.type().equals("double");
        return !converts(column)
                || theirs.hasLabels()
                || (theirs.type().equalsIgnoreCase(field.type().name()) && !approximate);
    }

    private BitSet where(IntPredicate holds) {
        return IntStream.range(0, columns()).filter(holds).collect(BitSet::new, BitSet::set, BitSet::or);
    }

    /** A CASE gives these values as they are. It would turn a large BIT or SET into a decimal, and JSON into text. */
    private static boolean isPlain(DataType type) {
        return switch (type) {
            case DECIMAL, FLOAT, DOUBLE, YEAR, DATE, TIME, DATETIME, TIMESTAMP, ENUM -> true;
            default -> type.isInteger() || type.isString();
        };
    }
}

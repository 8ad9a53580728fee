package canal.worker.sink.mysql;

import canal.worker.row.DataType;
import canal.worker.row.RowOperation;
import canal.worker.schema.UniqueIndex;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.sink.mysql.RowStatementWriter.Row;
import canal.worker.sink.mysql.TableShape.Field;
import canal.worker.sink.parallel.Footprint;
import canal.worker.sink.parallel.KeyHash;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * What orders the changes of one table: the key that names a row, and the target's unique indexes, in which one row may
 * take the value that another has freed. It never changes, so any thread may use it.
 *
 * <p>Foreign keys order nothing here, since the target's are off. A cascade waits for all that comes before it.
 */
final class RowKeys {
    /** These tell the letters and digits of ASCII apart. A language's own may not, as when it takes W for V. */
    private static final Pattern PLAIN_COLLATION = Pattern.compile(
            ".*_bin|(utf8|utf8mb[34]|latin1|ascii)_(general|unicode|unicode_520|0900|uca1400)_(nopad_)?([ac][is]_?)+|latin1_swedish_ci");

    private static final Set<String> LIKE_ASCII = Set.of("utf8mb4", "latin1", "ascii");

    /**
     * @param columns those of its parts whose values can be hashed. Leaving a part out only makes more values collide
     * @param changedBy the columns that an update must set to change an entry
     */
    private record Index(long id, BitSet columns, BitSet changedBy) {}

    private final long id;
    private final BitSet key = new BitSet();
    private final BitSet texts = new BitSet();
    private final int integerKey;
    private final List<Index> indexes = new ArrayList<>();
    private final BitSet unique = new BitSet();

    /** @param notPlain columns whose SQL need not be the only spelling of the value in the target */
    RowKeys(TableShape shape, TargetTable.Definition definition, BitSet notPlain) {
        id = KeyHash.of(KeyHash.START, DdlRewriter.quoted(shape.name()));
        List<Field> fields = shape.fields();
        for (int column = 0; column < fields.size(); column++) {
            key.set(column, fields.get(column).key());
        }
        integerKey =
                key.cardinality() == 1 && fields.get(key.nextSetBit(0)).type().isInteger() ? key.nextSetBit(0) : -1;
        for (UniqueIndex index : definition.uniqueIndexes()) {
            add(index, fields, definition, notPlain);
        }
    }

    /** The key's columns. The caller must not change it. */
    BitSet key() {
        return key;
    }

    /** The column that is the whole key, if it is an integer, and otherwise -1. */
    int integerKey() {
        return integerKey;
    }

    /** Whether two rows with different keys can be in each other's way. */
    boolean haveRivals() {
        return !indexes.isEmpty();
    }

    /** Whether an update of these columns may free a unique value, and take another. */
    boolean areChangedBy(BitSet set) {
        return set.intersects(key) || set.intersects(unique);
    }

    boolean isWhole(SqlRowValues image) {
        for (int column = key.nextSetBit(0); column >= 0; column = key.nextSetBit(column + 1)) {
            if (image.length(column) == 0) {
                return false;
            }
        }
        return true;
    }

    /** A hash of the key in one image, with what the other has in its place. */
    long of(SqlRowValues image, SqlRowValues changed) {
        long hash = id;
        for (int column = key.nextSetBit(0); column >= 0; column = key.nextSetBit(column + 1)) {
            hash = (changed.length(column) > 0 ? changed : image).hash(column, hash);
        }
        return hash;
    }

    boolean areSame(SqlRowValues one, SqlRowValues other) {
        for (int column = key.nextSetBit(0); column >= 0; column = key.nextSetBit(column + 1)) {
            if (!one.hasSame(column, other)) {
                return false;
            }
        }
        return true;
    }

    /** For a row that {@link PendingRows#takes}. */
    void trace(Row row, Footprint footprint) {
        if (!row.table().mayReorder()) {
            footprint.row(id);
            return;
        }
        footprint.row(of(row.first(), row.first()));
        RowOperation operation = row.event().operation();
        BitSet set = operation == RowOperation.UPDATE ? row.after().present() : null;
        if (set != null && set.intersects(key)) {
            footprint.row(of(row.first(), row.after()));
        }
        for (Index index : indexes) {
            if (set != null && !set.intersects(index.changedBy())) {
                continue;
            }
            if (operation != RowOperation.INSERT && !hasNull(index, row.before(), row.before())) {
                footprint.frees(index.id(), valueIn(index, row.before(), row.before()));
            }
            if (operation != RowOperation.DELETE && !hasNull(index, row.before(), row.after())) {
                footprint.takes(index.id(), valueIn(index, row.before(), row.after()));
            }
        }
    }

    private static boolean hasNull(Index index, SqlRowValues image, SqlRowValues changed) {
        BitSet columns = index.columns();
        for (int column = columns.nextSetBit(0); column >= 0; column = columns.nextSetBit(column + 1)) {
            if ((changed.length(column) > 0 ? changed : image).isNull(column)) {
                return true;
            }
        }
        return false;
    }

    private long valueIn(Index index, SqlRowValues image, SqlRowValues changed) {
        long hash = KeyHash.START;
        BitSet columns = index.columns();
        for (int column = columns.nextSetBit(0); column >= 0; column = columns.nextSetBit(column + 1)) {
            SqlRowValues values = changed.length(column) > 0 ? changed : image;
            if (values.length(column) == 0) {
                return Footprint.ANY;
            }
            hash = texts.get(column) ? values.hashText(column, hash) : values.hash(column, hash);
        }
        return hash;
    }

    private void add(UniqueIndex index, List<Field> fields, TargetTable.Definition definition, BitSet notPlain) {
        var hashed = new BitSet();
        var changedBy = new BitSet();
        var exact = new BitSet();
        for (UniqueIndex.KeyPart part : index.parts()) {
            TargetColumn own = definition.columns().get(part.column());
            if (own == null || own.generated() || own.setOnUpdate()) {
                changedBy.set(0, fields.size());
                continue;
            }
            int column = IntStream.range(0, fields.size())
                    .filter(each -> fields.get(each).name().equalsIgnoreCase(part.column()))
                    .findFirst()
                    .orElse(-1);
            if (column < 0) {
                continue;
            }
            changedBy.set(column);
            Field field = fields.get(column);
            if (notPlain.get(column)
                    || !part.prefix().isEmpty()
                    || field.type() == DataType.FLOAT
                    || field.type() == DataType.DOUBLE) {
                continue;
            }
            if (!own.isText()) {
                hashed.set(column);
                exact.set(column);
            } else if (LIKE_ASCII.contains(field.charset())
                    && PLAIN_COLLATION.matcher(part.collation()).matches()) {
                hashed.set(column);
                texts.set(column);
            }
        }
        // An index that holds all of the key, exactly, can have only one row's entries in each other's way.
        var lacking = (BitSet) key.clone();
        lacking.andNot(exact);
        if (key.isEmpty() || !lacking.isEmpty()) {
            indexes.add(new Index(KeyHash.of(id, index.name()), hashed, changedBy));
            unique.or(changedBy);
        }
    }
}

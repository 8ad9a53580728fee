package canal.worker.sink.postgresql.rows;

import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.mapping.SourceType.Family;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TableShape;
import canal.worker.sink.postgresql.mapping.TargetColumn;
import canal.worker.sink.postgresql.mapping.TargetNames;
import canal.worker.sink.postgresql.mapping.ValueFitter;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetTable;
import canal.worker.sink.postgresql.server.TargetTable.Trait;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** A source's table together with the target's, column by column. */
final class BoundTable {
    final TableShape shape;
    final TargetTable target;
    final List<TargetColumn> columns = new ArrayList<>();
    final int width;
    final TableWriter writer;
    final int[] key;
    final Match byKey;

    /** The key, or else all columns. */
    final int[] identity;

    final Match byIdentity;

    /** Whether two keys are equal in the target only if they are spelt alike. */
    final boolean exactKey;

    /** Whether the last rows of a snapshot met some that were there, as the next ones then will. */
    volatile boolean metRows;

    /** How many rows it had in the last group, as it probably will in the next. */
    int lastRunSize;

    /** Whether its constraints or triggers can tell in which order rows change. */
    final boolean ordered;

    /** Whether deleting a row and inserting another has the same effect as updating it. */
    final boolean plain;

    /** Whether a second row with one key would be refused. */
    final boolean enforcesKey;

    private final List<ValueFitter> fitters = new ArrayList<>();
    private final boolean passesOrdinaryValues;
    private final String feeding;

    /** @throws Refusal if the target's table cannot take such rows */
    BoundTable(TableShape shape, TargetTable target, TargetConnection connection, Mapping mapping) {
        this.shape = shape;
        this.target = target;
        for (TableShape.Field field : shape.fields()) {
            String name = mapping.names().column(shape.source(), field.name());
            TargetColumn column = target.column(name)
                    .orElseThrow(() -> Refusal.ofTable(
                            "it has no column %s. Leave that out in tables.columns, or run ALTER TABLE %s ADD %s %s and backfill the table"
                                    .formatted(
                                            name,
                                            target.quoted(),
                                            Sql.name(name),
                                            field.type().postgresql())));
            if (columns.contains(column)) {
                throw Refusal.ofTable("rename brings two columns to " + name);
            }
            columns.add(column);
            fitters.add(new ValueFitter(field.type(), column, target.toString(), mapping.values()));
        }
        width = columns.size();
        writer = new TableWriter(connection, target, columns, mapping);
        key = shape.key().stream().mapToInt(i -> i).toArray();
        var keyColumns = new BitSet();
        shape.key().forEach(keyColumns::set);
        byKey = new Match(Match.Kind.KEY, keyColumns);
        identity = key.length > 0 ? key : IntStream.range(0, columns.size()).toArray();
        var all = new BitSet();
        all.set(0, columns.size());
        exactKey = shape.key().stream().allMatch(this::isComparedAsSpelt);
        feeding = String.join(
                        " ",
                        target.id(),
                        Sql.names(columns.stream().map(TargetColumn::name).toList()),
                        shape.key().stream()
                                .map(i -> i + ":" + shape.fields().get(i).type().postgresql())
                                .toList()
                                .toString())
                .intern();
        List<String> keyNames =
                shape.key().stream().map(i -> columns.get(i).name()).toList();
        List<List<String>> unique = target.indexes().stream()
                .filter(TargetTable.Index::unique)
                .map(TargetTable.Index::columns)
                .toList();
        ordered = target.has(Trait.FOREIGN_KEYS)
                || target.has(Trait.TRIGGERS)
                || target.has(Trait.OTHER_CONSTRAINTS)
                || unique.stream().anyMatch(index -> keyNames.isEmpty() || !index.containsAll(keyNames));
        plain = !ordered
                && !mapping.keepsDeleted()
                && target.columns().stream()
                        .allMatch(column -> columns.contains(column)
                                || column.generated()
                                || column.name().equals(TargetNames.DELETED_AT));
        enforcesKey = unique.stream().anyMatch(keyNames::containsAll);
        // Another index may have a collation by which it cannot find a row.
        boolean indexesKey =
                target.indexes().stream().anyMatch(index -> index.primary() && keyNames.containsAll(index.columns()));
        byIdentity = key.length == 0
                ? new Match(Match.Kind.VALUES, all)
                : indexesKey && !ordered ? new Match(Match.Kind.PRIMARY_KEY, keyColumns) : byKey;
        passesOrdinaryValues = fitters.stream().allMatch(ValueFitter::passesOrdinaryValues);
    }

    private boolean isComparedAsSpelt(int field) {
        TargetColumn column = columns.get(field);
        return switch (shape.fields().get(field).type().family()) {
            case FLOATING -> false;
            case TEXT, LABELS -> column.isBytes() || (column.isText() && !target.comparesLoosely(column));
            default -> true;
        };
    }

    /** Whether the rows of both have the same columns and key, of the same table, and so can share a statement. */
    @SuppressWarnings("ReferenceEquality") // Interned, since every row asks.
    boolean isFedLike(BoundTable other) {
        return feeding == other.feeding;
    }

    /** MariaDB keeps a sequence in a table of one row, and logs each new state of it as an insert. */
    boolean isSequence() {
        return key.length == 0 && shape.fields().getFirst().name().equals("next_not_cached_value");
    }

    /** Whether the event's lines can go to the target as they are. */
    boolean takesAsItIs(EncodedRows event) {
        return passesOrdinaryValues && !event.has(EncodedRows.ODD_DATES | EncodedRows.NULS | EncodedRows.INCOMPLETE);
    }

    /** @throws Refusal if a column cannot hold its value */
    Row fit(Row row, EncodedRows event) {
        if (takesAsItIs(event)) {
            return row;
        }
        Row fitted = row;
        for (int i = 0; i < fitters.size(); i++) {
            String value = mayNeedFitting(i, event) && !row.hasEdits(i) ? row.value(i) : null;
            String stored = value == null ? null : fitters.get(i).fit(value);
            if (value != null && !value.equals(stored)) {
                fitted = fitted.with(i, stored);
            }
        }
        return fitted;
    }

    ValueFitter fitter(int column) {
        return fitters.get(column);
    }

    private boolean mayNeedFitting(int column, EncodedRows event) {
        Family family = shape.fields().get(column).type().family();
        return !fitters.get(column).passesOrdinaryValues()
                || (family == Family.DATE && event.has(EncodedRows.ODD_DATES))
                || ((family == Family.TEXT || family == Family.LABELS || family == Family.JSON)
                        && event.has(EncodedRows.NULS));
    }
}

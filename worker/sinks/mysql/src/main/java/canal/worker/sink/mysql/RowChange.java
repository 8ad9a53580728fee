package canal.worker.sink.mysql;

import static java.util.Objects.requireNonNull;

import canal.worker.binlog.BinlogPosition;
import canal.worker.row.DataType;
import canal.worker.row.RowOperation;
import canal.worker.sink.mysql.RowStatementWriter.Row;
import java.math.BigDecimal;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A row's change as one side of a conflict, in a table whose key it has. */
final class RowChange {
    private final Row row;
    private final TargetTable table;
    private final TargetRows rows;
    private final BitSet key;

    /** All that is known of the row that the change leaves, or of the one that it deletes. */
    private final SqlRowValues result;

    private RowChange(Row row, TargetRows rows, BitSet key) {
        this.row = row;
        this.table = row.table();
        this.rows = rows;
        this.key = key;
        this.result = row.before().overlaidBy(operation() == RowOperation.UPDATE ? row.after() : row.before());
    }

    /** Empty if the target's table has no primary key, or the change does not have all of it. */
    static Optional<RowChange> of(Row row, TargetRows rows) {
        BitSet key = row.table()
                .columnsNamed(rows.keyColumns().stream().map(TargetColumn::name).toList());
        return !key.isEmpty()
                        && key.cardinality() == rows.keyColumns().size()
                        && key.stream().allMatch(row.first()::hasValue)
                ? Optional.of(new RowChange(row, rows, key))
                : Optional.empty();
    }

    /**
     * A change that a snapshot overlaps, as one that must find all of its before-image. The snapshot may have left the row
     * out because of it.
     */
    static Row certain(Row row) {
        return as(
                row.event().operation(),
                row,
                row.first(),
                row.before(),
                row.isWhole() ? requireNonNull(row.whole()) : row.after());
    }

    Row row() {
        return row;
    }

    TargetRows rows() {
        return rows;
    }

    RowOperation operation() {
        return row.event().operation();
    }

    List<String> key() {
        return keyIn(row.first());
    }

    List<String> newKey() {
        return keyIn(result);
    }

    /** The columns that an update has changed, or all of an insert's. */
    BitSet changed() {
        BitSet columns = row.after().present();
        if (operation() == RowOperation.UPDATE) {
            row.after().present().stream()
                    .filter(column -> row.after().hasSame(column, row.before()))
                    .forEach(columns::clear);
        }
        return columns;
    }

    /** Whether the row can be inserted from what the log has of it. */
    boolean isWhole() {
        return result.present().cardinality() == table.columns() && edits().isEmpty();
    }

    /** The JSON columns for which the log has only edits, which make no sense in another document. */
    BitSet edits() {
        var columns = new BitSet();
        result.present().stream()
                .filter(column -> table.field(column).type() == DataType.JSON)
                .filter(column -> {
                    String sql = ValueSql.of(result.sql(column));
                    return !ValueSql.isLiteral(sql)
                            && sql.contains("(" + table.own(column).quoted());
                })
                .forEach(columns::set);
        return columns;
    }

    /** A condition that the target's row holds the column's before-image. For an insert, that is its new value. */
    String expectation(int column) {
        return holds(row.before(), column);
    }

    /** A condition that the target's row holds the column's new value. */
    String arrival(int column) {
        return holds(result, column);
    }

    /** The columns that tell when a row was changed, and so change at both sites whatever else does. */
    BitSet clocks(ConflictRule rule) {
        BitSet columns = table.columnsNamed(List.of(rule.column()));
        result.present().stream()
                .filter(column -> table.own(column).setOnUpdate())
                .forEach(columns::set);
        columns.and(result.present());
        return columns;
    }

    @Nullable
    BigDecimal age(int column) {
        return column < 0 || !result.hasValue(column) ? null : ValueSql.age(ValueSql.shown(sql(result, column)));
    }

    @Nullable
    BigDecimal version(ConflictRule rule) {
        return age(table.columnsNamed(List.of(rule.column())).nextSetBit(0));
    }

    /** SQL for the new value of a column, if it is one of these. */
    @Nullable
    String newValue(String name, BitSet among) {
        int column = table.columnsNamed(List.of(name)).nextSetBit(0);
        return column >= 0 && among.get(column) ? sql(result, column) : null;
    }

    BitSet known() {
        return result.present();
    }

    /** Sets these columns of the target's row, whatever it holds. */
    Row setting(BitSet columns) {
        SqlRowValues identity = row.first().only(key);
        return as(RowOperation.UPDATE, row, identity, identity, result.only(columns));
    }

    Row inserting() {
        return as(RowOperation.INSERT, row, result, result, result);
    }

    /** The target's columns that get the source's values. No other goes into a record. */
    List<TargetColumn> shown() {
        return columns(result.present());
    }

    ConflictTable.Change described(BinlogPosition position) {
        return new ConflictTable.Change(
                table.source(),
                position,
                json(row.first().only(key)),
                operation() == RowOperation.INSERT ? null : json(row.before()),
                operation() == RowOperation.DELETE ? null : json(result));
    }

    private static Row as(
            RowOperation operation, Row row, SqlRowValues first, SqlRowValues before, SqlRowValues after) {
        ApplyInstruction.Rows event = row.event();
        return new Row(
                new ApplyInstruction.Rows(
                        operation, event.offset(), false, event.shape(), event.cascade(), event.rows()),
                row.table(),
                first,
                before,
                after,
                null,
                row.draft(),
                row.failure());
    }

    private String holds(SqlRowValues image, int column) {
        var one = new BitSet();
        one.set(column);
        table.convert(image, one, row.failure());
        return table.clauses().condition(image, column);
    }

    private List<String> keyIn(SqlRowValues image) {
        return rows.keyColumns().stream()
                .map(column ->
                        sql(image, table.columnsNamed(List.of(column.name())).nextSetBit(0)))
                .toList();
    }

    private List<TargetColumn> columns(BitSet columns) {
        return columns.stream().mapToObj(table::own).toList();
    }

    private String json(SqlRowValues image) {
        return ConflictTable.jsonOfSql(
                columns(image.present()),
                image.present().stream().mapToObj(column -> sql(image, column)).toList());
    }

    /** An ENUM or a SET goes by its labels, whose order may differ between the sites. */
    private String sql(SqlRowValues image, int column) {
        String sql = ValueSql.of(image.sql(column));
        TableShape.Field field = table.field(column);
        return image.hasValue(column) && (field.type() == DataType.ENUM || field.type() == DataType.SET)
                ? new EnumLabels(field.spelling())
                        .literal(Long.parseUnsignedLong(sql))
                        .orElse(sql)
                : sql;
    }
}

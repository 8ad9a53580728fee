package canal.worker.verify.source;

import static java.util.stream.Collectors.toSet;

import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ColumnFilter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.TableLayout;
import canal.worker.rules.Mask;
import canal.worker.rules.ResolvedRules;
import canal.worker.schema.TableName;
import canal.worker.schema.UniqueIndex;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.verify.row.Checksum;
import canal.worker.verify.row.ImageReader;
import canal.worker.verify.row.MysqlSelect;
import canal.worker.verify.row.MysqlTable;
import canal.worker.verify.row.Reading;
import canal.worker.verify.row.Shape;
import canal.worker.verify.row.TableReader;
import canal.worker.verify.row.ValueWriter;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A table of a source, with the columns of it that the sink gets. */
public record SourceTable(Source source, MysqlTable table, Shape shape) {

    /** Empty if the server does not have it any more. */
    public static Optional<SourceTable> read(Source source, TableName name) {
        return read(source, name, source.selection());
    }

    /** Under other rules than the spec's. */
    public static Optional<SourceTable> read(Source source, TableName name, ChangeSelection selection) {
        return source.table(name, selection.rulesOf(name))
                .map(table -> new SourceTable(source, table, shapeOf(table, selection.columns())));
    }

    public TableName name() {
        return table.definition().name();
    }

    /** Whether the worker must see its rows to know what the sink gets of them. */
    public boolean hasMasksOrFilters() {
        return table.layout().rules() instanceof ResolvedRules;
    }

    /** @param writers none unless the rows are for a repair */
    public TableReader reader(List<Reading> readings, List<ValueWriter> writers) {
        List<UniqueIndex.KeyPart> parts = index().map(UniqueIndex::parts).orElse(List.of());
        return new TableReader(
                new MysqlSelect(
                        source.connection()::forEachRawRow,
                        table.layout(),
                        from(),
                        shape,
                        shape.columns(),
                        readings,
                        writers),
                shape.key().stream().anyMatch(shape::isMasked)
                        ? null
                        : table.keySql(shape.key(), readings, parts).orElse(null));
    }

    /** Returns before the server has answered. */
    public Supplier<List<Checksum>> checksums(List<Checksum.Term> terms, List<String> conditions) {
        String query = "SELECT " + Checksum.inMysql(shape.columns(), terms) + " FROM " + from();
        return Checksum.ask(
                conditions.stream().map(query::concat).toList(), source.connection()::sendAhead, source.connection());
    }

    /** For the rows of the log, which stores some values otherwise than a query's are packed. */
    public ImageReader imageReader(TableLayout logged, List<Reading> readings, List<ValueWriter> writers) {
        List<Column> columns = shape.columns().stream()
                .map(wanted -> logged.columns().stream()
                        .filter(column ->
                                column.name().equalsIgnoreCase(wanted.name()) && column.type() == wanted.type())
                        .findFirst()
                        .orElseThrow(() -> new Problem(
                                Reason.SCHEMA_MISMATCH, "The log has rows of another version of " + name() + ".")))
                .toList();
        return new ImageReader(shape, columns, readings, writers);
    }

    private String from() {
        return table.from()
                + index().map(index -> " FORCE INDEX (" + DdlRewriter.quoted(index.name()) + ")")
                        .orElse("") + " WHERE ";
    }

    private Optional<UniqueIndex> index() {
        return table.identity().filter(index -> MysqlTable.isVisible(index, source.version()));
    }

    private static Shape shapeOf(MysqlTable table, ColumnFilter filter) {
        TableName name = table.definition().name();
        Predicate<String> kept = filter.of(name);
        List<Column> delivered = table.layout().columns().stream()
                .filter(column -> column.delivered() && kept.test(column.name()))
                .toList();
        // MariaDB does not show that the end of a row's lifetime belongs to the key.
        List<Column> identity = Stream.concat(
                        table.identity().stream()
                                .flatMap(index -> index.parts().stream())
                                .map(part -> table.column(part.column()).orElseThrow()),
                        table.layout().columns().stream().filter(Column::isKey))
                .distinct()
                .toList();
        List<Column> key = delivered.containsAll(identity) ? identity : List.of();
        Function<String, Optional<Mask>> masks = filter.masksOf(name);
        return new Shape(
                Stream.concat(key.stream(), delivered.stream()).distinct().toList(),
                key.size(),
                delivered.stream()
                        .map(Column::name)
                        .filter(column -> masks.apply(column).isPresent())
                        .collect(toSet()));
    }
}

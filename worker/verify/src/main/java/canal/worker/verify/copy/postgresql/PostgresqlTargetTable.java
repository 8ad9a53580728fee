package canal.worker.verify.copy.postgresql;

import static java.util.stream.Collectors.joining;

import canal.worker.mysql.ServerVersion;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TargetColumn;
import canal.worker.sink.postgresql.mapping.TargetNames;
import canal.worker.sink.postgresql.mapping.ValueFitter;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetTables;
import canal.worker.verify.copy.Target;
import canal.worker.verify.copy.TargetTable;
import canal.worker.verify.row.Cells;
import canal.worker.verify.row.Checksum;
import canal.worker.verify.row.Key;
import canal.worker.verify.row.KeySql;
import canal.worker.verify.row.Reading;
import canal.worker.verify.row.Row;
import canal.worker.verify.row.Shape;
import canal.worker.verify.row.TableReader;
import canal.worker.verify.row.ValueWriter;
import com.google.common.collect.Iterables;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table that the PostgreSQL sink writes. A repair keeps its soft deletes and its history as the sink does. */
final class PostgresqlTargetTable implements TargetTable {
    private final TargetConnection connection;
    private final PostgresqlLayout layout;
    private final List<ColumnPair> pairs;
    private final List<ColumnPair.Terms> terms;

    /** The positions of the columns that the target does not compute. */
    private final List<Integer> written;

    private final int keyLength;
    private final TableReader reader;

    PostgresqlTargetTable(
            TargetConnection connection,
            PostgresqlLayout layout,
            Shape shape,
            ServerVersion source,
            ValueFitter.Rules rules) {
        this.connection = connection;
        this.layout = layout;
        this.keyLength = shape.keyLength();
        List<TargetColumn> columns = layout.columns();
        pairs = IntStream.range(0, columns.size())
                .mapToObj(i -> new ColumnPair(
                        shape.columns().get(i),
                        source,
                        columns.get(i),
                        layout.table().toString(),
                        rules))
                .toList();
        terms = pairs.stream().flatMap(pair -> pair.terms().stream()).toList();
        written = IntStream.range(0, columns.size())
                .filter(i -> !columns.get(i).generated())
                .boxed()
                .toList();
        List<TargetColumn> key = columns.subList(0, keyLength);
        List<String> index = layout.indexOfKey(keyLength);
        KeySql keys = index.isEmpty() || !pairs.subList(0, keyLength).stream().allMatch(ColumnPair::isFoundByCell)
                ? null
                : new KeySql(
                        key.stream().map(TargetColumn::quoted).toList(),
                        pairs.subList(0, keyLength).stream()
                                .<UnaryOperator<String>>map(pair -> pair::literal)
                                .toList(),
                        true,
                        index.equals(key.stream().map(TargetColumn::name).toList()));
        reader = new TableReader(
                new PostgresqlSelect(connection, quoted() + " WHERE " + layout.live(), shape, pairs), keys);
    }

    @Override
    public boolean has(Trait trait) {
        return switch (trait) {
            case UNIQUE_KEY -> reader.findsKeys();
            case SAME_ORDER -> pairs.subList(0, keyLength).stream().allMatch(ColumnPair::sortsAlike);
            case OWN_COLUMNS -> layout.hasOwnColumns();
            case FOREIGN_KEYS -> layout.table().has(canal.worker.sink.postgresql.server.TargetTable.Trait.FOREIGN_KEYS);
        };
    }

    @Override
    public Object definition() {
        return layout.table().columns();
    }

    @Override
    public TableReader reader() {
        return reader;
    }

    @Override
    public List<Reading> sourceReadings() {
        return pairs.stream().map(ColumnPair::sourceReading).toList();
    }

    @Override
    public List<ValueWriter> writers() {
        return pairs.stream().map(ColumnPair::writer).toList();
    }

    @Override
    public List<Checksum.Term> sourceTerms() {
        return terms.size() == pairs.size()
                ? terms.stream().map(ColumnPair.Terms::source).toList()
                : List.of();
    }

    @Override
    public List<Checksum> checksums(List<Checksum.Range> ranges, int maxRows) {
        return ranges.stream().map(range -> checksum(range, maxRows)).toList();
    }

    private Checksum checksum(Checksum.Range range, int maxRows) {
        String parts = IntStream.range(0, pairs.size())
                .mapToObj(i -> pairs.get(i).hashed(terms.get(i).target()))
                .collect(joining(", "));
        String query = """
                SELECT count(*), encode(sha256(convert_to(string_agg(line, ','), 'UTF8')), 'hex')
                FROM (SELECT concat_ws(',', %s) AS line FROM %s t WHERE %s ORDER BY %s LIMIT %d) lines""".formatted(
                        parts,
                        quoted(),
                        layout.live() + range.condition(reader.keys()),
                        layout.columns().subList(0, keyLength).stream()
                                .map(column -> "t." + column.quoted())
                                .collect(joining(", ")),
                        maxRows + 1);
        List<@Nullable String> answer =
                PostgresqlTarget.asProblem(() -> connection.rows(query)).getFirst();
        return Checksum.of(answer, Long.parseLong(TargetConnection.cell(answer, 0)) <= maxRows);
    }

    @Override
    public void write(Edits edits) {
        String remove = layout.keepsDeleted()
                ? "UPDATE %s t SET %s = now()".formatted(quoted(), TargetNames.DELETED_AT)
                : "DELETE FROM " + quoted() + " t";
        for (List<Key> keys : Iterables.partition(edits.removed(), TableReader.KEYS_IN_A_STATEMENT)) {
            run(remove + " WHERE " + layout.live() + reader.keys().among(keys), "delete");
        }
        if (!edits.changed().isEmpty()) {
            update(edits.changed());
        }
        if (!edits.added().isEmpty()) {
            insert(edits.added());
        }
    }

    @Override
    public void empty() {
        run("DELETE FROM " + quoted() + " t WHERE " + layout.live() + "TRUE", "delete");
    }

    String quoted() {
        return layout.table().quoted();
    }

    private void update(List<Row> rows) {
        List<Integer> all = IntStream.range(0, pairs.size()).boxed().toList();
        run(
                "UPDATE %s t SET %s FROM (VALUES %s) v (%s) WHERE %s"
                        .formatted(
                                quoted(),
                                written.stream()
                                        .filter(i -> i >= keyLength)
                                        .map(this::equation)
                                        .collect(joining(", ")),
                                rows.stream()
                                        .map(row -> "(" + values(row, all) + ")")
                                        .collect(joining(",")),
                                all.stream().map(PostgresqlTargetTable::alias).collect(joining(", ")),
                                layout.live()
                                        + all.subList(0, keyLength).stream()
                                                .map(this::equation)
                                                .collect(joining(" AND "))),
                "update");
    }

    private void insert(List<Row> rows) {
        if (layout.keepsDeleted() && reader.findsKeys()) {
            connection.execute("DELETE FROM %s WHERE %s%s IS NOT NULL AND %s"
                    .formatted(
                            quoted(),
                            layout.scope(),
                            TargetNames.DELETED_AT,
                            reader.keys().among(rows.stream().map(Row::key).toList())));
        }
        Target.Origin origin = layout.origin();
        String first = origin == null ? "(" : "(" + Sql.literal(origin.value()) + ",";
        run(
                "INSERT INTO %s AS t (%s) OVERRIDING SYSTEM VALUE VALUES %s"
                        .formatted(
                                quoted(),
                                Stream.concat(
                                                layout.originColumn().stream(),
                                                written.stream().map(layout.columns()::get))
                                        .map(TargetColumn::quoted)
                                        .collect(joining(", ")),
                                rows.stream()
                                        .map(row -> first + values(row, written) + ")")
                                        .collect(joining(","))),
                "insert");
    }

    /** A NULL has its column's type too, or a list of nothing else would be text. */
    private String values(Row row, List<Integer> columns) {
        return columns.stream()
                .map(i -> row.values().get(i).equals("NULL")
                        ? pairs.get(i).literal(Cells.NULL)
                        : row.values().get(i))
                .collect(joining(","));
    }

    private String equation(int column) {
        return layout.columns().get(column).quoted() + " = v." + alias(column);
    }

    private static String alias(int column) {
        return "\"cell " + column + '"';
    }

    /** @param change a statement on the table {@code t} */
    private void run(String change, String operation) {
        if (!layout.history()) {
            connection.execute(change);
            return;
        }
        List<String> names = TargetTables.versioned(layout.table()).stream()
                .map(TargetColumn::quoted)
                .toList();
        connection.execute(
                "WITH changed AS (%s RETURNING %s) INSERT INTO %s (%s, %s, %s) SELECT *, now(), '%s' FROM changed"
                        .formatted(
                                change,
                                names.stream().map(name -> "t." + name).collect(joining(", ")),
                                Sql.name(TargetNames.history(layout.table().name())),
                                String.join(", ", names),
                                TargetNames.CHANGED_AT,
                                TargetNames.OPERATION,
                                operation));
    }
}

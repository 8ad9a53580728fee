package canal.worker.verify.copy.mysql;

import static java.util.stream.Collectors.joining;

import canal.worker.mysql.ServerVersion;
import canal.worker.mysql.SqlLiterals;
import canal.worker.row.Column;
import canal.worker.schema.UniqueIndex;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.verify.copy.Target;
import canal.worker.verify.copy.TargetTable;
import canal.worker.verify.row.Cells;
import canal.worker.verify.row.Checksum;
import canal.worker.verify.row.Family;
import canal.worker.verify.row.Key;
import canal.worker.verify.row.KeySql;
import canal.worker.verify.row.MysqlSelect;
import canal.worker.verify.row.MysqlTable;
import canal.worker.verify.row.Reading;
import canal.worker.verify.row.Row;
import canal.worker.verify.row.Shape;
import canal.worker.verify.row.TableReader;
import canal.worker.verify.row.ValueWriter;
import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table that the MySQL sink writes. */
final class MysqlTargetTable implements TargetTable {
    private static final int STATEMENT_BYTES = 512 * 1024;
    private static final Pattern GENERATED = Pattern.compile("VIRTUAL|STORED|PERSISTENT");
    private static final int EXTRA = 5;

    private final MysqlTarget target;
    private final MysqlTable table;
    private final String name;
    private final Shape shape;
    private final Target.@Nullable Origin origin;
    private final List<Column> columns;
    private final List<ColumnPair> pairs = new ArrayList<>();

    /** The positions of the columns that the target does not compute. */
    private final List<Integer> written = new ArrayList<>();

    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    private final String from;
    private final TableReader reader;

    MysqlTargetTable(
            MysqlTarget target,
            MysqlTable table,
            MysqlTable source,
            ServerVersion sourceServer,
            Shape shape,
            Target.@Nullable Origin origin) {
        this.target = target;
        this.table = table;
        this.name = MysqlTable.quoted(table.definition().name());
        this.shape = shape;
        this.origin = origin;
        this.columns = shape.columns().stream()
                .map(column -> table.column(column.name()).orElseThrow())
                .toList();
        pair(sourceServer);
        List<Reading> readings = pairs.stream().map(ColumnPair::target).toList();
        Optional<UniqueIndex> index = indexOfKey();
        KeySql keys = index.flatMap(found -> table.keySql(
                        columns.subList(0, shape.keyLength()),
                        readings,
                        found.parts()
                                .subList(origin == null ? 0 : 1, found.parts().size())))
                .orElse(null);
        from = name
                + index.map(found -> " FORCE INDEX (" + DdlRewriter.quoted(found.name()) + ")")
                        .orElse("")
                + " WHERE " + scope();
        reader = new TableReader(
                new MysqlSelect(
                        target.connection()::forEachRawRow, table.layout(), from, shape, columns, readings, List.of()),
                keys);
        if (keys != null) {
            traits.add(Trait.UNIQUE_KEY);
        }
        if (IntStream.range(0, shape.keyLength()).allMatch(i -> sortsAlike(source, i))) {
            traits.add(Trait.SAME_ORDER);
        }
    }

    @Override
    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    @Override
    public Object definition() {
        return List.of(table.definition(), table.indexes());
    }

    @Override
    public TableReader reader() {
        return reader;
    }

    @Override
    public List<Reading> sourceReadings() {
        return pairs.stream().map(ColumnPair::source).toList();
    }

    @Override
    public List<ValueWriter> writers() {
        return pairs.stream().map(ColumnPair::writer).toList();
    }

    @Override
    public List<Checksum.Term> sourceTerms() {
        List<Checksum.Term> terms =
                pairs.stream().flatMap(pair -> Stream.ofNullable(pair.term())).toList();
        return terms.size() == pairs.size() ? terms : List.of();
    }

    @Override
    public List<Checksum> checksums(List<Checksum.Range> ranges, int maxRows) {
        String query = "SELECT " + Checksum.inMysql(columns, sourceTerms()) + " FROM " + from;
        return Checksum.ask(
                        ranges.stream()
                                .map(range -> query + range.condition(reader.keys()))
                                .toList(),
                        target.connection()::sendAhead,
                        target.connection())
                .get();
    }

    /** A changed row is deleted and inserted where that loses nothing. It is faster, and lets rows swap unique values. */
    @Override
    public void write(Edits edits) {
        List<Row> replaced = has(Trait.OWN_COLUMNS) ? List.of() : edits.changed();
        for (List<Key> keys : Iterables.partition(
                Iterables.concat(
                        edits.removed(), replaced.stream().map(Row::key).toList()),
                TableReader.KEYS_IN_A_STATEMENT)) {
            target.write(Cells.ofText(
                    "DELETE FROM " + name + " WHERE " + scope() + reader.keys().among(keys)));
        }
        if (has(Trait.OWN_COLUMNS)) {
            send("", ";", edits.changed().stream().map(this::update));
        }
        String list = Stream.concat(
                        Stream.ofNullable(origin).map(Target.Origin::column),
                        written.stream().map(i -> columns.get(i).name()))
                .map(DdlRewriter::quoted)
                .collect(joining(","));
        send(
                Cells.ofText("INSERT INTO " + name + " (" + list + ") VALUES "),
                ",",
                Stream.concat(replaced.stream(), edits.added().stream()).map(this::tuple));
    }

    @Override
    public void empty() {
        target.write(Cells.ofText("DELETE FROM " + name + " WHERE " + scope() + "TRUE"));
    }

    private void pair(ServerVersion sourceServer) {
        var ordinary = new TreeSet<String>(String.CASE_INSENSITIVE_ORDER);
        target.connection().forEachRow("SHOW COLUMNS FROM " + name, row -> {
            if (!GENERATED.matcher(MysqlTarget.cell(row, EXTRA)).find()) {
                ordinary.add(MysqlTarget.cell(row, 0));
            }
        });
        for (int i = 0; i < columns.size(); i++) {
            boolean computed = !ordinary.remove(columns.get(i).name());
            if (!computed) {
                written.add(i);
            }
            pairs.add(
                    computed && i >= shape.keyLength() && !shape.masked().isEmpty()
                            ? ColumnPair.IGNORED
                            : ColumnPair.of(
                                    shape.columns().get(i),
                                    sourceServer,
                                    columns.get(i),
                                    target.connection().version()));
        }
        if (ordinary.size() > (origin == null ? 0 : 1)) {
            traits.add(Trait.OWN_COLUMNS);
        }
    }

    /** A unique index on the origin, if there is one, and then on the key's columns in any order. */
    private Optional<UniqueIndex> indexOfKey() {
        List<String> wanted = Stream.concat(
                        Stream.ofNullable(origin).map(Target.Origin::column),
                        shape.key().stream().map(Column::name))
                .toList();
        return table.indexes().stream()
                .filter(index -> shape.hasKey()
                        && MysqlTable.identifies(index)
                        && MysqlTable.isVisible(index, target.connection().version())
                        && index.parts().size() == wanted.size()
                        && (origin == null || index.parts().getFirst().column().equalsIgnoreCase(origin.column()))
                        && index.parts().stream()
                                .allMatch(part -> wanted.stream().anyMatch(part.column()::equalsIgnoreCase)))
                .findFirst();
    }

    private boolean sortsAlike(MysqlTable source, int column) {
        Column theirs = shape.columns().get(column);
        Column ours = columns.get(column);
        return Family.of(theirs) == Family.of(ours)
                && source.collationOf(theirs).equals(table.collationOf(ours));
    }

    /** Empty, or a condition and AND. */
    private String scope() {
        return origin == null
                ? ""
                : DdlRewriter.quoted(origin.column()) + " = " + SqlLiterals.text(origin.value()) + " AND ";
    }

    private String update(Row row) {
        return Cells.ofText("UPDATE " + name + " SET ")
                + written.stream()
                        .map(i -> Cells.ofText(DdlRewriter.quoted(columns.get(i).name())) + "="
                                + row.values().get(i))
                        .collect(joining(","))
                + Cells.ofText(" WHERE " + scope() + reader.keys().among(List.of(row.key())));
    }

    private String tuple(Row row) {
        return Stream.concat(
                        Stream.ofNullable(origin).map(own -> SqlLiterals.text(own.value())),
                        written.stream().map(row.values()::get))
                .collect(joining(",", "(", ")"));
    }

    private void send(String start, String separator, Stream<String> items) {
        var sql = new StringBuilder();
        items.forEach(item -> {
            if (!sql.isEmpty() && sql.length() + item.length() > STATEMENT_BYTES) {
                target.write(sql.toString());
                sql.setLength(0);
            }
            sql.append(sql.isEmpty() ? start : separator).append(item);
        });
        if (!sql.isEmpty()) {
            target.write(sql.toString());
        }
    }
}

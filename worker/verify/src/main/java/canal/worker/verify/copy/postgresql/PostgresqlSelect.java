package canal.worker.verify.copy.postgresql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.verify.row.Cells;
import canal.worker.verify.row.Key;
import canal.worker.verify.row.Row;
import canal.worker.verify.row.Shape;
import canal.worker.verify.row.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads rows by COPY, which hands over one at a time however many and however wide they are. */
final class PostgresqlSelect implements TableReader.Select {
    private final TargetConnection connection;
    private final String from;
    private final Shape shape;
    private final List<ColumnPair> pairs;

    /** @param from what follows FROM, up to a condition */
    PostgresqlSelect(TargetConnection connection, String from, Shape shape, List<ColumnPair> pairs) {
        this.connection = connection;
        this.from = from;
        this.shape = shape;
        this.pairs = pairs;
    }

    @Override
    public TableReader.Page rows(String clauses, Consumer<Row> action) {
        var last = new AtomicReference<@Nullable Key>();
        long rows = copy(pairs.size(), clauses, cells -> {
            Row row = shape.row(cells, List.of());
            last.set(row.key());
            action.accept(row);
        });
        return new TableReader.Page(rows, last.get());
    }

    @Override
    public Optional<Key> key(String clauses) {
        var keys = new ArrayList<Key>();
        copy(shape.keyLength(), clauses, cells -> keys.add(new Key(cells)));
        return keys.stream().findFirst();
    }

    private long copy(int columns, String clauses, Consumer<List<String>> action) {
        // With names of their own, no expression can take a column's place in ORDER BY.
        String list = IntStream.range(0, columns)
                .mapToObj(i -> pairs.get(i).selected() + " AS \"cell " + i + '"')
                .collect(joining(", "));
        return PostgresqlTarget.asProblem(() -> connection.copyOut(
                "COPY (SELECT " + list + " FROM " + from + clauses + ") TO STDOUT",
                line -> action.accept(cells(line, columns))));
    }

    private List<String> cells(byte[] line, int columns) {
        var cells = new ArrayList<String>(columns);
        for (int at = 0; cells.size() < columns; at++) {
            boolean isNull = line[at] == '\\' && line[at + 1] == 'N';
            int start = at;
            int end = at;
            for (; line[at] != '\t' && line[at] != '\n'; at++) {
                line[end++] = line[at] == '\\' ? unescaped(line[++at]) : line[at];
            }
            String cell = isNull
                    ? Cells.NULL
                    : pairs.get(cells.size()).cell(new String(line, start, end - start, ISO_8859_1));
            cells.add(cells.size() < shape.keyLength() ? cell : Cells.shortened(cell));
        }
        return cells;
    }

    private static byte unescaped(byte letter) {
        return switch (letter) {
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'v' -> 0x0B;
            default -> letter;
        };
    }
}

package canal.worker.sink.mysql;

import canal.worker.schema.sql.QualifiedName;
import canal.worker.source.ServerNames;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes the marks of one connection's commits. The runner's thread changes it, and any connection's may ask for a mark. */
final class Marks {
    /** A mark must fit its column, with several hops. */
    private static final int MAX_TABLES = 500;

    private final String stream;
    private final ConflictRule rule;
    private final boolean renames;
    private final Map<QualifiedName, String> tables = new HashMap<>();
    private final Map<String, String> schemas = new HashMap<>();
    private final List<String> target = new ArrayList<>();
    private SinkMemory memory;
    private long serial;
    private @Nullable String source;
    private List<Mark.Hop> earlier = List.of();

    /** @param last the one that the row holds */
    Marks(MysqlSettings settings, String stream, @Nullable Mark last, List<String> targetServer) {
        this.stream = stream;
        this.rule = settings.conflicts();
        this.renames = !settings.renames().isEmpty();
        this.memory = (last == null ? SinkMemory.EMPTY : last.memory()).withTarget(targetServer);
        this.serial = last == null ? 0 : last.serial();
        target.add(ServerNames.digest(stream));
        target.addAll(memory.target());
    }

    String stream() {
        return stream;
    }

    /** All names under which a path may have the target. */
    List<String> target() {
        return target;
    }

    synchronized SinkMemory memory() {
        return memory;
    }

    synchronized void remember(UnaryOperator<SinkMemory> change) {
        memory = change.apply(memory);
    }

    /** Whether changes that have come this way may share a commit with those so far. */
    synchronized boolean isFor(String from, List<Mark.Hop> path) {
        return from.equals(source) && path.equals(earlier);
    }

    /** The commits from now on are of changes that have taken this path to that source. */
    synchronized void begin(String from, List<Mark.Hop> path) {
        source = from;
        earlier = path;
        tables.clear();
        schemas.clear();
    }

    /** They include changes of this table of the source's. */
    void include(QualifiedName table) {
        if (renames) {
            includeRenamed(table);
        }
    }

    /** @param thread see {@link Mark} for it and the others */
    synchronized Mark next(String ddl, long thread, @Nullable Offers offers) {
        var path = new ArrayList<>(earlier);
        if (source != null) {
            Collection<String> all = tables.size() < MAX_TABLES ? tables.values() : schemas.values();
            List<String> names = all.size() < MAX_TABLES ? all.stream().sorted().toList() : List.of(Mark.ANY);
            path.add(new Mark.Hop(memory.source(source).site(), names));
        }
        return new Mark(Mark.FORMAT, stream, ++serial, rule.toString(), path, memory, ddl, thread, offers);
    }

    private synchronized void includeRenamed(QualifiedName table) {
        if (tables.size() < MAX_TABLES && !tables.containsKey(table)) {
            tables.put(table, Mark.nameOf(table));
            memory = memory.reading(table);
        }
        if (schemas.size() < MAX_TABLES) {
            schemas.computeIfAbsent(table.schema(), _ -> Mark.schemaOf(table));
        }
    }
}

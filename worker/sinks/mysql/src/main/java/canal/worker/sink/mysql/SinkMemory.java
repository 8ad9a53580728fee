package canal.worker.sink.mysql;

import static java.util.Objects.requireNonNullElse;

import canal.worker.schema.sql.QualifiedName;
import canal.worker.source.ServerNames;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a sink has learnt of the sites around it. It is part of each {@link Mark}, so it commits with the bookmark.
 *
 * @param target the names that the target's servers have had
 * @param sources by their names in the spec
 * @param reads the sources' tables, or past a limit their schemas. Only a sink that renames keeps them
 * @param filling the snapshot that is running, and then the tables that it found empty in the target
 * @param conflicts how many it has resolved
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
@JsonIgnoreProperties(ignoreUnknown = true)
record SinkMemory(
        List<String> target, Map<String, Source> sources, List<String> reads, List<String> filling, long conflicts) {
    static final SinkMemory EMPTY = new SinkMemory(List.of(), Map.of(), List.of(), List.of(), 0);

    private static final int MAX_SERVER_NAMES = 12;
    private static final int MAX_SINKS = 64;
    private static final int MAX_TABLES_READ = 16;
    private static final int MAX_READS = 48;
    private static final int MAX_FILLING = 500;

    /**
     * @param servers the names of the server that is read
     * @param sinks the names of the sinks whose marks its log has shown
     * @param announced by those names
     */
    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    @JsonIgnoreProperties(ignoreUnknown = true)
    record Source(List<String> servers, List<String> sinks, Map<String, Announcement> announced) {
        static final Source UNKNOWN = new Source(List.of(), List.of(), Map.of());

        Source {
            servers = List.copyOf(requireNonNullElse(servers, List.of()));
            sinks = List.copyOf(requireNonNullElse(sinks, List.of()));
            announced = Map.copyOf(requireNonNullElse(announced, Map.of()));
        }

        List<String> site() {
            var names = new ArrayList<>(servers);
            names.addAll(sinks);
            return names;
        }

        Source servedBy(List<String> names) {
            return new Source(names, sinks, announced);
        }

        /** @param seconds the time of the mark's event */
        Source after(Mark mark, long seconds) {
            if (mark.stream().isEmpty()) {
                return this;
            }
            String sink = ServerNames.digest(mark.stream());
            if (mark.thread() == 0 && sinks.contains(sink) && !announced.containsKey(sink)) {
                return this;
            }
            List<String> known = latest(sinks, List.of(sink), MAX_SINKS);
            var open = new TreeMap<>(announced);
            open.keySet().removeIf(name -> name.equals(sink) || !known.contains(name));
            if (mark.thread() != 0) {
                open.put(sink, new Announcement(mark.thread(), seconds, mark.path()));
            }
            return new Source(servers, known, open);
        }

        /** The path of a statement that a sink has run. A server uses a connection's id again after a restart. */
        Optional<List<Mark.Hop>> pathOf(long thread, long seconds) {
            return announced.values().stream()
                    .filter(each -> each.thread() == thread && each.seconds() == seconds)
                    .map(Announcement::path)
                    .findFirst();
        }
    }

    /** A sink is about to run DDL on that connection, whose clock it has set to that time. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    record Announcement(long thread, long seconds, List<Mark.Hop> path) {
        Announcement {
            path = List.copyOf(requireNonNullElse(path, List.of()));
        }
    }

    SinkMemory {
        target = List.copyOf(requireNonNullElse(target, List.of()));
        sources = Map.copyOf(requireNonNullElse(sources, Map.of()));
        reads = List.copyOf(requireNonNullElse(reads, List.of()));
        filling = List.copyOf(requireNonNullElse(filling, List.of()));
    }

    Source source(String name) {
        return sources.getOrDefault(name, Source.UNKNOWN);
    }

    SinkMemory with(String name, Source source) {
        var all = new TreeMap<>(sources);
        all.put(name, source);
        return new SinkMemory(target, all, reads, filling, conflicts);
    }

    SinkMemory withTarget(List<String> names) {
        return new SinkMemory(latest(target, names, MAX_SERVER_NAMES), sources, reads, filling, conflicts);
    }

    SinkMemory withConflict() {
        return new SinkMemory(target, sources, reads, filling, conflicts + 1);
    }

    boolean hasRead(QualifiedName table) {
        return Mark.covers(reads, table);
    }

    SinkMemory reading(QualifiedName table) {
        if (hasRead(table)) {
            return this;
        }
        var more = new ArrayList<>(reads);
        more.add(
                reads.size() < MAX_TABLES_READ
                        ? Mark.nameOf(table)
                        : reads.size() < MAX_READS ? Mark.schemaOf(table) : Mark.ANY);
        return new SinkMemory(target, sources, more, filling, conflicts);
    }

    boolean isFilling(String snapshot, QualifiedName table) {
        return filling.indexOf(ServerNames.digest(snapshot)) == 0 && filling.contains(Mark.nameOf(table));
    }

    SinkMemory filling(String snapshot, QualifiedName table) {
        String name = ServerNames.digest(snapshot);
        List<String> tables = filling.indexOf(name) == 0 ? filling.subList(1, filling.size()) : List.of();
        var all = new ArrayList<>(List.of(name));
        all.addAll(latest(tables, List.of(Mark.nameOf(table)), MAX_FILLING));
        return new SinkMemory(target, sources, reads, all, conflicts);
    }

    SinkMemory notFilling(QualifiedName table) {
        var rest = new ArrayList<>(filling);
        return rest.remove(Mark.nameOf(table)) ? new SinkMemory(target, sources, reads, rest, conflicts) : this;
    }

    SinkMemory fillingNothing() {
        return new SinkMemory(target, sources, reads, List.of(), conflicts);
    }

    private static List<String> latest(List<String> known, List<String> seen, int limit) {
        var all = new ArrayList<>(known);
        all.removeAll(seen);
        all.addAll(seen);
        return List.copyOf(all.subList(Math.max(0, all.size() - limit), all.size()));
    }
}

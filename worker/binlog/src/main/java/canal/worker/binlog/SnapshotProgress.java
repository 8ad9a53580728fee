package canal.worker.binlog;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How far a source's snapshots have come at a cursor. Checkpoints and bookmarks store it under these component names,
 * so a component that is renamed needs its old name in {@code CheckpointFormat}.
 *
 * @param finished the requests that are done
 */
public record SnapshotProgress(List<Totals> finished, Task task) {
    public static final SnapshotProgress NONE = new SnapshotProgress(List.of(), Task.NONE);

    public boolean hasFinished(String request) {
        return finished.stream().anyMatch(totals -> totals.request().equals(request));
    }

    /** The requests of which any rows lie before the cursor. */
    public Stream<String> begun() {
        boolean underWay = task.totals().rows() > 0 || task.totals().tables() > 0;
        return Stream.concat(finished.stream(), underWay ? Stream.of(task.totals()) : Stream.empty())
                .map(Totals::request);
    }

    /** The progress as it was before these requests started. */
    public SnapshotProgress before(Set<String> requests) {
        List<Totals> kept = finished.stream()
                .filter(totals -> !requests.contains(totals.request()))
                .toList();
        return new SnapshotProgress(kept, requests.contains(task.totals().request()) ? Task.NONE : task);
    }

    /**
     * The totals of one request.
     *
     * @param tables how many have been read to their end
     * @param refused the first few that an earlier release skipped because they had no key
     */
    public record Totals(String request, int tables, long rows, List<Table> refused) {}

    /**
     * The request in progress. It takes its tables in the order of their names, so that it needs no list of them.
     *
     * @param passed the last table that it has begun in that order
     * @param again earlier tables that must be read again, because a rename gave the name to other rows or a cascade
     *     could not be applied to them
     */
    public record Task(Totals totals, Table passed, List<Table> again, TableProgress tableProgress) {
        public static final Task NONE = of("");

        public static Task of(String request) {
            return new Task(new Totals(request, 0, 0, List.of()), Table.NONE, List.of(), TableProgress.NONE);
        }
    }

    /**
     * How far the snapshot of one table has come.
     *
     * @param keyOrder the types, collations and directions of the key, without which the last key means nothing
     * @param lastKey one SQL literal for each key column, or empty before the first row
     */
    public record TableProgress(
            Table table, long rows, List<String> keyColumns, String keyOrder, List<String> lastKey) {
        private static final String WHOLE = "whole";

        public static final TableProgress NONE = startOf(Table.NONE);

        public static TableProgress startOf(Table table) {
            return new TableProgress(table, 0, List.of(), "", List.of());
        }

        /** For a table that is read in one go, after consumers have been told to empty it. */
        public static TableProgress wholeOf(Table table, long rows) {
            return new TableProgress(table, rows, List.of(), WHOLE, List.of());
        }

        /** Not named as a getter, which would be stored. */
        public boolean readsWhole() {
            return keyOrder.equals(WHOLE);
        }
    }

    public record Table(String schema, String name) implements Comparable<Table> {
        /** Sorts before every table. */
        public static final Table NONE = new Table("", "");

        @Override
        public int compareTo(Table other) {
            int bySchema = schema.compareTo(other.schema);
            return bySchema != 0 ? bySchema : name.compareTo(other.name);
        }

        @Override
        public String toString() {
            return schema + "." + name;
        }
    }
}

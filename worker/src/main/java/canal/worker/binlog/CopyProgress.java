package canal.worker.binlog;

import java.util.List;

/**
 * Which of a source's existing rows lie before a cursor. Checkpoints and bookmarks hold it under these very names.
 *
 * @param finished the requests that are done
 */
public record CopyProgress(List<Tally> finished, Task task) {
    public static final CopyProgress NONE = new CopyProgress(List.of(), Task.NONE);

    /**
     * What one request has come to.
     *
     * @param tables those that are copied to their end
     * @param refused the first few that have no usable key
     */
    public record Tally(String request, int tables, long rows, List<Table> refused) {}

    /**
     * The request at hand. It takes its tables in the order of their names, so that it needs no list of them.
     *
     * @param passed the last table that it has begun in that order
     * @param again tables up to that one to which a rename has brought other rows
     */
    public record Task(Tally tally, Table passed, List<Table> again, Place place) {
        public static final Task NONE = of("");

        public static Task of(String request) {
            return new Task(new Tally(request, 0, 0, List.of()), Table.NONE, List.of(), Place.NONE);
        }
    }

    /**
     * How far one table is copied.
     *
     * @param keyOrder the types, collations and directions of the key, without which the last key means nothing
     * @param lastKey one SQL literal for each key column, or empty before the first row
     */
    public record Place(Table table, long rows, List<String> keyColumns, String keyOrder, List<String> lastKey) {
        public static final Place NONE = startOf(Table.NONE);

        public static Place startOf(Table table) {
            return new Place(table, 0, List.of(), "", List.of());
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

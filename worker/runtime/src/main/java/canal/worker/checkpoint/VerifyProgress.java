package canal.worker.checkpoint;

import java.util.List;

/**
 * How far a verify operation has come. It holds no value of a row. The checkpoint stores this record, so its components
 * keep their names.
 *
 * @param after the place of the last table that is done, after which a new leader goes on. Empty at first
 * @param table the one under way, or empty
 * @param tableRows of that one so far. They are not in {@code rows}
 * @param tables how many are done, the different ones and those that could not be compared included
 * @param notes on the first few that are not simply equal
 */
public record VerifyProgress(
        String after,
        String table,
        long tableRows,
        int percent,
        int tables,
        int differentTables,
        int unknownTables,
        long rows,
        long differentRows,
        long repairedRows,
        List<String> notes) {
    public static final VerifyProgress NONE = new VerifyProgress("", "", 0, 0, 0, 0, 0, 0, 0, 0, List.of());

    /** Stands for a sink of which nothing is known. */
    public static final VerifyProgress REFUSED = new VerifyProgress("", "", 0, 100, 0, 0, 1, 0, 0, 0, List.of());

    public VerifyProgress at(String name, long rowsOfIt, int percentOfAll) {
        return new VerifyProgress(
                after,
                name,
                rowsOfIt,
                percentOfAll,
                tables,
                differentTables,
                unknownTables,
                rows,
                differentRows,
                repairedRows,
                notes);
    }

    /** For showing several sinks as one. */
    public VerifyProgress plus(VerifyProgress other) {
        return new VerifyProgress(
                "",
                table.isEmpty() ? other.table : table,
                tableRows + other.tableRows,
                Math.min(percent, other.percent),
                tables + other.tables,
                differentTables + other.differentTables,
                unknownTables + other.unknownTables,
                rows + other.rows,
                differentRows + other.differentRows,
                repairedRows + other.repairedRows,
                List.of());
    }
}

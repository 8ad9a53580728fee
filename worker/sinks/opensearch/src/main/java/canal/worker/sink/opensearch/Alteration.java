package canal.worker.sink.opensearch;

import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Where the values of a table's new columns come from. A column that is not mentioned keeps those of its namesake.
 * Columns are named in lower case.
 *
 * @param renamed the earlier names, by the new ones
 * @param added the columns that ADD names
 * @param ifMissing those of them that it leaves alone if they exist
 * @param restated the columns that CHANGE and MODIFY name
 * @param required the columns that are NOT NULL
 * @param values the JSON with which an added column is filled, if that is known
 * @param localTimes the same for a TIMESTAMP, in the statement's zone
 * @param clocks the added columns that are filled with the statement's time
 * @param opaque the columns whose values nothing here can work out
 * @param lenient whether the server cuts a value that no longer fits, and does not refuse the statement
 * @param zone the statement's, as the server names it, or empty
 */
record Alteration(
        Map<String, String> renamed,
        Set<String> dropped,
        Set<String> added,
        Set<String> ifMissing,
        Set<String> restated,
        Set<String> required,
        Map<String, String> values,
        Map<String, String> localTimes,
        Set<String> clocks,
        Set<String> opaque,
        boolean lenient,
        String zone,
        long epochMicros) {

    /** For columns that have changed with no statement: in the spec, or by DDL that was passed over. */
    static final Alteration UNSTATED = new Alteration(
            Map.of(), Set.of(), Set.of(), Set.of(), Set.of(), Set.of(), Map.of(), Map.of(), Set.of(), Set.of(), false,
            "", 0);

    /** Whether no column is left under this name. */
    boolean removes(String column) {
        String name = folded(column);
        return dropped.contains(name) || (renamed.containsValue(name) && !renamed.containsKey(name));
    }

    static String folded(String column) {
        return column.toLowerCase(Locale.ROOT);
    }
}

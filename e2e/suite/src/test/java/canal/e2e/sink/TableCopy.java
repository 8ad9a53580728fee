package canal.e2e.sink;

import canal.e2e.Manifest;
import java.util.List;
import java.util.Map;

/** A real server that a sink writes to, seen as a copy of the source's tables. */
public interface TableCopy extends AutoCloseable {
    /** The manifest with a sink that sends every captured table to this server. */
    Manifest addressedBy(Manifest manifest);

    /**
     * The table's rows in any order, with all that the sink has confirmed, or none if the table has not arrived.
     *
     * <p>Values are spelled as SELECT spells them in UTC, and bytes are the characters of ISO 8859-1. A null may be
     * left out. JSON, floating-point numbers and fractions of a second are compared by value, and columns that the
     * source no longer has are ignored.
     */
    List<Map<String, String>> rows(SourceTable table);

    /** Whether an ENUM or SET is given by its labels. If not, it is given as its number. */
    default boolean hasLabels() {
        return true;
    }

    /** What {@link #rows} gives for a value that is not null. It differs only where the sink's page states a rule. */
    default String expected(String type, String value) {
        return value;
    }

    @Override
    void close();
}

package canal.e2e.sink;

import java.util.List;
import java.util.Map;

/**
 * A table of the source, as it is now.
 *
 * @param types each column's type without its arguments, such as {@code varchar}
 * @param key the columns of the primary key, if it has one
 */
public record SourceTable(String database, String name, Map<String, String> types, List<String> key) {}

package canal.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import java.util.stream.Stream;

/** What one of several sinks takes of the destination's tables. It narrows {@link TablesSpec}, and never widens it. */
public record SinkTablesSpec(
        @JsonPropertyDescription("Patterns as in spec.tables.include. Empty means all that the destination captures.")
        @Size(max = MAX_ENTRIES)
        List<String> include,

        @JsonPropertyDescription("Patterns of tables to leave out of this sink.") @Size(max = MAX_ENTRIES)
        List<String> exclude,

        @JsonPropertyDescription("Rules as in spec.tables.columns, which hold together with those.")
        @Size(max = MAX_ENTRIES)
        List<TablesSpec.Columns> columns,

        @JsonPropertyDescription("Conditions as in spec.tables.rows, which hold together with those.")
        @Size(max = MAX_ENTRIES)
        List<TablesSpec.Rows> rows) {

    static final SinkTablesSpec ALL = new SinkTablesSpec(List.of(), List.of(), List.of(), List.of());
    static final int MAX_ENTRIES = 200;

    public SinkTablesSpec {
        include = Defaults.list(include);
        exclude = Defaults.list(exclude);
        columns = Defaults.list(columns);
        rows = Defaults.list(rows);
    }

    /** With all but {@link #include}, since two lists of patterns that must both match cannot be written as one. */
    TablesSpec addedTo(TablesSpec whole) {
        return new TablesSpec(
                whole.include(),
                both(whole.exclude(), exclude),
                both(whole.columns(), columns),
                whole.hashKeySecretRef(),
                both(whole.rows(), rows),
                whole.definitions());
    }

    private static <T> List<T> both(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}

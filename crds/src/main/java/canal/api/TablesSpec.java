package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ValidationRule(
        value =
                "has(self.hashKeySecretRef) || !has(self.columns) || self.columns.all(rule, !has(rule.mask) || rule.mask.all(mask, mask.with != 'Hash'))",
        message = TablesSpec.NEEDS_HASH_KEY)
public record TablesSpec(
        @JsonPropertyDescription(
                "RE2 patterns, each matched against the whole of schema.table, ignoring case. Empty means all but the system schemas.")
        @Size(max = MAX_ENTRIES)
        List<String> include,

        @JsonPropertyDescription("Patterns of tables to leave out, even if include matches them.")
        @Size(max = MAX_ENTRIES)
        List<String> exclude,

        @JsonPropertyDescription(
                "The columns to deliver and to mask, for tables that should not be delivered as they are.")
        @Size(max = MAX_ENTRIES)
        List<Columns> columns,

        @JsonPropertyDescription(
                "The key of every mask with Hash: at least 16 random bytes of text. Another key gives other hashes.")
        @Nullable
        SecretKeyRef hashKeySecretRef,

        @JsonPropertyDescription("The rows to deliver, for tables of which only some are wanted.")
        @Size(max = MAX_ENTRIES)
        List<Rows> rows,

        @JsonPropertyDescription(
                "What a table looks like at the place where the stream has stopped with SchemaUnknown or SchemaMismatch.")
        @Size(max = MAX_ENTRIES)
        List<Definition> definitions) {

    public static final TablesSpec DEFAULT =
            new TablesSpec(List.of(), List.of(), List.of(), null, List.of(), List.of());

    static final int MAX_ENTRIES = 2000;
    static final int MAX_PATTERN_LENGTH = 4096;
    static final int MAX_MASKS = 200;
    static final int MAX_WHERE_LENGTH = 8192;
    static final String NEEDS_HASH_KEY = "a mask with Hash needs a key: give hashKeySecretRef";
    static final String NEEDS_COLUMNS = "name some columns in include, exclude or mask";
    static final String PLACE = "^.+:[0-9]{1,18}$";
    static final String TABLE = "^.+\\..+$";

    public TablesSpec {
        include = Defaults.list(include);
        exclude = Defaults.list(exclude);
        columns = Defaults.list(columns);
        rows = Defaults.list(rows);
        definitions = Defaults.list(definitions);
    }

    @ValidationRule(
            value =
                    "(has(self.include) && self.include.size() > 0) || (has(self.exclude) && self.exclude.size() > 0) || (has(self.mask) && self.mask.size() > 0)",
            message = NEEDS_COLUMNS)
    public record Columns(
            @JsonPropertyDescription("The table, as schema.table. Not a pattern.")
            @Required
            @Pattern(TABLE)
            @Size(max = 129)
            String table,

            @JsonPropertyDescription("Deliver only these columns.")
            List<String> include,

            @JsonPropertyDescription("Leave these columns out.")
            List<String> exclude,

            @JsonPropertyDescription("Deliver these columns with their values replaced.") @Size(max = MAX_MASKS)
            List<MaskSpec> mask) {

        public Columns {
            table = requireNonNullElse(table, "");
            include = Defaults.list(include);
            exclude = Defaults.list(exclude);
            mask = Defaults.list(mask);
        }
    }

    public record Rows(
            @JsonPropertyDescription("The table, as schema.table. Not a pattern.")
            @Required
            @Pattern(TABLE)
            @Size(max = 129)
            String table,

            @JsonPropertyDescription(
                    "A CEL expression on the row's columns, such as status != 'draft' && total >= 100. A row is delivered while it is true.")
            @Required
            @Size(min = 1, max = MAX_WHERE_LENGTH)
            String where) {

        public Rows {
            table = requireNonNullElse(table, "");
            where = requireNonNullElse(where, "");
        }
    }

    public record Definition(
            @JsonPropertyDescription("The table, as schema.table. Not a pattern.")
            @Required
            @Pattern(TABLE)
            @Size(max = 129)
            String table,

            @JsonPropertyDescription(
                    "Where the stream has stopped, as file:offset, copied from the status. The definition is used nowhere else.")
            @Required
            @Pattern(PLACE)
            @Size(max = 533)
            String at,

            @JsonPropertyDescription("Its CREATE TABLE statement, as SHOW CREATE TABLE would have printed it then.")
            @Required
            @Size(min = 1, max = 131072)
            String createTable) {

        public Definition {
            table = requireNonNullElse(table, "");
            at = requireNonNullElse(at, "");
            createTable = requireNonNullElse(createTable, "");
        }
    }
}

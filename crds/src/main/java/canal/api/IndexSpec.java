package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A search index with one document for each row of a table, into which the rows of other tables may be joined. */
public record IndexSpec(
        @JsonPropertyDescription("The index, or an alias of one. It is created if it is missing.")
        @Required
        @Pattern(NAME)
        @Size(max = MAX_NAME)
        String name,

        @JsonPropertyDescription(
                "The table whose rows become documents, as schema.table. Not a pattern. Case is ignored.")
        @Required
        @Pattern(TablesSpec.TABLE)
        @Size(max = 129)
        String table,

        @JsonPropertyDescription(
                "The columns that make a document's _id, which must be unique together. By default the table's key.")
        @Size(max = MAX_KEY_COLUMNS)
        List<String> id,

        @JsonPropertyDescription(FIELDS_DOC) @Size(max = MAX_FIELDS)
        List<Field> fields,

        @JsonPropertyDescription("The other tables whose rows each document holds, as by a LEFT JOIN.")
        @Size(max = MAX_JOINS)
        List<Join> joins) {

    static final String NAME = "^[a-z0-9][-a-z0-9_.]*$";
    static final int MAX_NAME = 200;
    static final int MAX_KEY_COLUMNS = 16;
    static final int MAX_FIELDS = 1000;
    static final int MAX_JOINS = 32;
    static final int MAX_FIELD_NAME = 255;
    static final int MAX_SEPARATOR = 16;

    /** The server takes a dot for a step into an object. */
    static final String FIELD_NAME = "^[^.]*[^. ][^.]*$";

    private static final String FIELDS_DOC = "The columns to include. By default all that are delivered.";

    public IndexSpec {
        name = requireNonNullElse(name, "");
        table = requireNonNullElse(table, "");
        id = Defaults.list(id);
        fields = Defaults.list(fields);
        joins = Defaults.list(joins);
    }

    public record Field(
            @JsonPropertyDescription("A column of the table. Case is ignored.")
            @Required
            @Size(min = 1, max = MaskSpec.MAX_NAME)
            String column,

            @JsonPropertyDescription("Its name in the document. By default the column's.")
            @Pattern(FIELD_NAME)
            @Size(max = MAX_FIELD_NAME)
            @Nullable
            String name) {

        public Field {
            column = requireNonNullElse(column, "");
        }
    }

    public record Join(
            @JsonPropertyDescription(
                    "The field that holds the joined rows, and the name by which other joins refer to this one.")
            @Required
            @Pattern(FIELD_NAME)
            @Size(max = MAX_FIELD_NAME)
            String name,

            @JsonPropertyDescription("The joined table, as schema.table. Not a pattern. Case is ignored.")
            @Required
            @Pattern(TablesSpec.TABLE)
            @Size(max = 129)
            String table,

            @JsonPropertyDescription(
                    "An earlier join, to whose rows these are joined. By default they are joined to the index's table.")
            @Pattern(FIELD_NAME)
            @Size(max = MAX_FIELD_NAME)
            @Nullable
            String parent,

            @JsonPropertyDescription("The pairs of columns that must be equal.")
            @Required
            @Size(min = 1, max = MAX_KEY_COLUMNS)
            List<Match> match,

            @JsonPropertyDescription(
                    "Whether several rows may match. They become an array, in the order of their keys. Otherwise the row with the lowest key is taken.")
            @Default("false")
            Boolean many,

            @JsonPropertyDescription(FIELDS_DOC) @Size(max = MAX_FIELDS)
            List<Field> fields,

            @JsonPropertyDescription(
                    "Object puts the rows under the join's name. Fields puts their fields among the parent's, and with many each is an array of the values that are not NULL. None is like Fields with none of its own, for a table that only leads to another.")
            @Default("Object")
            Embed embed,

            @JsonPropertyDescription(
                    "With many and embed: Fields, makes each array one string with this between its values, as GROUP_CONCAT does.")
            @Size(max = MAX_SEPARATOR)
            @Nullable
            String separator) {

        public Join {
            name = requireNonNullElse(name, "");
            table = requireNonNullElse(table, "");
            match = Defaults.list(match);
            many = requireNonNullElse(many, false);
            fields = Defaults.list(fields);
            embed = requireNonNullElse(embed, Embed.OBJECT);
        }
    }

    public record Match(
            @JsonPropertyDescription("A column of the joined table.") @Required @Size(min = 1, max = MaskSpec.MAX_NAME)
            String column,

            @JsonPropertyDescription("The column of the parent's table that it equals.")
            @Required
            @Size(min = 1, max = MaskSpec.MAX_NAME)
            String parentColumn) {

        public Match {
            column = requireNonNullElse(column, "");
            parentColumn = requireNonNullElse(parentColumn, "");
        }
    }

    public enum Embed {
        @JsonProperty("Object")
        OBJECT,
        @JsonProperty("Fields")
        FIELDS,
        @JsonProperty("None")
        NONE
    }
}

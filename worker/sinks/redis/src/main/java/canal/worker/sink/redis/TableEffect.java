package canal.worker.sink.redis;

import canal.worker.schema.TableName;
import canal.worker.sink.redis.key.TableShape;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What DDL has done to a captured table. A shape has no spaces if the definition is not known, or the rules do not fit it. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
    @JsonSubTypes.Type(TableEffect.Created.class),
    @JsonSubTypes.Type(TableEffect.Truncated.class),
    @JsonSubTypes.Type(TableEffect.Dropped.class),
    @JsonSubTypes.Type(TableEffect.Altered.class),
    @JsonSubTypes.Type(TableEffect.Renamed.class),
    @JsonSubTypes.Type(TableEffect.Unclear.class)
})
sealed interface TableEffect {
    record Created(TableName table) implements TableEffect {}

    record Truncated(TableShape shape) implements TableEffect {}

    /** @param tables as they were, with no fields */
    record Dropped(List<TableShape> tables) implements TableEffect {}

    /**
     * @param origins one for each of the shape's fields
     * @param changesRows whether rows may have come or gone
     * @param strict whether the server would have refused to make a NULL into something else
     */
    record Altered(TableShape before, TableShape shape, List<Origin> origins, boolean changesRows, boolean strict)
            implements TableEffect {}

    /**
     * Where a column's values come from. With neither of the two, they are not known.
     *
     * @param column its earlier name, if there was a column of that name
     * @param otherwise what every row gets if there was none
     */
    record Origin(@Nullable String column, @Nullable DefaultValue otherwise) {}

    /** All at once, with no names that the statement uses only on the way. */
    record Renamed(List<Move> moves) implements TableEffect {}

    /** @param keepsValues false if the new name brings rules that the stored rows have not passed */
    record Move(TableShape from, TableShape to, boolean keepsValues) {}

    /** Anything may have happened to the tables with these names, which are in lower case. */
    record Unclear(Set<String> words) implements TableEffect {}
}

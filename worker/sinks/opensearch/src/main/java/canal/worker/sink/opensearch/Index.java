package canal.worker.sink.opensearch;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An index on the server, as one connection knows it. */
final class Index {
    /** Where the mapping's {@code _meta} has the sink's {@link Notes}. */
    static final String NOTES = "canal_operator";

    /**
     * What the sink keeps with an index.
     *
     * @param adopted whether somebody else has made the index, which is then emptied and never deleted
     * @param own the paths of the fields whose mappings the sink has added
     * @param step the DDL that has built it, so that a repeat of that statement is noticed
     * @param copy set if it is the copy of a table
     * @param view set if it is a view
     * @param owner null until a destination has put it to use
     */
    record Notes(
            int format,
            boolean adopted,
            Set<String> own,
            String step,
            @Nullable Copy copy,
            @Nullable Basis view,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Owner owner) {
        static final int FORMAT = 1;

        static Notes blank(boolean adopted) {
            return new Notes(FORMAT, adopted, Set.of(), "", null, null, null);
        }

        Notes of(Copy newCopy) {
            return new Notes(FORMAT, adopted, own, step, newCopy, null, owner);
        }

        Notes of(Basis newView) {
            return new Notes(FORMAT, adopted, own, step, null, newView, owner);
        }

        Notes builtBy(String newStep) {
            return new Notes(FORMAT, adopted, own, newStep, copy, view, owner);
        }

        Notes owning(Set<String> paths) {
            return new Notes(FORMAT, adopted, paths, step, copy, view, owner);
        }

        Notes keptBy(Owner keeper) {
            String sole = keeper.soleSource().isEmpty() && owner != null ? owner.soleSource() : keeper.soleSource();
            return new Notes(
                    FORMAT, adopted, own, step, copy, view, new Owner(keeper.destination(), keeper.namespace(), sole));
        }
    }

    /**
     * The destination that keeps an index. It goes by name, so that one which is made anew goes on with its indexes.
     *
     * @param soleSource that of the documents which name none, because it was then the only one. Or empty
     */
    record Owner(String destination, @Nullable String namespace, String soleSource) {
        boolean isSameAs(Owner other) {
            return destination.equals(other.destination)
                    && (namespace == null || other.namespace == null || namespace.equals(other.namespace));
        }
    }

    /**
     * @param leftOut the fields that no view needs, and whose values therefore never reach the server
     * @param sources those that have written to it
     * @param backfills those that the spec had when {@code leftOut} was chosen, and which will not bring its values
     */
    record Copy(Shape shape, Set<String> leftOut, Set<String> sources, Set<String> backfills) {
        /** What its documents have. */
        Shape stored() {
            return new Shape(
                    shape.table(),
                    shape.fields().stream()
                            .filter(field -> !leftOut.contains(field.name()))
                            .toList(),
                    shape.key());
        }
    }

    /**
     * What a view's documents were made from.
     *
     * @param copies the uuid of each table's index, by name
     */
    record Basis(String definition, Map<String, String> copies) {}

    private final String name;
    private final String concrete;
    private final String uuid;
    private ObjectNode mappings;
    private Notes notes;
    private @Nullable String fence;
    private boolean refreshed;

    /** @param description as the server gives it, with flat settings */
    Index(String name, String concrete, JsonNode description) {
        this.name = name;
        this.concrete = concrete;
        uuid = description.path("settings").path("index.uuid").asText();
        mappings = description.path("mappings") instanceof ObjectNode given ? given : Json.object();
        JsonNode stored = mappings.path("_meta").path(NOTES);
        if (stored.path("format").asInt() > Notes.FORMAT) {
            throw new Problem(
                    Reason.STATE_DAMAGED,
                    "A later release has written the index %s. Run that release.".formatted(name));
        }
        notes = stored.isObject() ? Json.MAPPER.convertValue(stored, Notes.class) : Notes.blank(true);
    }

    /** What users call it, which is an alias once it has been rebuilt. */
    String name() {
        return name;
    }

    String concrete() {
        return concrete;
    }

    String uuid() {
        return uuid;
    }

    ObjectNode mappings() {
        return mappings;
    }

    Notes notes() {
        return notes;
    }

    void onMapped(ObjectNode newMappings, Notes newNotes) {
        mappings = newMappings;
        notes = newNotes;
    }

    /** The alias through which this connection writes, or null if it has none yet. */
    @Nullable
    String fence() {
        return fence;
    }

    void onFenced(String alias) {
        fence = alias;
    }

    /** Whether a search sees all that this connection has written. */
    boolean isRefreshed() {
        return refreshed;
    }

    void setRefreshed(boolean value) {
        refreshed = value;
    }
}

package canal.worker.sink.opensearch;

import canal.api.IndexSpec;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table's part in a view's documents: the root, or a join. It is bound to the table's present shape.
 *
 * @param number 0 for the root, and then in the order of the joins
 * @param table null until its first row has come
 * @param link for a join, its own columns of the match; for the root, those of the id
 * @param parentLink the parent's columns of the match, or none if either table has no copy yet
 * @param fields by name in the document
 */
record Part(
        int number,
        IndexSpec.@Nullable Join join,
        @Nullable Table table,
        List<Field> link,
        List<Field> parentLink,
        SequencedMap<String, Field> fields,
        List<Part> children) {

    /** @throws Problem if the spec does not fit the tables */
    static Part rootOf(IndexSpec spec, Function<String, Optional<Table>> tables) {
        Table table = tables.apply(spec.table()).orElse(null);
        List<Field> id = table == null ? List.of() : idOf(spec, table.shape());
        var root = new Part(
                0,
                null,
                table,
                id,
                List.of(),
                fieldsOf(spec, spec.fields(), table),
                childrenOf(spec, null, table, tables));
        var _ = root.properties(spec);
        return root;
    }

    static List<Field> idOf(IndexSpec spec, Shape shape) {
        if (spec.id().isEmpty() && shape.key().isEmpty()) {
            throw misfit(
                    spec,
                    "%s has no key that is delivered whole. Give its unique columns as id".formatted(shape.table()));
        }
        return spec.id().isEmpty() ? shape.keyFields() : compared(spec, shape, spec.id());
    }

    /** The fields of columns that a join or an id compares. */
    static List<Field> compared(IndexSpec spec, Shape shape, List<String> columns) {
        List<Field> fields =
                columns.stream().map(column -> column(spec, shape, column)).toList();
        for (Field field : fields) {
            if (field.blurred()) {
                throw misfit(
                        spec,
                        "the mask of %s.%s makes different rows look alike. Mask it with Hash"
                                .formatted(shape.table(), field.column()));
            }
            if (Set.of(Mapping.JSON, Mapping.BINARY, Mapping.FLOAT).contains(field.mapping())) {
                throw misfit(
                        spec,
                        "rows cannot be found by %s.%s, which is JSON, a BLOB, spatial or a FLOAT. Use another column"
                                .formatted(shape.table(), field.column()));
            }
        }
        return fields;
    }

    /** Itself and all below it. */
    Stream<Part> all() {
        return Stream.concat(Stream.of(this), children.stream().flatMap(Part::all));
    }

    boolean embedsFields() {
        return join != null && join.embed() != IndexSpec.Embed.OBJECT;
    }

    /** The mappings of the members that one of its rows has. */
    ObjectNode properties(IndexSpec spec) {
        ObjectNode properties = Json.object();
        fields.forEach((name, field) -> properties.set(name, field.mapping().searched()));
        for (Part child : children) {
            IndexSpec.Join childJoin = Objects.requireNonNull(child.join);
            ObjectNode inner = child.properties(spec);
            ObjectNode members =
                    child.embedsFields() ? inner : Json.object(childJoin.name(), Json.object("properties", inner));
            members.forEachEntry((name, mapping) -> {
                if (properties.has(name)) {
                    throw misfit(
                            spec,
                            "the join %s makes a second field called %s. Choose or rename its fields"
                                    .formatted(childJoin.name(), name));
                }
                properties.set(name, childJoin.separator() == null ? mapping : Mapping.LONG_TEXT.searched());
            });
        }
        return properties;
    }

    /** The names of those members. A document that is made before a joined table's first row has the chosen ones too. */
    Stream<String> names() {
        return Stream.concat(
                table == null && join != null && join.embed() != IndexSpec.Embed.NONE
                        ? join.fields().stream().map(each -> Objects.requireNonNullElse(each.name(), each.column()))
                        : fields.keySet().stream(),
                children.stream()
                        .flatMap(child -> child.embedsFields()
                                ? child.names()
                                : Stream.of(Objects.requireNonNull(child.join).name())));
    }

    private static List<Part> childrenOf(
            IndexSpec spec,
            @Nullable String parent,
            @Nullable Table parentTable,
            Function<String, Optional<Table>> tables) {
        var children = new ArrayList<Part>();
        for (int i = 0; i < spec.joins().size(); i++) {
            IndexSpec.Join join = spec.joins().get(i);
            if (!Objects.equals(join.parent(), parent)) {
                continue;
            }
            Table table = tables.apply(join.table()).orElse(null);
            List<Field> link = table == null
                    ? List.of()
                    : compared(
                            spec,
                            table.shape(),
                            join.match().stream().map(IndexSpec.Match::column).toList());
            List<Field> parentLink = table == null || parentTable == null
                    ? List.of()
                    : compared(
                            spec,
                            parentTable.shape(),
                            join.match().stream()
                                    .map(IndexSpec.Match::parentColumn)
                                    .toList());
            for (int n = 0; n < parentLink.size(); n++) {
                requireAlike(spec, join, link.get(n), parentLink.get(n));
            }
            children.add(new Part(
                    i + 1,
                    join,
                    table,
                    link,
                    parentLink,
                    fieldsOf(spec, join.fields(), join.embed() == IndexSpec.Embed.NONE ? null : table),
                    childrenOf(spec, join.name(), table, tables)));
        }
        return children;
    }

    private static void requireAlike(IndexSpec spec, IndexSpec.Join join, Field own, Field other) {
        if (!(own.isText() && other.isText()) && (own.kind() != other.kind() || own.scale() != other.scale())) {
            throw misfit(
                    spec,
                    "the join %s matches %s with %s, which has another kind of type. Match columns of one kind and scale"
                            .formatted(join.name(), own.column(), other.column()));
        }
    }

    private static SequencedMap<String, Field> fieldsOf(
            IndexSpec spec, List<IndexSpec.Field> chosen, @Nullable Table table) {
        var fields = new LinkedHashMap<String, Field>();
        if (table != null && chosen.isEmpty()) {
            table.shape().fields().forEach(field -> fields.put(field.name(), field));
        } else if (table != null) {
            for (IndexSpec.Field each : chosen) {
                Field field = column(spec, table.shape(), each.column());
                fields.put(Objects.requireNonNullElse(each.name(), field.name()), field);
            }
        }
        return fields;
    }

    private static Field column(IndexSpec spec, Shape shape, String column) {
        return shape.column(column)
                .orElseThrow(() -> misfit(
                        spec,
                        "%s has no column %s that is delivered at this point of the log. Check its name and spec.tables.columns. Name a new column only once the stream has brought a row with it"
                                .formatted(shape.table(), column)));
    }

    private static Problem misfit(IndexSpec spec, String why) {
        return new Problem(Reason.INVALID_SPEC, "The index %s cannot be made: %s.".formatted(spec.name(), why));
    }
}

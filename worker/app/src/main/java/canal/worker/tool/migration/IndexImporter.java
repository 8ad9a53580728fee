package canal.worker.tool.migration;

import canal.worker.schema.sql.Select;
import canal.worker.tool.migration.Route.NotCarriedException;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Turns the SELECT of an {@code esMapping} into an entry of {@code indexes}. What would change which documents there
 * are refuses the whole mapping. What would change one field leaves out that field.
 */
final class IndexImporter {
    private static final String ARRAY = "array:";

    /** @param separator for the values of several rows, or null for an array of them */
    private record Field(
            JoinedTable table,
            String column,
            String name,
            @Nullable String separator) {}

    private final SpringSettings rule;
    private final Select.Query query;
    private final DestinationDraft findings;
    private final JoinedTable main;
    private final List<JoinedTable> joined = new ArrayList<>();
    private final Map<String, JoinedTable> byAlias = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, String> whyLeftOut = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    IndexImporter(SpringSettings rule, Select.Query query, DestinationDraft findings) throws NotCarriedException {
        this.rule = rule;
        this.query = query;
        this.findings = findings;
        this.main = new JoinedTable(query.tables().getFirst());
    }

    Route route(String indexName, String dataSource) throws NotCarriedException {
        readTables();
        var items = new LinkedHashMap<String, Select.Value>();
        for (Select.Item item : query.items()) {
            if (item.value() instanceof Select.AllColumns) {
                throw new NotCarriedException("its sql selects *. List the columns");
            }
            items.put(item.name().isEmpty() ? "number " + (items.size() + 1) : item.name(), item.value());
        }
        String id = id(items.remove(rule.required("_id")));
        rule.texts("skips").forEach(items::remove);
        List<Field> fields = fields(items);

        ObjectNode index = JsonNodeFactory.instance.objectNode();
        index.put("name", indexName)
                .put("table", main.qualified())
                .putArray("id")
                .add(id);
        List<Field> own = fieldsOf(main, fields);
        // An empty list would stand for every column.
        write(index, own.isEmpty() ? List.of(new Field(main, id, id, null)) : own);
        var tables = new ArrayList<>(List.of(main.asTable()));
        for (JoinedTable table : needed(fields)) {
            tables.add(table.asTable());
            writeJoins(index.withArrayProperty("joins"), table, fieldsOf(table, fields));
        }
        if (tables.stream().anyMatch(table -> !table.where().isEmpty())) {
            findings.note(
                    "%s: its conditions are in tables.rows, where case counts and a constant must have its column's type. check tests the types."
                            .formatted(rule.file()));
        }
        return new Route(rule.file(), dataSource, tables, Optional.of(index));
    }

    private void readTables() throws NotCarriedException {
        if (!query.groupBy().isEmpty() || main.isGrouped()) {
            throw new NotCarriedException("its sql groups the rows of its first table. Group in a sub-select");
        }
        byAlias.put(main.alias(), main);
        for (Select.Condition condition : query.where()) {
            if (!(condition.left() instanceof Select.Column column) || !isOf(column, main)) {
                throw RowConditions.tooRich();
            }
            main.keepOnly(column.name(), condition);
        }
        for (Select.From from : query.tables().subList(1, query.tables().size())) {
            if (!from.optional()) {
                throw new NotCarriedException(
                        "it has an inner join, and the sink writes a document whether or not a row matches. If that does no harm, make it a LEFT JOIN");
            }
            try {
                JoinedTable table = join(from);
                byAlias.put(table.alias(), table);
                joined.add(table);
            } catch (NotCarriedException e) {
                whyLeftOut.put(JoinedTable.aliasOf(from), String.valueOf(e.getMessage()));
            }
        }
    }

    private JoinedTable join(Select.From from) throws NotCarriedException {
        var table = new JoinedTable(from);
        for (Select.Condition condition : from.on()) {
            if (!(condition.left() instanceof Select.Column left)) {
                throw RowConditions.tooRich();
            }
            boolean leftIsOwn = left.owner().equalsIgnoreCase(table.alias());
            if (condition.operator().equals("=") && condition.right().getFirst() instanceof Select.Column right) {
                if (leftIsOwn == right.owner().equalsIgnoreCase(table.alias())) {
                    throw RowConditions.tooRich();
                }
                Select.Column other = leftIsOwn ? right : left;
                table.match((leftIsOwn ? left : right).name(), tableOf(other), other.name());
            } else if (leftIsOwn) {
                table.keepOnly(left.name(), condition);
            } else {
                throw RowConditions.tooRich();
            }
        }
        table.requireOneGroupForEachParent();
        for (JoinedTable earlier : byAlias.values()) {
            if (earlier.qualified().equalsIgnoreCase(table.qualified())
                    && !earlier.asTable().where().equals(table.asTable().where())) {
                throw new NotCarriedException(table.qualified() + " is read twice, under different conditions");
            }
        }
        return table;
    }

    private String id(Select.@Nullable Value value) throws NotCarriedException {
        if (!(value instanceof Select.Column column) || !isOf(column, main)) {
            throw new NotCarriedException(
                    "its _id is not a plain column of its first table, so each document would get a twin. Make it one, and use a new index");
        }
        return main.columnOf(column.name());
    }

    private List<Field> fields(Map<String, Select.Value> items) {
        Map<String, SpringSettings> shapes = rule.at("objFields").entries();
        var fields = new ArrayList<Field>();
        items.forEach((name, value) -> {
            String shape = shapes.containsKey(name) ? shapes.get(name).text().orElse("") : "";
            try {
                fields.add(field(name, value, shape));
            } catch (NotCarriedException e) {
                leaveOut(name, String.valueOf(e.getMessage()));
            }
        });
        rule.ignore("objFields");
        return fields;
    }

    private Field field(String name, Select.Value value, String shape) throws NotCarriedException {
        if (!(value instanceof Select.Column outer)) {
            throw new NotCarriedException("it is an expression. A generated column in the source can take its place");
        }
        if (name.contains(".")) {
            throw new NotCarriedException("its name has a dot");
        }
        JoinedTable table = tableOf(outer);
        if (!table.isGrouped()) {
            String column = table.columnOf(outer.name());
            if (shape.startsWith(ARRAY)) {
                findings.toDo(
                        "%s: the field %s stays one text, which the adapter split into an array. Split it in an ingest pipeline."
                                .formatted(rule.file(), name));
            } else if (!shape.isEmpty()) {
                findings.note("%s: the field %s is an object only if its column has the type JSON."
                        .formatted(rule.file(), name));
            }
            return new Field(table, column, name, null);
        }
        if (!(table.valueOf(outer.name()) instanceof Select.GroupConcat values)) {
            throw new NotCarriedException("it is not the GROUP_CONCAT of one plain column");
        }
        // The adapter splits at a regular expression, in which a bar needs a backslash.
        boolean isArray = shape.replace("\\", "")
                .replaceAll("\\s", "")
                .equals(ARRAY + values.separator().strip());
        if (!isArray && !shape.isEmpty()) {
            throw new NotCarriedException("objFields does more than split it at its separator");
        }
        if (values.arranged()) {
            findings.note("%s: the values of %s come in the order of their rows' keys, with any repeats."
                    .formatted(rule.file(), name));
        }
        return new Field(table, values.column().name(), name, isArray ? null : values.separator());
    }

    /** The joins that have a field, or lead to one that has. */
    private List<JoinedTable> needed(List<Field> fields) {
        Set<JoinedTable> needed = new HashSet<>();
        for (Field field : fields) {
            for (JoinedTable table = field.table(); table != null; table = table.parent()) {
                needed.add(table);
            }
        }
        return joined.stream().filter(needed::contains).toList();
    }

    /** A join has one separator, so each field of a grouped table gets its own. */
    private void writeJoins(ArrayNode joins, JoinedTable table, List<Field> fields) {
        if (!table.isGrouped()) {
            // With Fields, an empty list would stand for every column.
            write(addJoin(joins, table, table.alias()).put("embed", fields.isEmpty() ? "None" : "Fields"), fields);
            return;
        }
        for (Field field : fields) {
            ObjectNode join = addJoin(joins, table, table.alias() + "-" + field.name())
                    .put("embed", "Fields")
                    .put("many", true);
            if (field.separator() != null) {
                join.put("separator", field.separator());
            }
            write(join, List.of(field));
        }
    }

    private ObjectNode addJoin(ArrayNode joins, JoinedTable table, String name) {
        ObjectNode join = joins.addObject().put("name", name).put("table", table.qualified());
        JoinedTable parent = table.parent();
        if (parent != null && !parent.equals(main)) {
            join.put("parent", parent.alias());
        }
        table.parentColumns()
                .forEach((column, parentColumn) -> join.withArrayProperty("match")
                        .addObject()
                        .put("column", column)
                        .put("parentColumn", parentColumn));
        return join;
    }

    /** The name is always written, since the column's may be in another case. */
    private static void write(ObjectNode owner, List<Field> fields) {
        fields.forEach(field -> owner.withArrayProperty("fields")
                .addObject()
                .put("column", field.column())
                .put("name", field.name()));
    }

    private JoinedTable tableOf(Select.Column column) throws NotCarriedException {
        JoinedTable table = column.owner().isEmpty() ? main : byAlias.get(column.owner());
        if (table == null) {
            throw new NotCarriedException(
                    whyLeftOut.getOrDefault(column.owner(), "no table before it has the alias " + column.owner()));
        }
        return table;
    }

    private void leaveOut(String field, String why) {
        findings.toDo("%s: the field %s is not carried over, and documents will lose it, because %s."
                .formatted(rule.file(), field, why));
    }

    private static boolean isOf(Select.Column column, JoinedTable table) {
        return column.owner().isEmpty() || column.owner().equalsIgnoreCase(table.alias());
    }

    private static List<Field> fieldsOf(JoinedTable table, List<Field> fields) {
        return fields.stream().filter(field -> field.table().equals(table)).toList();
    }
}

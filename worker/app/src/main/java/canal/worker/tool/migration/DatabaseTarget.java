package canal.worker.tool.migration;

import canal.worker.tool.migration.Route.NotCarriedException;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;

/** Carries an {@code rdb} adapter over to the MySQL or the PostgreSQL sink. */
final class DatabaseTarget implements AdapterTarget {
    static final String COLLISIONS =
            "Tables are merged. Where the adapter let one overwrite the row of another, the stream stops. If their keys may overlap, set originColumn in rename, and copy into a new table.";

    private final String name;
    private final SpringSettings jdbc;
    private final JdbcUrl url;

    DatabaseTarget(SpringSettings adapter) throws NotCarriedException {
        jdbc = adapter.at("properties.jdbc");
        String scheme = JdbcUrl.schemeOf(jdbc.at("url"));
        if (!JdbcUrl.isKnown(scheme)) {
            throw new NotCarriedException("there is no sink for " + scheme);
        }
        url = JdbcUrl.of(jdbc.at("url"));
        name = adapter.text("key").orElse(scheme);
        jdbc.ignore("driverClassName", "username", "password");
        adapter.at("properties").ignore("threads", "commitSize", "batchSize", "skipDupException", "druid");
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Route route(SpringSettings mapping, DestinationDraft findings) throws NotCarriedException {
        SpringSettings rule = mapping.at("dbMapping");
        String schema = unquoted(rule.required("database"));
        String dataSource = mapping.text("dataSourceKey").orElse("");
        rule.ignore("readBatch", "commitBatch", "caseInsensitive", "supportUpsert");
        if (rule.flag("mirrorDb")) {
            rule.ignore("table", "targetDb", "targetTable", "targetPk", "mapAll", "targetColumns");
            var all = new Route.Table(schema, "", List.of(), "");
            return new Route(mapping.file(), dataSource, List.of(all), Optional.empty());
        }
        String table = unquoted(rule.required("table"));
        ObjectNode rename = JsonNodeFactory.instance
                .objectNode()
                .put("from", schema + "." + table)
                .put("to", targetTable(rule));
        var source = new Route.Table(schema, table, columns(rule, rename, findings), "");
        boolean same = rename.get("from").equals(rename.get("to")) && !rename.has("columns");
        return new Route(mapping.file(), dataSource, List.of(source), same ? Optional.empty() : Optional.of(rename));
    }

    @Override
    public List<Route> withoutClashes(List<Route> routes, DestinationDraft findings) {
        return routes;
    }

    /** A sink writes a table to one place, and applies DDL for all its tables or for none. */
    @Override
    public boolean canShareSink(Route one, Route other) {
        return one.mirrorsDatabase() == other.mirrorsDatabase()
                && !one.tables()
                        .getFirst()
                        .qualified()
                        .equalsIgnoreCase(other.tables().getFirst().qualified());
    }

    @Override
    public void write(ObjectNode sink, List<Route> routes, DestinationDraft draft, String purpose) {
        ObjectNode server = sink.putObject(url.isPostgresql() ? "postgresql" : "mysql")
                .put("host", url.address().host())
                .put("port", url.address().port());
        if (url.isPostgresql()) {
            server.put("database", url.database());
        }
        url.writeLogin(server, jdbc, draft, purpose);
        for (ShardRoutes shards : ShardRoutes.of(routes)) {
            shards.renames().forEach(entry -> server.withArrayProperty("rename").add(entry));
            shards.routes()
                    .getFirst()
                    .targetTable()
                    .ifPresent(table -> draft.targetTables()
                            .add(table + " on " + url.address() + (url.isPostgresql() ? "/" + url.database() : "")));
            if (shards.areSeveral()) {
                draft.note(COLLISIONS);
            }
        }
        if (!url.isPostgresql() && routes.getFirst().mirrorsDatabase()) {
            server.put("ddl", "Apply");
        }
        if (url.address().isLoopback()) {
            draft.note(AdapterImporter.OWN_MACHINE.formatted(url.address()));
        }
        draft.note(
                "The account for %s must be able to create and write the table canal_operator.bookmarks. check prints the grants."
                        .formatted(name));
        draft.note(
                "Rows are found by the source's key, whatever targetPk says. If a mapping has no such key among its columns, the copy begins by emptying that target table.");
    }

    /** The source's columns that are delivered, or none for all. Their other names go into {@code rename}. */
    private List<String> columns(SpringSettings rule, ObjectNode rename, DestinationDraft findings)
            throws NotCarriedException {
        boolean all = rule.flag("mapAll");
        Map<String, String> key = sourcesByTarget(rule.at("targetPk"));
        Map<String, String> columns = sourcesByTarget(rule.at("targetColumns"));
        if (!all && columns.isEmpty()) {
            throw new NotCarriedException("it has neither mapAll nor targetColumns");
        }
        key.forEach((target, source) -> {
            if (columns.values().stream().noneMatch(source::equalsIgnoreCase)) {
                columns.put(target, source);
            }
        });
        var delivered = new LinkedHashMap<String, String>();
        var unchanged = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        columns.forEach((target, source) -> {
            if (unquoted(target).equalsIgnoreCase(source)) {
                unchanged.add(source);
            }
        });
        for (Map.Entry<String, String> column : columns.entrySet()) {
            String target = column.getKey();
            String source = column.getValue();
            if (unquoted(target).equalsIgnoreCase(source)) {
                delivered.put(source.toLowerCase(Locale.ROOT), source);
            } else if (unchanged.contains(source) || delivered.containsKey(source.toLowerCase(Locale.ROOT))) {
                findings.toDo("%s: the target's column %s is not carried over, because %s already goes to another."
                        .formatted(rule.file(), target, source));
            } else if (url.isPostgresql()) {
                delivered.put(source.toLowerCase(Locale.ROOT), source);
                rename.withArrayProperty("columns")
                        .addObject()
                        .put("from", source)
                        .put("to", inTarget(target));
            } else {
                throw new NotCarriedException(
                        "it writes the column %s to %s, and the MySQL sink matches columns by name. Give both one name"
                                .formatted(source, target));
            }
        }
        return all ? List.of() : List.copyOf(delivered.values());
    }

    private static Map<String, String> sourcesByTarget(SpringSettings columns) {
        var sources = new LinkedHashMap<String, String>();
        columns.entries()
                .forEach((target, source) ->
                        sources.put(target, unquoted(source.text().orElse(target))));
        return sources;
    }

    private String targetTable(SpringSettings rule) throws NotCarriedException {
        String[] parts = rule.required("targetTable").split("\\.", -1);
        Optional<String> named = rule.text("targetDb");
        Optional<String> schema =
                parts.length > 1 ? Optional.of(parts[parts.length - 2]) : named.or(this::defaultSchema);
        if (schema.isEmpty()) {
            throw new NotCarriedException("neither it nor jdbc.url names the target's database");
        }
        return inTarget(schema.get()) + "." + inTarget(parts[parts.length - 1]);
    }

    private Optional<String> defaultSchema() {
        return url.isPostgresql()
                ? Optional.of(url.parameter("currentSchema").orElse("public").split(",", -1)[0])
                : Optional.of(url.database()).filter(database -> !database.isEmpty());
    }

    /** The adapter does not quote names for PostgreSQL, which then folds them. */
    private String inTarget(String name) {
        return url.isPostgresql() && !name.contains("\"") ? unquoted(name).toLowerCase(Locale.ROOT) : unquoted(name);
    }

    private static String unquoted(String name) {
        return name.replaceAll("[`\"']", "").strip();
    }
}

package canal.worker.tool.migration;

import canal.worker.filter.TablePatterns;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** The sinks of one destination, each with the routes that it serves. */
final class SinkList {
    private static final int MAX_SINKS = 8;
    private static final int MAX_TABLES = 200;
    private static final int MAX_NAME = 28;
    private static final List<String> EVERY_TABLE = List.of(".*\\..*", ".*", ".*..*");

    private record Sink(AdapterTarget target, List<Route> routes) {
        boolean takes(ShardRoutes shards) {
            int tables = ShardRoutes.of(routes).stream()
                    .mapToInt(ShardRoutes::entries)
                    .sum();
            return tables + shards.entries() <= MAX_TABLES
                    && routes.stream()
                            .allMatch(
                                    own -> shards.routes().stream().allMatch(route -> target.canShareSink(own, route)));
        }
    }

    private final List<Sink> sinks;

    private SinkList(List<Sink> sinks) {
        this.sinks = sinks;
    }

    /** As few sinks and destinations as the routes allow. */
    static List<SinkList> of(Map<AdapterTarget, List<Route>> routesByTarget) {
        var all = new ArrayList<Sink>();
        routesByTarget.forEach((target, routes) -> {
            var own = new ArrayList<Sink>();
            for (ShardRoutes shards : ShardRoutes.of(routes)) {
                Optional<Sink> sink =
                        own.stream().filter(open -> open.takes(shards)).findFirst();
                if (sink.isEmpty()) {
                    own.add(new Sink(target, new ArrayList<>()));
                }
                sink.orElseGet(own::getLast).routes().addAll(shards.routes());
            }
            all.addAll(own);
        });
        return Lists.partition(all, MAX_SINKS).stream().map(SinkList::new).toList();
    }

    /** Whether a Canal server with these {@code tables} delivers the route's rows, or may. */
    static Predicate<Route> deliveredBy(JsonNode tables) {
        var include = new TablePatterns(texts(tables.path("include")));
        var exclude = new TablePatterns(texts(tables.path("exclude")));
        return route -> {
            String name = route.tables().getFirst().qualified();
            return route.mirrorsDatabase()
                    || (include.firstMatch(name).isPresent()
                            && exclude.firstMatch(name).isEmpty());
        };
    }

    /** Narrows the draft's {@code tables}, which are the Canal server's, to those of the mappings, and adds the sinks. */
    void writeTo(DestinationDraft draft) {
        List<Route> routes =
                sinks.stream().flatMap(sink -> sink.routes().stream()).toList();
        ObjectNode tables = draft.spec().withObjectProperty("tables");
        List<String> servers = texts(tables.path("include"));
        boolean mirrors = routes.stream().anyMatch(Route::mirrorsDatabase);
        // Two lists of patterns cannot be written as one, so the server's stay and a sink's narrow them.
        boolean keepsServers = mirrors && servers.stream().noneMatch(EVERY_TABLE::contains);
        List<String> mapped = patterns(
                keepsServers
                        ? routes.stream()
                                .filter(route -> !route.mirrorsDatabase())
                                .toList()
                        : routes);
        ArrayNode include = tables.putArray("include");
        (keepsServers ? servers : List.<String>of()).forEach(include::add);
        mapped.stream()
                .filter(pattern -> !keepsServers || !servers.contains(pattern))
                .forEach(include::add);
        if (!mirrors) {
            tables.remove("exclude");
        }
        keepColumnRules(tables, new TablePatterns(patterns(routes)), draft);

        boolean alone = sinks.size() == 1 && !keepsServers && !tables.has("columns");
        Set<String> names = new HashSet<>();
        for (Sink sink : sinks) {
            String name = nameOf(sink.target(), names);
            ObjectNode entry = alone
                    ? draft.spec().putObject("sink")
                    : draft.spec().withArrayProperty("sinks").addObject().put("name", name);
            if (!alone) {
                patterns(sink.routes()).forEach(entry.putObject("tables").putArray("include")::add);
            }
            writeRules(alone ? tables : entry.withObjectProperty("tables"), sink.routes());
            sink.target().write(entry, sink.routes(), draft, "to-" + name);
            draft.remark("%s stands for %s."
                    .formatted(
                            alone ? "The sink" : "The sink " + name,
                            String.join(
                                    ", ",
                                    sink.routes().stream().map(Route::file).toList())));
        }
    }

    private static void keepColumnRules(ObjectNode tables, TablePatterns mapped, DestinationDraft draft) {
        ArrayNode rules = tables.withArrayProperty("columns");
        rules.removeIf(rule -> mapped.firstMatch(rule.path("table").asText()).isEmpty());
        if (rules.isEmpty()) {
            tables.remove("columns");
        } else {
            draft.note(
                    "Canal's own rules on columns are in tables.columns, and hold for every sink, whatever a mapping names.");
        }
    }

    private static void writeRules(ObjectNode tables, List<Route> routes) {
        for (Route.Table table : tablesOf(routes)) {
            if (!table.columns().isEmpty()) {
                ObjectNode rule =
                        tables.withArrayProperty("columns").addObject().put("table", table.qualified());
                table.columns().forEach(rule.putArray("include")::add);
            }
            if (!table.where().isEmpty()) {
                tables.withArrayProperty("rows")
                        .addObject()
                        .put("table", table.qualified())
                        .put("where", table.where());
            }
        }
    }

    private static String nameOf(AdapterTarget target, Set<String> taken) {
        String wanted = DestinationDraft.nameOf(target.name());
        String base = DestinationDraft.nameOf(wanted.substring(0, Math.min(wanted.length(), MAX_NAME)));
        return DestinationDraft.unused(base, taken);
    }

    private static List<String> patterns(List<Route> routes) {
        return ShardRoutes.of(routes).stream()
                .flatMap(shards -> shards.patterns().stream())
                .distinct()
                .toList();
    }

    private static List<Route.Table> tablesOf(List<Route> routes) {
        return routes.stream()
                .flatMap(route -> route.tables().stream())
                .distinct()
                .toList();
    }

    private static List<String> texts(JsonNode list) {
        return list.valueStream().map(JsonNode::asText).toList();
    }
}

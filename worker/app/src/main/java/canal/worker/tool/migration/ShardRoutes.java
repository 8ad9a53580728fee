package canal.worker.tool.migration;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;

/** The mappings that lead to one table of a database. Several are shards, which must have one sink, and patterns name them. */
record ShardRoutes(List<Route> routes) {
    /** Below what a manifest allows. */
    private static final int MAX_PATTERN_LENGTH = 4000;

    /** Mappings that differ only in their data source count once. */
    static List<ShardRoutes> of(List<Route> routes) {
        var byTarget = new LinkedHashMap<Object, List<Route>>();
        for (Route route : routes) {
            List<Route> shards = byTarget.computeIfAbsent(
                    route.targetTable().isEmpty() ? route : route.targetTable().get(), _ -> new ArrayList<>());
            if (shards.stream()
                    .noneMatch(other -> other.tables().equals(route.tables())
                            && other.entry().equals(route.entry()))) {
                shards.add(route);
            }
        }
        return byTarget.values().stream().map(ShardRoutes::new).toList();
    }

    boolean areSeveral() {
        return routes.size() > 1;
    }

    /** They match just the tables that the mappings read. */
    List<String> patterns() {
        return areSeveral()
                ? alternatives(routes)
                : routes.getFirst().tables().stream().map(Route.Table::pattern).toList();
    }

    /** How many entries they take of the longest list of a sink's. */
    int entries() {
        long ruled = routes.stream()
                .filter(route -> !route.tables().getFirst().columns().isEmpty())
                .count();
        return (int) Math.max(patterns().size(), ruled);
    }

    /** For the sink's {@code rename}. */
    List<ObjectNode> renames() {
        // After a pattern, a dollar sign in the target's name could stand for a group.
        if (!areSeveral() || routes.getFirst().targetTable().orElseThrow().contains("$")) {
            return routes.stream().flatMap(route -> route.entry().stream()).toList();
        }
        var alike = new LinkedHashMap<ObjectNode, List<Route>>();
        routes.forEach(route -> route.entry()
                .ifPresent(entry -> alike.computeIfAbsent(entry.deepCopy().without("from"), _ -> new ArrayList<>())
                        .add(route)));
        var renames = new ArrayList<ObjectNode>();
        alike.forEach((rest, shards) -> alternatives(shards)
                .forEach(pattern ->
                        renames.add(rest.objectNode().put("pattern", pattern).setAll(rest))));
        return renames;
    }

    private static List<String> alternatives(List<Route> routes) {
        var patterns = new ArrayList<String>();
        for (Route route : routes) {
            String pattern = route.tables().getFirst().pattern();
            boolean fits = !patterns.isEmpty() && patterns.getLast().length() + pattern.length() < MAX_PATTERN_LENGTH;
            patterns.add(fits ? patterns.removeLast() + "|" + pattern : pattern);
        }
        return patterns;
    }
}

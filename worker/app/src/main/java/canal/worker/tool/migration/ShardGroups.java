package canal.worker.tool.migration;

import canal.worker.manifest.Manifest;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Makes one destination with a group of sources out of those that write to the same table. Each by itself would take the table for
 * its own: it would repeat DDL, and empty the others' rows at a TRUNCATE.
 */
final class ShardGroups {
    private static final int MAX_SOURCE_NAME = 28;

    private ShardGroups() {}

    static List<DestinationDraft> combine(List<DestinationDraft> drafts) {
        var combined = new ArrayList<DestinationDraft>();
        for (DestinationDraft draft : drafts) {
            Optional<DestinationDraft> first = combined.stream()
                    .filter(other -> !Collections.disjoint(other.targetTables(), draft.targetTables()))
                    .findFirst();
            if (first.isPresent() && absorb(first.get(), draft)) {
                continue;
            }
            first.ifPresent(other -> draft.toDo(
                    "%s writes to %s too. Make one destination of both, which merges their tables, or a TRUNCATE of one empties the other's rows."
                            .formatted(
                                    other.name(),
                                    Sets.intersection(other.targetTables(), draft.targetTables())
                                            .iterator()
                                            .next())));
            combined.add(draft);
        }
        return combined;
    }

    /** Returns false, and changes nothing, unless the two differ only in their servers and their tables. */
    private static boolean absorb(DestinationDraft first, DestinationDraft other) {
        ObjectNode spec = first.spec().deepCopy();
        ObjectNode more = other.spec().deepCopy();
        if (!spec.has("sink")
                || !more.has("sink")
                || !settingsOf(spec).equals(settingsOf(more))
                || !Collections.disjoint(serversOf(spec), serversOf(more))) {
            return false;
        }
        var names = new HashSet<String>();
        nameSources(spec, first, names);
        nameSources(more, other, names);
        String rename = "/sink/" + spec.path("sink").fieldNames().next() + "/rename";
        for (String list : List.of("/sources", "/tables/include", "/tables/columns", rename)) {
            more.at(list)
                    .valueStream()
                    .filter(entry -> spec.at(list).valueStream().noneMatch(entry::equals))
                    .forEach(entry -> spec.withArray(list).add(entry));
        }
        if (!Manifest.violations(spec).isEmpty()) {
            return false;
        }
        first.spec().setAll(spec);
        first.addNotesOf(other);
        first.targetTables().addAll(other.targetTables());
        Set<String> used = Set.copyOf(spec.path("sources").findValuesAsText("name"));
        first.secrets().putAll(Maps.filterKeys(other.secrets(), used::contains));
        first.note(
                "%s writes to the same table, so its server is one of this destination's sources. tables.include holds for all of them."
                        .formatted(other.instance()));
        first.note(DatabaseTarget.COLLISIONS);
        return true;
    }

    /** All but what may differ. */
    private static JsonNode settingsOf(ObjectNode spec) {
        ObjectNode rest = spec.deepCopy().without("sources");
        rest.withObjectProperty("tables").remove(List.of("include", "columns"));
        rest.path("sink").forEach(sink -> ((ObjectNode) sink).remove(List.of("rename", "passwordSecretRef")));
        return rest;
    }

    /** Two sources with one server would each capture the tables of both. */
    private static List<String> serversOf(ObjectNode spec) {
        return spec.path("sources")
                .valueStream()
                .map(source -> source.path("host").asText() + ":" + source.path("port"))
                .toList();
    }

    private static void nameSources(ObjectNode spec, DestinationDraft draft, Set<String> taken) {
        String own = DestinationDraft.nameOf(Ascii.truncate(draft.name(), MAX_SOURCE_NAME, ""));
        spec.path("sources")
                .forEach(source -> ((ObjectNode) source)
                        .put("name", DestinationDraft.unused(source.path("name").asText(own), taken)));
    }
}

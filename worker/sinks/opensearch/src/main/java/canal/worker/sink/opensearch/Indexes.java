package canal.worker.sink.opensearch;

import static canal.worker.sink.opensearch.SearchServer.path;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.HttpStatus;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds, creates, maps and replaces indexes for one connection.
 *
 * <p>It also fences. A connection writes only through aliases of its own, and the next one removes them. So a late write
 * fails even if the server has long forgotten the version of a deleted document.
 */
final class Indexes {
    private static final Logger LOG = LoggerFactory.getLogger(Indexes.class);

    /** Ends an alias that an index has until it replaces another. */
    private static final String UNFINISHED = ".new";

    /** MySQL's widest table, with a keyword beside each text. */
    private static final int MAX_FIELDS = 10_000;

    private static final Pattern NOT_COPIED = Pattern.compile(
            "index\\.(uuid|creation_date|provided_name|version|history|resize|blocks|verified_before_close|remote_store|routing\\.allocation\\.initial_recovery)(\\..*)?");

    private final SearchServer server;
    private final String fencePrefix;
    private final Index.Owner owner;
    private final Map<String, Optional<Index>> known = new HashMap<>();

    /** Tells this connection's aliases and indexes from all others. */
    private final String token;

    private int built;

    /** @param version one that only this connection has been given */
    Indexes(SearchServer server, String fencePrefix, long version, Index.Owner owner) {
        this.owner = owner;
        this.server = server;
        this.fencePrefix = fencePrefix;
        this.token = Long.toString(version, Character.MAX_RADIX);
    }

    /** Creates it unless it exists, and tells whether it did. */
    static boolean createIfMissing(SearchServer server, String name, ObjectNode definition) {
        try {
            server.call("PUT", path(name), definition);
            return true;
        } catch (Problem problem) {
            if (SearchServer.refusalIn(problem)
                    .filter(refusal -> refusal.type().equals("resource_already_exists_exception"))
                    .isEmpty()) {
                throw problem;
            }
            return false;
        }
    }

    /** Removes the aliases of earlier connections, and the indexes that they left unfinished. */
    void shutOutPredecessors(Runnable requireLeading) {
        // The setting keeps an index with no alias in the answer.
        JsonNode found = server.call(
                "GET",
                path(fencePrefix + "*") + "?expand_wildcards=all&filter_path=*.aliases,*.settings.index.uuid",
                null);
        // Only now, or the list could have a successor's aliases.
        requireLeading.run();
        ArrayNode actions = Json.MAPPER.createArrayNode();
        for (Map.Entry<String, JsonNode> index : found.properties()) {
            List<String> aliases = fencesIn(index.getValue());
            // A late delete through an alias that is gone makes the server create an empty index of that name.
            if (index.getKey().startsWith(fencePrefix)
                    || aliases.stream().anyMatch(alias -> alias.endsWith(UNFINISHED))) {
                action(actions, "remove_index", index.getKey());
            } else {
                aliases.forEach(
                        alias -> action(actions, "remove", index.getKey()).put("alias", alias));
            }
        }
        run(actions);
    }

    /** Gives this connection its aliases of these. It must prove afterwards that it still leads, before it writes. */
    void fence(Collection<Index> indexes) {
        ArrayNode actions = Json.MAPPER.createArrayNode();
        List<Index> open =
                indexes.stream().filter(index -> index.fence() == null).toList();
        open.forEach(index -> action(actions, "add", index.concrete()).put("alias", fenceOf(index.uuid())));
        run(actions);
        open.forEach(index -> index.onFenced(fenceOf(index.uuid())));
    }

    /** One of those in use that has lost this connection's alias, as it does when it is deleted. It may fence, as above. */
    Optional<Index> findVanished() {
        List<Index> used = known.values().stream()
                .flatMap(Optional::stream)
                .filter(index -> index.notes().copy() != null || index.notes().view() != null)
                .toList();
        fence(used);
        JsonNode found = server.call(
                "GET", path(fencePrefix + token + ".*") + "/_settings/index.uuid?expand_wildcards=all", null);
        return used.stream().filter(index -> !found.has(index.concrete())).findFirst();
    }

    /** @throws Problem if another destination keeps it */
    Optional<Index> find(String name) {
        return known.computeIfAbsent(
                name, _ -> describe(name).map(found -> requireOwn(new Index(name, found.getKey(), found.getValue()))));
    }

    /** Has its notes name this destination, and its source. */
    void keep(Index index) {
        if (!index.notes().keptBy(owner).equals(index.notes())) {
            extend(index, Json.object(), index.notes());
        }
    }

    /** Each is known only by its own name, and has no uuid. */
    List<Index> matching(String pattern) {
        return server.call("GET", path(pattern) + "/_mapping?expand_wildcards=all", null).properties().stream()
                .map(index -> new Index(index.getKey(), index.getKey(), index.getValue()))
                .toList();
    }

    /** A new index has no fields, so that templates have their say first. */
    Index open(String name, boolean hidden) {
        if (find(name).isEmpty()) {
            if (createIfMissing(server, name, blank(hidden))) {
                LOG.info("Created the index {}", name);
            }
            known.remove(name);
        }
        return find(name).orElseThrow(() -> vanished(name));
    }

    /** Stores the notes, and maps those of the fields that are not mapped yet. */
    void extend(Index index, ObjectNode properties, Index.Notes notes) {
        // A user may have mapped a field since.
        JsonNode now = describe(index.concrete())
                .orElseThrow(() -> vanished(index.name()))
                .getValue();
        ObjectNode mappings =
                requireOwn(new Index(index.name(), index.concrete(), now)).mappings();
        ObjectNode before = mappings.deepCopy();
        var own = new TreeSet<>(index.notes().own());
        Properties.add(mappings.withObjectProperty("properties"), properties, "", own);
        Index.Notes next = notes.owning(own).keptBy(owner);
        mappings.withObjectProperty("_meta").set(Index.NOTES, Json.MAPPER.valueToTree(next));
        if (!before.path("properties").equals(mappings.path("properties")) || !next.equals(index.notes())) {
            server.call(
                    "PUT",
                    path(index.concrete()) + "/_mapping",
                    mappings.deepCopy().retain("_meta", "properties"));
        }
        index.onMapped(mappings, next);
    }

    /** Whether it maps a field of the sink's that is gone, or that needs another type, which no index can be given. */
    static boolean needsRebuild(Index index, ObjectNode properties) {
        return Properties.removeUnwanted(
                index.mappings().deepCopy().withObjectProperty("properties"),
                properties,
                "",
                new HashSet<>(index.notes().own()));
    }

    /** An empty index that will take over that name, with the settings and the users' mappings of any that has it now. */
    Index successor(String name, boolean hidden, ObjectNode properties, UnaryOperator<Index.Notes> notes) {
        String concrete = name + "-" + token + built++;
        ObjectNode definition = blank(hidden);
        describe(name)
                .ifPresent(found -> inherit(
                        new Index(name, found.getKey(), found.getValue()), found.getValue(), properties, definition));
        definition.putObject("aliases").putObject(unfinishedAlias(concrete));
        server.call("PUT", path(concrete), definition);
        var index = new Index(
                name,
                concrete,
                describe(concrete).orElseThrow(() -> vanished(concrete)).getValue());
        extend(index, properties, notes.apply(index.notes()));
        return index;
    }

    /** In one step, gives each successor its name and its predecessor's aliases, and deletes predecessors and the others. */
    void replace(List<Index> successors, List<Index> others) {
        ArrayNode actions = Json.MAPPER.createArrayNode();
        var deleted = new LinkedHashSet<String>();
        others.forEach(index -> deleted.add(index.concrete()));
        for (Index index : successors) {
            ObjectNode aliases = Json.object(index.name(), Json.object());
            describe(index.name()).ifPresent(earlier -> {
                deleted.add(earlier.getKey());
                aliases.setAll((ObjectNode) earlier.getValue().path("aliases"));
                aliases.remove(fencesIn(earlier.getValue()));
            });
            aliases.forEachEntry((alias, options) ->
                    action(actions, "add", index.concrete()).put("alias", alias).setAll((ObjectNode) options));
            action(actions, "remove", index.concrete()).put("alias", unfinishedAlias(index.concrete()));
        }
        deleted.forEach(name -> action(actions, "remove_index", name));
        run(actions);
        others.forEach(index -> known.put(index.name(), Optional.empty()));
        successors.forEach(index -> known.put(index.name(), Optional.of(index)));
        deleted.forEach(name -> LOG.info("Deleted the index {}", name));
    }

    private static void inherit(Index earlier, JsonNode description, ObjectNode properties, ObjectNode definition) {
        ObjectNode settings = definition.putObject("settings");
        description.path("settings").forEachEntry((setting, value) -> {
            if (!NOT_COPIED.matcher(setting).matches()) {
                settings.set(setting, value);
            }
        });
        ObjectNode mappings = earlier.mappings();
        var own = new TreeSet<>(earlier.notes().own());
        Properties.removeUnwanted(mappings.withObjectProperty("properties"), properties, "", own);
        mappings.withObjectProperty("_meta")
                .set(Index.NOTES, Json.MAPPER.valueToTree(earlier.notes().owning(own)));
        definition.set("mappings", mappings);
    }

    private static ObjectNode blank(boolean hidden) {
        ObjectNode definition = Json.object();
        ObjectNode settings = definition.putObject("settings").put("index.mapping.total_fields.limit", MAX_FIELDS);
        if (hidden) {
            settings.put("index.hidden", true).put("index.auto_expand_replicas", "0-1");
        }
        definition
                .putObject("mappings")
                .putObject("_meta")
                .set(Index.NOTES, Json.MAPPER.valueToTree(Index.Notes.blank(false)));
        return definition;
    }

    /** The one index behind a name, with its description. */
    private Optional<Map.Entry<String, JsonNode>> describe(String name) {
        return SearchServer.unless(
                        HttpStatus.SC_NOT_FOUND, () -> server.call("GET", path(name) + "?flat_settings=true", null))
                .map(found -> {
                    if (found.size() != 1 || found.iterator().next().has("data_stream")) {
                        throw new Problem(
                                Reason.SINK_FAILED,
                                "%s is a data stream or an alias of several indexes, so a row's document has no one place. Give the table another name in indexes."
                                        .formatted(name));
                    }
                    return found.properties().iterator().next();
                });
    }

    private Index requireOwn(Index index) {
        Index.Owner keeper = index.notes().owner();
        if (keeper != null && !keeper.isSameAs(owner)) {
            throw new Problem(
                    Reason.CHANGE_NOT_APPLIED,
                    "The index %s is kept by the destination %s, whose documents these rows could replace. Give this one an indexPrefix. If that one is gone, delete the index, or hand it over with: PUT /%s/_mapping {\"_meta\": {}}"
                            .formatted(
                                    index.name(),
                                    (keeper.namespace() == null ? "" : keeper.namespace() + "/") + keeper.destination(),
                                    index.concrete()));
        }
        return index;
    }

    private List<String> fencesIn(JsonNode description) {
        return description.path("aliases").properties().stream()
                .map(Map.Entry::getKey)
                .filter(alias -> alias.startsWith(fencePrefix))
                .toList();
    }

    private String fenceOf(String index) {
        return fencePrefix + token + "." + DocumentIds.hash(index).substring(0, 16);
    }

    private String unfinishedAlias(String concrete) {
        return fenceOf(concrete) + UNFINISHED;
    }

    private static ObjectNode action(ArrayNode actions, String kind, String index) {
        return actions.addObject().putObject(kind).put("index", index);
    }

    private void run(ArrayNode actions) {
        if (actions.isEmpty()) {
            return;
        }
        JsonNode answer = server.call("POST", "/_aliases", Json.object("actions", actions));
        // Elasticsearch acknowledges a request of which only some actions have worked.
        if (!answer.path("acknowledged").asBoolean() || answer.path("errors").asBoolean()) {
            throw new Problem(
                    Reason.SINK_FAILED,
                    "%s has not confirmed all of a change of aliases. Check the cluster's health.".formatted(server));
        }
    }

    static Problem vanished(String name) {
        return new Problem(
                Reason.SINK_FAILED,
                "The index %s has been deleted, or has lost this worker's alias. Connecting again.".formatted(name));
    }
}

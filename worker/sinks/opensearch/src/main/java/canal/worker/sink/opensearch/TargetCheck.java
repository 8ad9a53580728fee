package canal.worker.sink.opensearch;

import static canal.worker.sink.opensearch.SearchServer.path;

import canal.api.IndexSpec;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.sink.SinkReport;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hc.core5.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/**
 * What {@code canal-worker check} finds out about the target.
 *
 * <p>The two products have no common way to list an account's grants. But both look at those before they look at a
 * request, so each kind of request is sent in a form that can change nothing, and only a 403 counts against it.
 */
final class TargetCheck {
    private static final int MAX_PROBED = 50;
    private static final Pattern VERSION = Pattern.compile("(\\d+)\\.(\\d+).*");
    private static final String NO_STREAM = "check";

    private final OpenSearchSettings settings;
    private final SearchServer server;
    private final SinkReport report;
    private boolean failed;

    TargetCheck(OpenSearchSettings settings, SearchServer server, SinkReport report) {
        this.settings = settings;
        this.server = server;
        this.report = report;
    }

    /** Empty for an account that may not ask, which the stream never does. */
    static Optional<JsonNode> versionOf(SearchServer server) {
        return SearchServer.unless(
                HttpStatus.SC_FORBIDDEN, () -> server.call("GET", "/", null).path("version"));
    }

    void run(Map<TableName, List<String>> tables) {
        versionOf(server).ifPresent(this::version);
        settings.spec().indexes().forEach(index -> columns(index, tables));
        var names = new LinkedHashMap<String, String>();
        names.put(settings.spec().stateIndex(), "the cursor");
        names.put(settings.ownPrefix("write", NO_STREAM) + "alias", "the sink's aliases");
        settings.letterIndex().ifPresent(name -> names.put(name, "dead letters"));
        settings.views().forEach(view -> names.put(view.name(), "the documents of " + view.table()));
        for (TableName table : tables.keySet()) {
            String name = settings.copyOf(table.toString(), NO_STREAM);
            String other = names.putIfAbsent(name, table.toString());
            if (other != null) {
                fail(
                        Reason.INVALID_SPEC,
                        "The index %s would hold both %s and %s. Exclude one, or name another index for it in indexes."
                                .formatted(name, other, table));
            }
        }
        List<String> probed = names.keySet().stream().limit(MAX_PROBED).toList();
        probed.forEach(this::grants);
        if (!failed) {
            report.ok("The account may create, map, write and read its indexes: %d of %d were tried."
                    .formatted(probed.size(), names.size()));
        }
    }

    private void version(JsonNode version) {
        boolean opensearch = version.path("distribution").asText().equals("opensearch");
        String name = (opensearch ? "OpenSearch " : "Elasticsearch ")
                + version.path("number").asText();
        Matcher number = VERSION.matcher(version.path("number").asText());
        if (!number.matches()) {
            fail(Reason.SINK_FAILED, "%s is neither OpenSearch nor Elasticsearch. Check the url.".formatted(server));
        } else if (100 * Integer.parseInt(number.group(1)) + Integer.parseInt(number.group(2))
                < (opensearch ? 208 : 710)) {
            fail(
                    Reason.SINK_FAILED,
                    "%s is %s. The sink needs OpenSearch 2.8 or Elasticsearch 7.10, or a later release."
                            .formatted(server, name));
        } else {
            report.ok("%s is %s.".formatted(server, name));
        }
    }

    private void columns(IndexSpec index, Map<TableName, List<String>> tables) {
        require(
                index,
                index.table(),
                Stream.concat(index.id().stream(), index.fields().stream().map(IndexSpec.Field::column)),
                tables);
        for (IndexSpec.Join join : index.joins()) {
            require(
                    index,
                    join.table(),
                    Stream.concat(
                            join.match().stream().map(IndexSpec.Match::column),
                            join.fields().stream().map(IndexSpec.Field::column)),
                    tables);
            String parent = index.joins().stream()
                    .filter(each -> each.name().equals(join.parent()))
                    .map(IndexSpec.Join::table)
                    .findFirst()
                    .orElse(index.table());
            require(index, parent, join.match().stream().map(IndexSpec.Match::parentColumn), tables);
        }
    }

    private void require(IndexSpec index, String table, Stream<String> columns, Map<TableName, List<String>> tables) {
        Optional<List<String>> delivered = tables.entrySet().stream()
                .filter(each -> each.getKey().toString().equalsIgnoreCase(table))
                .map(Map.Entry::getValue)
                .findFirst();
        if (delivered.isEmpty()) {
            fail(
                    Reason.INVALID_SPEC,
                    "The index %s needs %s, which is not a captured table. Check its name, and spec.tables."
                            .formatted(index.name(), table));
            return;
        }
        columns.filter(column -> delivered.get().stream().noneMatch(column::equalsIgnoreCase))
                .forEach(column -> fail(
                        Reason.INVALID_SPEC,
                        "The index %s needs %s.%s, which is not a delivered column. Check its name, and spec.tables.columns."
                                .formatted(index.name(), table, column)));
    }

    private void grants(String name) {
        // A rebuilt index gets such a name. This one never exists.
        String unused = name + "-check" + Long.toString(System.nanoTime(), Character.MAX_RADIX);
        var lacking = new TreeSet<String>();
        ObjectNode noShards = Json.object("settings", Json.object().put("index.number_of_shards", 0));
        ObjectNode noType =
                Json.object("properties", Json.object("check", Json.object().put("type", "none")));
        ObjectNode alias =
                Json.object("remove", Json.object().put("index", unused).put("alias", name));
        for (String index : List.of(name, unused)) {
            probe("create_index", "PUT", path(index), noShards, lacking);
            probe("manage", "PUT", path(index) + "/_mapping", noType, lacking);
            probe("view_index_metadata", "GET", path(index), null, lacking);
            probe("read", "POST", path(index) + "/_search", Json.object().put("size", 0), lacking);
        }
        probe("manage", "POST", "/_aliases", Json.object().putPOJO("actions", List.of(alias)), lacking);
        probe("manage", "POST", path(unused) + "/_refresh", null, lacking);
        probe("delete_index", "DELETE", path(unused), null, lacking);
        // Unlike any other write, an internally versioned delete creates no index.
        probe("write", "DELETE", path(unused) + "/_doc/check", null, lacking);
        if (!lacking.isEmpty()) {
            fail(
                    Reason.SINK_FAILED,
                    "The account lacks %s on %s*. Grant it read, write and manage there, which in OpenSearch is indices_all, with cluster_composite_ops on the cluster."
                            .formatted(String.join(", ", lacking), name));
        }
    }

    private void probe(String grant, String method, String path, @Nullable JsonNode body, Set<String> lacking) {
        try {
            server.call(method, path, body);
        } catch (Problem problem) {
            int status =
                    SearchServer.refusalIn(problem).orElseThrow(() -> problem).status();
            if (status == HttpStatus.SC_FORBIDDEN) {
                lacking.add(grant);
            } else if (status != HttpStatus.SC_BAD_REQUEST && status != HttpStatus.SC_NOT_FOUND) {
                throw problem;
            }
        }
    }

    private void fail(Reason reason, String message) {
        failed = true;
        report.fail(new Problem(reason, message));
    }
}

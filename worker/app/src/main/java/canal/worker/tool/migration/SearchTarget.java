package canal.worker.tool.migration;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import canal.worker.schema.sql.Select;
import canal.worker.tool.migration.Route.NotCarriedException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Carries an Elasticsearch adapter over to the OpenSearch sink. */
final class SearchTarget implements AdapterTarget {
    private static final Pattern HOST = Pattern.compile(
            "(?i)(?:(https?)://)?(?:([^/]*)@)?([-\\w.]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?(/[-\\w./]*)?");

    private final SpringSettings adapter;
    private final SpringSettings dataSources;
    private final String kind;

    SearchTarget(SpringSettings adapter, SpringSettings dataSources) {
        this.adapter = adapter;
        this.dataSources = dataSources;
        this.kind = adapter.required("name");
        adapter.ignore("hosts");
        adapter.at("properties").ignore("mode", "cluster.name", "security.auth", "security.ca.path");
    }

    @Override
    public String name() {
        return adapter.text("key").orElse(kind);
    }

    @Override
    public Route route(SpringSettings mapping, DestinationDraft findings) throws NotCarriedException {
        SpringSettings rule = mapping.at("esMapping");
        String index = rule.required("_index");
        String sql = rule.required("sql");
        mapping.ignore("esVersion");
        rule.ignore("_type", "pk", "upsert", "commitBatch", "syncByTimestamp", "syncInterval");
        if (!rule.at("relations").isEmpty()) {
            throw new NotCarriedException(
                    "it has relations, and the sink writes no parent and child documents. Join the children into their parent's document");
        }
        if (rule.text("_id").isEmpty()) {
            throw new NotCarriedException(
                    "it has no _id, so its documents have ids that the server chose. Give it an _id and a new index");
        }
        String dataSource = mapping.text("dataSourceKey").orElse("");
        SpringSettings url = dataSources.at(dataSource + ".url");
        String database = url.isEmpty() ? "" : JdbcUrl.of(url).database();
        return switch (Select.parse(sql, database)) {
            case Select.Unclear unclear ->
                throw new NotCarriedException("its sql is more than a SELECT with LEFT JOINs: " + unclear.why());
            case Select.Query query -> new IndexImporter(rule, query, findings).route(index, dataSource);
        };
    }

    /** The sink writes whole documents, so two mappings with one index would overwrite each other's fields. */
    @Override
    public List<Route> withoutClashes(List<Route> routes, DestinationDraft findings) {
        var alone = new ArrayList<Route>();
        routes.stream()
                .collect(groupingBy(SearchTarget::indexOf, LinkedHashMap::new, toList()))
                .forEach((index, writers) -> {
                    if (writers.size() == 1) {
                        alone.addAll(writers);
                    } else {
                        findings.toDo(
                                "%s: not carried over, because they share the index %s. Join them in one mapping, or give each an index under one alias."
                                        .formatted(
                                                writers.stream()
                                                        .map(Route::file)
                                                        .collect(joining(", ")),
                                                index));
                    }
                });
        return alone;
    }

    /** A sink has one row filter for a table. */
    @Override
    public boolean canShareSink(Route one, Route other) {
        return one.tables().stream()
                .allMatch(table -> other.tables().stream()
                        .filter(same -> same.qualified().equalsIgnoreCase(table.qualified()))
                        .allMatch(same -> same.where().equals(table.where())));
    }

    @Override
    public void write(ObjectNode sink, List<Route> routes, DestinationDraft draft, String purpose) {
        ObjectNode search = sink.putObject("opensearch");
        List<String> hosts = adapter.texts("hosts");
        Matcher host = HOST.matcher(hosts.isEmpty() ? "" : hosts.getFirst());
        if (!host.matches()) {
            throw adapter.at("hosts").invalid("is missing, or is not like http://search:9200. Correct it");
        }
        String url = url(host, draft);
        search.put("url", url);
        if (hosts.size() > 1) {
            draft.note("%s has several hosts, and url has the first. Give a name that leads to all of them."
                    .formatted(adapter.at("hosts")));
        }
        login(draft, purpose, Optional.ofNullable(host.group(2)))
                .ifPresent(secret -> search.putObject("credentialsSecretRef").put("name", secret));
        SpringSettings authority = adapter.at("properties.security.ca.path");
        if (!authority.isEmpty() && url.startsWith("https:")) {
            String secret = "%s-%s-ca".formatted(draft.name(), purpose);
            search.putObject("tls").putObject("caSecretRef").put("name", secret).put("key", "ca.crt");
            draft.toDo("Create the Secret %s, with the file of %s as ca.crt.".formatted(secret, authority));
        }
        routes.forEach(
                route -> search.withArrayProperty("indexes").add(route.entry().orElseThrow()));
        if (kind.equalsIgnoreCase("es") || kind.equalsIgnoreCase("es6")) {
            draft.toDo("%s is for Elasticsearch 6, whose mapping types the sink does not write. Move to a later server."
                    .formatted(adapter));
        }
        draft.note(
                "The sink replaces whole documents, and spells a value by its column's type, where the adapter went by the index's mapping. Compare boolean, date and geo_point fields first, or use new indexes.");
    }

    private String url(Matcher host, DestinationDraft draft) {
        String scheme = host.group(1) == null ? "http" : host.group(1).toLowerCase(Locale.ROOT);
        String port = host.group(4) == null ? "" : ":" + host.group(4);
        String mode = adapter.text("properties.mode").orElse(kind.equalsIgnoreCase("es8") ? "rest" : "transport");
        if (host.group(1) == null && !mode.matches("(?i)rest|http") && !port.equals(":9200")) {
            draft.note("%s has the transport port, and the sink speaks HTTP. Check that 9200 is the port for that."
                    .formatted(adapter.at("hosts")));
            port = ":9200";
        }
        if (new ServerAddress(host.group(3), 0).isLoopback()) {
            draft.note(AdapterImporter.OWN_MACHINE.formatted(host.group(3) + port));
        }
        String path = host.group(5) == null ? "" : host.group(5).replaceFirst("/$", "");
        return scheme + "://" + host.group(3) + port + path;
    }

    private Optional<String> login(DestinationDraft draft, String purpose, Optional<String> inUrl) {
        SpringSettings login = adapter.at("properties.security.auth");
        if (AdapterSecrets.isKeptElsewhere(login)) {
            return Optional.of(AdapterSecrets.askFor(draft, purpose, login, "username and password"));
        }
        return login.exactly().or(() -> inUrl.map(this::decoded)).map(text -> {
            String[] parts = text.split(":", 2);
            if (parts.length < 2) {
                throw login.invalid("is not like name:password. Correct it");
            }
            return draft.secret(purpose, new TreeMap<>(Map.of("username", parts[0], "password", parts[1])));
        });
    }

    private String decoded(String userInfo) {
        try {
            return URLDecoder.decode(userInfo.replace("+", "%2B"), StandardCharsets.UTF_8);
        } catch (IllegalArgumentException _) {
            throw adapter.at("hosts").invalid("has a bare % in its login. Write it as %25");
        }
    }

    private static String indexOf(Route route) {
        return route.entry().orElseThrow().path("name").asText();
    }
}

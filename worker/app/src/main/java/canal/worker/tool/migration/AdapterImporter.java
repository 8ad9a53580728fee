package canal.worker.tool.migration;

import canal.worker.manifest.Manifest;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Drafts destinations whose sinks do the work of Canal's adapter. */
public final class AdapterImporter {
    static final String OWN_MACHINE = "%s is the adapter's own machine. For a cluster, give the server's name there.";

    /** No name under this domain resolves. */
    private static final ServerAddress UNKNOWN = new ServerAddress("mysql.invalid", 3306);

    /** They say how the adapter reaches Canal or its broker, and how much it takes at once. */
    private static final String[] MOOT = """
            mode flatMessage zookeeperHosts canalServerHost mqServers batchSize syncBatchSize retries timeout
            terminateOnException accessKey secretKey username password vhost namespace accessChannel
            enableMessageTrace customizedTraceTopic consumerProperties srcDataSources dir""".split("\\s+");

    private final CanalImporter.Request request;
    private final AdapterConfFolder conf;
    private final @Nullable CanalImporter server;
    private final DestinationDraft findings = new DestinationDraft("Canal", "", "");
    private final Set<String> names = new HashSet<>();

    /** @param request its {@code conf} is the Canal server's folder, or the adapter's if there is no other */
    public AdapterImporter(Path adapter, CanalImporter.Request request) {
        this.request = request;
        Path folder = AdapterConfFolder.find(adapter).orElseThrow();
        this.conf = new AdapterConfFolder(folder, request.overrides());
        boolean alone = adapter.equals(request.conf()) && !CanalConfFolder.isAt(folder);
        this.server = alone ? null : new CanalImporter(request, conf.usedOverrides());
    }

    public static boolean reads(Path path) {
        return AdapterConfFolder.find(path).isPresent();
    }

    public List<DestinationDraft> drafts() {
        List<AdapterInstance> instances = readInstances();
        Map<String, List<AdapterInstance>> byUpstream = new LinkedHashMap<>();
        if (server != null) {
            server.instances().forEach(instance -> byUpstream.put(instance, new ArrayList<>()));
        }
        for (AdapterInstance instance : instances) {
            byUpstream
                    .computeIfAbsent(upstreamOf(instance), _ -> new ArrayList<>())
                    .add(instance);
        }
        List<String> chosen = CanalImporter.chosen(request, byUpstream.keySet());
        byUpstream.keySet().stream()
                .filter(instance -> DestinationDraft.nameOf(instance).equals(instance))
                .forEach(names::add);
        var drafts = new ArrayList<DestinationDraft>();
        for (String instance : chosen) {
            List<AdapterInstance> readers = byUpstream.getOrDefault(instance, List.of());
            List<DestinationDraft> own = CanalImporter.naming(instance, () -> draftsOf(instance, readers));
            readers.forEach(reader -> (own.isEmpty() ? findings : own.getFirst()).addNotesOf(reader.findings()));
            drafts.addAll(own);
        }
        if (drafts.isEmpty()) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "None of the adapter's mappings can be carried over.\n  " + String.join("\n  ", findings.notes()));
        }
        drafts.getFirst().addNotesOf(findings);
        return ShardGroups.combine(drafts);
    }

    private List<AdapterInstance> readInstances() {
        SpringSettings settings = conf.settings();
        List<SpringSettings> entries =
                List.copyOf(settings.at("canalAdapters").entries().values());
        Set<String> kinds = entries.stream()
                .flatMap(entry -> entry.at("groups").entries().values().stream())
                .flatMap(group -> group.at("outerAdapters").entries().values().stream())
                .map(AdapterInstance::kindOf)
                .collect(Collectors.toSet());
        Map<String, List<SpringSettings>> mappings = new TreeMap<>();
        var idle = new ArrayList<String>();
        for (String file : conf.mappingFiles()) {
            String kind = file.substring(0, file.indexOf('/'));
            List<SpringSettings> documents =
                    kinds.contains(kind) && file.endsWith(".yml") ? conf.mappings(file) : List.of();
            if (documents.isEmpty()) {
                idle.add(file);
            } else {
                mappings.computeIfAbsent(kind, _ -> new ArrayList<>()).add(documents.getFirst());
            }
            if (documents.size() > 1) {
                findings.toDo(file + ": only its first document is read. Give each mapping a file of its own.");
            }
        }
        List<AdapterInstance> instances = entries.stream()
                .map(entry -> new AdapterInstance(entry, settings, mappings))
                .toList();
        mappings.values().stream()
                .flatMap(List::stream)
                .filter(mapping -> instances.stream().noneMatch(instance -> instance.runs(mapping)))
                .forEach(mapping -> findings.note(
                        "%s: not carried over, because no entry of canalAdapters has its destination, outerAdapterKey and groupId."
                                .formatted(mapping.file())));
        if (!idle.isEmpty()) {
            findings.note(
                    "Not carried over, because they are empty, do not end in .yml, or lie in a folder that no outer adapter is named after: %s."
                            .formatted(String.join(", ", idle)));
        }
        if (conf.isManaged()) {
            findings.toDo(
                    "canal.manager.jdbc.url is set, so the adapter may have run with that database's settings and not these. Compare them.");
        }
        settings.ignore(MOOT);
        UnimportedSettings.noteUnknown(settings, findings);
        return instances;
    }

    /** Behind a broker, the adapter's instance is a topic. */
    private String upstreamOf(AdapterInstance instance) {
        return server == null || AdapterInstance.isByTcp(conf.settings())
                ? instance.name()
                : server.publisherOf(instance.name()).orElse(instance.name());
    }

    private List<DestinationDraft> draftsOf(String instance, List<AdapterInstance> readers) {
        Map<AdapterTarget, List<Route>> routes = new LinkedHashMap<>();
        readers.forEach(reader -> routes.putAll(reader.routes()));
        names.remove(instance);
        var drafts = new ArrayList<DestinationDraft>();
        if (server == null || !server.instances().contains(instance)) {
            routesBySource(routes)
                    .forEach((address, own) -> drafts.addAll(
                            withSinks(instance, own, name -> fromDataSource(instance, name, address, own))));
            return drafts;
        }
        CanalImporter canal = server;
        if (!routes.isEmpty()) {
            ObjectNode tables = canal.withoutSink(instance, instance).spec().withObjectProperty("tables");
            keepDelivered(
                    routes, SinkList.deliveredBy(tables), readers.getFirst().findings());
        }
        boolean hasSinks = routes.values().stream().anyMatch(own -> !own.isEmpty());
        boolean byTcp = AdapterInstance.isByTcp(conf.settings());
        if (!hasSinks || !byTcp || readers.stream().anyMatch(AdapterInstance::leavesMappings)) {
            drafts.add(canal.draft(instance, DestinationDraft.unused(DestinationDraft.nameOf(instance), names)));
            if (hasSinks) {
                drafts.getFirst()
                        .note(
                                byTcp
                                        ? "This destination serves the adapter, for the mappings that are not carried over. Take the others out of its folder."
                                        : "This destination feeds the broker as Canal did. Leave it out if only the adapter read from there.");
            }
        }
        String suffix = drafts.isEmpty() ? "" : "-adapter";
        drafts.addAll(withSinks(instance + suffix, routes, name -> canal.withoutSink(instance, name)));
        return drafts;
    }

    private List<DestinationDraft> withSinks(
            String wanted, Map<AdapterTarget, List<Route>> routes, Function<String, DestinationDraft> withSource) {
        var drafts = new ArrayList<DestinationDraft>();
        for (SinkList sinks : SinkList.of(routes)) {
            DestinationDraft draft = withSource.apply(DestinationDraft.unused(DestinationDraft.nameOf(wanted), names));
            draft.spec().putObject("snapshot").put("mode", "Initial");
            draft.note(
                    "snapshot.mode: Initial copies the mapped tables over what the targets hold. That fills the gaps which the adapter passed over, and joins need it.");
            if (!AdapterInstance.isByTcp(conf.settings())) {
                draft.note(
                        "The adapter read from a broker. Let it read to the end before you stop it, or deletes are missed.");
            }
            sinks.writeTo(draft);
            Manifest.violations(draft.spec()).forEach(draft::toDo);
            drafts.add(draft);
        }
        return drafts;
    }

    private static void keepDelivered(
            Map<AdapterTarget, List<Route>> routes, Predicate<Route> delivered, DestinationDraft findings) {
        routes.replaceAll((_, own) -> {
            own.stream()
                    .filter(delivered.negate())
                    .forEach(route ->
                            findings.toDo("%s: not carried over, because Canal's filters keep %s from the adapter."
                                    .formatted(
                                            route.file(),
                                            route.tables().getFirst().qualified())));
            return own.stream().filter(delivered).toList();
        });
    }

    private Map<ServerAddress, Map<AdapterTarget, List<Route>>> routesBySource(Map<AdapterTarget, List<Route>> routes) {
        Map<ServerAddress, Map<AdapterTarget, List<Route>>> bySource = new LinkedHashMap<>();
        routes.forEach((target, own) -> own.forEach(route -> bySource.computeIfAbsent(
                        dataSourceOf(route)
                                .map(source -> JdbcUrl.of(source.at("url")).address())
                                .orElse(UNKNOWN),
                        _ -> new LinkedHashMap<>())
                .computeIfAbsent(target, _ -> new ArrayList<>())
                .add(route)));
        return bySource;
    }

    /** A mapping for a database needs none to run, so its key may be missing or wrong. */
    private Optional<SpringSettings> dataSourceOf(Route route) {
        SpringSettings all = conf.settings().at("srcDataSources");
        return Optional.of(all.at(route.dataSource()))
                .filter(source -> !source.isEmpty())
                .or(() -> all.entries().values().stream()
                        .findFirst()
                        .filter(_ -> all.entries().size() == 1));
    }

    private DestinationDraft fromDataSource(
            String instance, String name, ServerAddress address, Map<AdapterTarget, List<Route>> routes) {
        var draft = new DestinationDraft("Canal", instance, name);
        var settings = new InstanceSettings(List.of(Map.of("canal.instance.master.address", address.toString())));
        List<Path> given = request.cursors();
        CanalCursors cursors = given == null || given.isEmpty() ? CanalCursors.NONE : CanalCursors.read(given);
        if (given == null) {
            draft.toDo(
                    "The adapter keeps no cursor, so deletes may be missed. Give the Canal server's folder too, or its cursor with --cursor, or confirm with --without-cursor.");
        }
        new SourceImporter(settings, draft, cursors, "").carryOver();
        new FilterImporter(settings, draft).carryOver(cursors, false);
        if (request.zone() != null) {
            draft.spec().put("timeZone", request.zone().getId());
        }
        Optional<SpringSettings> source =
                dataSourceOf(routes.values().iterator().next().getFirst());
        if (source.isEmpty()) {
            draft.toDo(
                    "srcDataSources does not say where MySQL is. Give the Canal server's folder too, or fill in sources.");
        } else {
            JdbcUrl.of(source.get().at("url"))
                    .writeLogin(draft.spec().withObject("/sources/0"), source.get(), draft, "mysql");
            draft.note(
                    "The source is %s. Check that Canal read that server, and give the account the grants that check prints."
                            .formatted(source.get()));
        }
        draft.note(
                "No Canal server's settings were read for %s. If its filters kept tables or columns from the adapter, give its folder too."
                        .formatted(instance));
        return draft;
    }
}

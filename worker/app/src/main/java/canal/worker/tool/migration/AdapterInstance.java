package canal.worker.tool.migration;

import canal.worker.tool.migration.Route.NotCarriedException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** An entry of {@code canalAdapters}: the targets that one of Canal's instances or topics feeds, with their routes. */
final class AdapterInstance {
    private final String name;
    private final DestinationDraft findings;
    private final Map<AdapterTarget, List<Route>> routes = new LinkedHashMap<>();
    private final Set<SpringSettings> claimed = new HashSet<>();
    private final SpringSettings conf;
    private boolean leavesMappings;

    /** @param mappings by their folders, which are named as the adapters that read them */
    AdapterInstance(SpringSettings entry, SpringSettings conf, Map<String, List<SpringSettings>> mappings) {
        this.name = entry.required("instance");
        this.conf = conf;
        this.findings = new DestinationDraft("Canal", name, name);
        for (SpringSettings group : entry.at("groups").entries().values()) {
            String groupId = group.text("groupId").orElse("");
            for (SpringSettings adapter : group.at("outerAdapters").entries().values()) {
                List<SpringSettings> own = mappings.getOrDefault(kindOf(adapter), List.of()).stream()
                        .filter(mapping -> runs(adapter, groupId, mapping))
                        .toList();
                claimed.addAll(own);
                read(adapter, own);
            }
        }
    }

    static String kindOf(SpringSettings adapter) {
        return adapter.required("name").toLowerCase(Locale.ROOT);
    }

    /** Whether the adapter reads Canal's TCP port, and not a broker. */
    static boolean isByTcp(SpringSettings conf) {
        String mode = conf.text("mode").orElse("tcp");
        if (!mode.matches("(?i)tcp|kafka|rocketmq|rabbitmq|pulsarmq")) {
            throw conf.at("mode").invalid("is none of tcp, kafka, rocketMQ, rabbitMQ and pulsarMQ. Correct it");
        }
        return mode.equalsIgnoreCase("tcp");
    }

    String name() {
        return name;
    }

    /** Holds only notes. */
    DestinationDraft findings() {
        return findings;
    }

    Map<AdapterTarget, List<Route>> routes() {
        return routes;
    }

    boolean runs(SpringSettings mapping) {
        return claimed.contains(mapping);
    }

    /** Whether the adapter still has work when the sinks have taken over theirs. */
    boolean leavesMappings() {
        return leavesMappings;
    }

    /** A mapping names its adapter by key or, where neither has one, by instance and group. */
    private boolean runs(SpringSettings adapter, String groupId, SpringSettings mapping) {
        Optional<String> key = mapping.text("outerAdapterKey");
        String group = mapping.text("groupId").orElse(isByTcp(conf) ? groupId : "");
        return mapping.text("destination").orElse("").equals(name)
                && key.orElse("").equalsIgnoreCase(adapter.text("key").orElse(""))
                && (group.equals(groupId) || (isByTcp(conf) && key.isPresent()));
    }

    private void read(SpringSettings adapter, List<SpringSettings> mappings) {
        String kind = kindOf(adapter);
        String title = "The %s adapter%s of %s"
                .formatted(kind, adapter.text("key").map(key -> " " + key).orElse(""), name);
        if (kind.equals("logger")) {
            findings.note(title + " is not carried over. canal-worker tail shows the changes.");
            return;
        }
        try {
            AdapterTarget target = targetOf(adapter);
            if (mappings.isEmpty()) {
                throw new NotCarriedException(
                        "no file in the folder %s has its destination, outerAdapterKey and groupId".formatted(kind));
            }
            var own = new ArrayList<Route>();
            mappings.forEach(mapping -> route(target, mapping).ifPresent(own::add));
            List<Route> carried = target.withoutClashes(own, findings);
            routes.put(target, carried);
            leavesMappings |= carried.size() < mappings.size();
        } catch (NotCarriedException e) {
            List<String> files = mappings.stream().map(SpringSettings::file).toList();
            findings.toDo("%s, in application.yml, is not carried over, because %s.%s"
                    .formatted(
                            title,
                            e.getMessage(),
                            files.isEmpty() ? "" : " Nor are its mappings: " + String.join(", ", files) + "."));
            adapter.ignore("hosts", "zkHosts", "properties");
            leavesMappings = true;
        }
    }

    private AdapterTarget targetOf(SpringSettings adapter) throws NotCarriedException {
        return switch (kindOf(adapter)) {
            case "rdb" -> new DatabaseTarget(adapter);
            case "es", "es6", "es7", "es8" -> new SearchTarget(adapter, conf.at("srcDataSources"));
            default -> throw new NotCarriedException("import knows no sink for it");
        };
    }

    private Optional<Route> route(AdapterTarget target, SpringSettings mapping) {
        try {
            Route route = target.route(mapping, findings);
            for (String key : List.of("dbMapping.etlCondition", "esMapping.etlCondition")) {
                if (mapping.at(key).written().filter(text -> !text.isBlank()).isPresent()) {
                    findings.note(
                            "%s: etlCondition is not carried over, so the copy takes every row. tables.rows can narrow it."
                                    .formatted(mapping.file()));
                }
            }
            mapping.ignore("concurrent");
            UnimportedSettings.noteUnknown(mapping, findings);
            return Optional.of(route);
        } catch (NotCarriedException e) {
            findings.toDo("%s: not carried over, because %s.".formatted(mapping.file(), e.getMessage()));
            return Optional.empty();
        }
    }
}

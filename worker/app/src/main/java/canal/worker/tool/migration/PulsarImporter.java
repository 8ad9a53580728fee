package canal.worker.tool.migration;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Carries over the settings {@code pulsarmq.*}, into a sink that already has its topics and partitions. */
final class PulsarImporter {
    private static final Pattern FULL_TOPIC = Pattern.compile("(?:persistent://)?([^/:]+/[^/]+)/([^/]+)");
    private static final Map<String, String> COMPRESSIONS =
            Map.of("none", "None", "lz4", "LZ4", "zlib", "Zlib", "zstd", "Zstd", "snappy", "Snappy");

    private final InstanceSettings settings;
    private final DestinationDraft draft;

    PulsarImporter(InstanceSettings settings, DestinationDraft draft) {
        this.settings = settings;
        this.draft = draft;
    }

    void carryOver(ObjectNode pulsar) {
        pulsar.put("serviceUrl", settings.text("pulsarmq.serverUrl").orElse(""));
        namespace(pulsar);
        settings.text("pulsarmq.adminServerUrl")
                .ifPresent(url -> pulsar.put("adminUrl", url).put("createTopics", true));
        settings.text("pulsarmq.listenerName").ifPresent(name -> pulsar.put("listenerName", name));
        settings.text("pulsarmq.compressionType").ifPresent(type -> compression(pulsar, type));
        settings.text("pulsarmq.roleToken")
                .ifPresent(token -> pulsar.putObject("tokenSecretRef")
                        .put("name", draft.secret("pulsar", Map.of("token", token)))
                        .put("key", "token"));
        if (settings.flag("pulsarmq.enableChunking", false)) {
            draft.note(
                    "Not carried over: pulsarmq.enableChunking. Events are split by row instead, and a row must fit maxMessageBytes.");
        }
        draft.remark(
                "Set subscription to the name that your consumers use. Otherwise the subscription canal-operator keeps every message, and its backlog grows.");
        pulsar.put("accessMode", "Shared");
        draft.remark(
                "accessMode: Shared lets others write to the same topics, as Canal does. Remove it if none does, so that a deposed leader is fenced.");
    }

    /** Canal puts the prefix before each topic. Without one, a topic may have its namespace in its name. */
    private void namespace(ObjectNode pulsar) {
        String prefix = settings.text("pulsarmq.topicTenantPrefix").orElse(null);
        if (prefix != null) {
            pulsar.put("namespace", prefix.replaceFirst("^persistent://", "").replaceFirst("/$", ""));
            return;
        }
        Matcher full = FULL_TOPIC.matcher(pulsar.path("topic").asText());
        if (!full.matches()) {
            return;
        }
        pulsar.put("namespace", full.group(1)).put("topic", full.group(2));
        if (pulsar.has("topicRules")) {
            draft.toDo(
                    "canal.mq.topic names a namespace, and all topics of a sink are in one. Check that those of topicRules belong in %s, and give them short names."
                            .formatted(full.group(1)));
        }
    }

    private void compression(ObjectNode pulsar, String type) {
        String name = COMPRESSIONS.get(type.toLowerCase(Locale.ROOT));
        if (name == null) {
            draft.note("Not carried over: pulsarmq.compressionType, which is none of lz4, zlib, zstd and snappy.");
        } else {
            pulsar.put("compression", name);
        }
    }
}

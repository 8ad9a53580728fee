package canal.worker.tool.migration;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Lists the settings that were not carried over and that a user may miss, grouped by reason. Values are left out, since
 * any may be a secret.
 */
final class UnimportedSettings {
    private record Kind(Pattern keys, String why) {
        Kind(String keys, String why) {
            this(Pattern.compile(keys), why);
        }
    }

    /** They run or tune parts that only Canal has, or ask for what is always done. */
    private static final Pattern MOOT = Pattern.compile(String.join(
            "|",
            "canal\\.(id|ip|port|user|passwd|zkServers|withoutNetty|(register|admin|manager|metrics|file|zookeeper|auto\\.scan)\\..*)",
            "canal\\.instance\\.([^.]+\\.(mode|lazy|spring\\.xml|manager\\..*)|mysql\\.slaveId)",
            "canal\\.instance\\.(master|standby)\\d*\\.(journal\\.name|position|timestamp|gtid)",
            "canal\\.instance\\.(detecting|tsdb|memory|network|parser|binlog|transaction)\\..*",
            "canal\\.instance\\.(fallbackIntervalInSeconds|connectionCharset.*|filter\\.druid\\.ddl|defaultDatabaseName|pwdPublicKey|get\\.ddl\\.isolation)",
            "canal\\.mq\\.(canalBatchSize|canalGetTimeout|.*\\.thread\\.size|retries|batchSize|maxRequestSize|lingerMs|bufferMemory|acks|producerGroup)",
            "canal\\.mq\\.(partition|partitionsNum|partitionHash|dynamicTopicPartitionNum|database\\.hash|kafka\\.kerberos\\..*)",
            "kafka\\.(acks|buffer\\.memory|max\\.in\\.flight\\.requests\\.per\\.connection|retries|kerberos\\..*)",
            "rocketmq\\.(retry\\.times\\.when\\.send\\.failed|vip\\.channel\\.enabled)",
            "rabbitmq\\.(deliveryMode|routingKey)"));

    /** What Canal's own files write for a feature that is off. */
    private static final Pattern OFF = Pattern.compile("(?i)false|0|none|local");

    static final Pattern OF_A_BROKER = Pattern.compile("(canal\\.mq|kafka|rocketmq|rabbitmq|pulsarmq)\\..*");

    /** The first that matches counts. */
    private static final List<Kind> KINDS = List.of(
            new Kind(
                    "canal\\.instance\\.filter\\.table\\.error|canal\\.auto\\.reset\\..*",
                    "nothing is skipped unless spec.operations asks for it"),
            new Kind(
                    "db\\.semi", "sources[].semiSync makes commits wait for the sink, which Canal's setting never did"),
            new Kind(
                    "canal\\.instance\\.(rds|multi\\.stream)\\..*|canal\\.aliyun\\..*|canal\\.mq\\.accessChannel",
                    "Alibaba Cloud's own services are not supported"),
            new Kind(
                    "canal\\.instance\\.(master|standby)\\d*\\.(sslMode|tlsVersions|.*KeyStore.*)",
                    "a source and its standbys share tls, which takes PEM"),
            new Kind(
                    "canal\\.instance\\.(master|standby)\\d*\\.address", "the instance's Spring file does not read it"),
            new Kind(OF_A_BROKER, "the sink does not take them. Compare them with its properties"));

    private UnimportedSettings() {}

    static void list(InstanceSettings settings, DestinationDraft draft) {
        String mode = settings.text("canal.serverMode").orElse("tcp").toLowerCase(Locale.ROOT);
        var left = new ArrayList<>(settings.unasked());
        left.removeIf(key -> MOOT.matcher(key).matches() || isOfAnotherSink(key, mode));
        for (Kind kind : KINDS) {
            note(
                    draft,
                    kind.why(),
                    left.stream()
                            .filter(kind.keys().asMatchPredicate())
                            .filter(key -> !settings.matches(key, OFF))
                            .toList());
            left.removeIf(kind.keys().asMatchPredicate());
        }
        note(draft, "they are not settings that this version knows. Check their spelling", left);
    }

    /** Of one of the adapter's files. */
    static void noteUnknown(SpringSettings settings, DestinationDraft draft) {
        note(
                draft,
                "they are not settings of %s that this version knows".formatted(settings.file()),
                settings.unasked());
    }

    private static boolean isOfAnotherSink(String key, String mode) {
        return OF_A_BROKER.matcher(key).matches()
                && (mode.equals("tcp") || !(key.startsWith(mode + ".") || key.startsWith("canal.mq.")));
    }

    private static void note(DestinationDraft draft, String why, List<String> keys) {
        if (!keys.isEmpty()) {
            draft.note("Not carried over, because %s: %s.".formatted(why, String.join(", ", keys)));
        }
    }
}

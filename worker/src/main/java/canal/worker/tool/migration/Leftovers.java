package canal.worker.tool.migration;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Lists the settings that were not carried over, by why. Values stay out of it, since any may be a secret. */
final class Leftovers {
    private record Kind(Pattern keys, String why) {
        Kind(String keys, String why) {
            this(Pattern.compile(keys), why);
        }
    }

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
                    "canal\\.instance\\.(master|standby)\\d*\\.(journal\\.name|position|timestamp|gtid)",
                    "a stored cursor or another start goes first"),
            new Kind(
                    "canal\\.instance\\.(master|standby)\\d*\\.(sslMode|tlsVersions|.*KeyStore.*)",
                    "a source and its standbys share tls, which takes PEM"),
            new Kind(
                    "canal\\.instance\\.(master|standby)\\d*\\.address", "the instance's Spring file does not read it"),
            new Kind(
                    "canal\\.instance\\.(detecting\\..*|fallbackIntervalInSeconds)",
                    "sources[].failover does its own probing, and only with standbys"),
            new Kind("canal\\.instance\\.tsdb\\..*", "schema history is always kept, beginning at the start position"),
            new Kind("canal\\.instance\\.connectionCharset.*", "each column is read in its own character set"),
            new Kind(
                    "canal\\.(id|ip|zkServers|withoutNetty|(register|admin|manager|metrics|file|zookeeper|auto\\.scan)\\..*)|canal\\.instance\\.([^.]+\\.(mode|lazy|spring\\.xml|manager\\..*)|mysql\\.slaveId)",
                    "the operator and the checkpoint do that work"),
            new Kind(
                    "canal\\.instance\\.((memory|network|parser|binlog|transaction)\\..*|filter\\.druid\\.ddl|defaultDatabaseName|pwdPublicKey)|canal\\.mq\\.(canalBatchSize|canalGetTimeout|.*\\.thread\\.size)",
                    "they tune parts that only Canal has"),
            new Kind(
                    "(canal\\.mq|kafka|rocketmq|rabbitmq|pulsarmq)\\..*|canal\\.(port|user|passwd)|canal\\.instance\\.get\\.ddl\\.isolation",
                    "the sink does not use them, or sets them itself"),
            new Kind("(?s).*", "they are not settings that this version knows. Check their spelling"));

    private Leftovers() {}

    static void list(Settings settings, Draft draft) {
        var left = new ArrayList<>(settings.unasked());
        for (Kind kind : KINDS) {
            List<String> keys =
                    left.stream().filter(kind.keys().asMatchPredicate()).toList();
            left.removeIf(kind.keys().asMatchPredicate());
            if (!keys.isEmpty()) {
                draft.note("Not carried over, because %s: %s.".formatted(kind.why(), String.join(", ", keys)));
            }
        }
    }
}

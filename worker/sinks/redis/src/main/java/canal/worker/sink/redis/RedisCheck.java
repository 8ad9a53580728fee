package canal.worker.sink.redis;

import canal.api.RedisSpec.KeyRule;
import canal.api.RedisSpec.Mode;
import canal.worker.filter.FilterSuggestions;
import canal.worker.filter.TablePatterns;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.sink.SinkReport;
import canal.worker.sink.redis.client.Commands;
import canal.worker.sink.redis.client.Failures;
import canal.worker.sink.redis.client.Node;
import canal.worker.sink.redis.client.Raw;
import canal.worker.sink.redis.client.Server;
import canal.worker.sink.redis.key.KeyRules;
import canal.worker.sink.redis.key.KeySpace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the rules with the tables, and the user's grants with what the sink will run. It changes nothing. */
final class RedisCheck {
    private static final int MAX_NAMED = 20;

    private final RedisSettings settings;
    private final Map<TableName, List<String>> tables;
    private final SinkReport report;
    private final Map<KeySpace, TableName> spaces = new LinkedHashMap<>();

    RedisCheck(RedisSettings settings, Map<TableName, List<String>> tables, SinkReport report) {
        this.settings = settings;
        this.tables = tables;
        this.report = report;
    }

    void rules() {
        var byShownKey = new HashMap<List<String>, Map.Entry<TableName, KeySpace>>();
        tables.forEach((table, columns) -> {
            try {
                settings.rules().requireColumns(table, columns);
            } catch (Problem problem) {
                report.fail(problem);
            }
            for (KeySpace space : settings.rules().guess(table)) {
                spaces.put(space, table);
                // Without the columns' types, only keys that look alike are certain to clash.
                var earlier = byShownKey.putIfAbsent(space.literals(), Map.entry(table, space));
                if (earlier != null) {
                    KeyRules.clash(table, space, earlier.getKey(), earlier.getValue())
                            .ifPresent(report::fail);
                }
            }
        });
        List<TableName> all = List.copyOf(tables.keySet());
        for (KeyRule rule : settings.rules().all()) {
            if (rule.tables() != null
                    && !all.isEmpty()
                    && all.stream().noneMatch(new TablePatterns(List.of(rule.tables()))::matches)) {
                report.warn(FilterSuggestions.explain("redis.keys", rule.tables(), all));
            }
        }
        List<TableName> unmatched = all.stream()
                .filter(table -> settings.rules().of(table).isEmpty())
                .toList();
        if (!unmatched.isEmpty()) {
            report.warn(
                    "No rule in redis.keys matches %s, so nothing is written for those rows. Add a rule, or narrow tables."
                            .formatted(FilterSuggestions.named(unmatched)));
        }
    }

    void server(Server server) {
        List<Node> primaries = server.primaries();
        if (primaries.stream().anyMatch(Node::mayEvict)
                && settings.rules().all().stream().anyMatch(rule -> rule.mode() != Mode.DELETE)) {
            report.warn(
                    "%s may evict any key, the sink's bookmark included, or does not let the user run INFO. With a maxmemory-policy of noeviction or volatile-lru, only keys with an expiry go."
                            .formatted(settings.access()));
        }
        for (Node node : primaries) {
            Set<String> missing = missingGrants(node, !server.writesAtomically());
            if (missing.isEmpty()) {
                report.ok("%s is a primary of %s, and the user may run the sink's commands on its keys."
                        .formatted(node.address(), node.product()));
            } else {
                report.fail(new Problem(
                        Reason.GRANT_MISSING,
                        "The user lacks grants on Redis at %s. Run there: ACL SETUSER %s %s"
                                .formatted(
                                        node.address(),
                                        settings.access().login(),
                                        String.join(
                                                " ",
                                                missing.stream()
                                                        .limit(MAX_NAMED)
                                                        .toList()))));
            }
        }
    }

    /** A server checks each command as it queues it. The transaction is never carried out, and ends with the connection. */
    private Set<String> missingGrants(Node node, boolean cluster) {
        var missing = new LinkedHashSet<String>();
        String own = settings.prefix() + "check";
        if (!cluster) {
            note(node.attempt(Commands.of("WATCH", own)), "watch", missing);
        }
        if (note(node.attempt(Commands.of("MULTI")), "multi", missing)) {
            return missing;
        }
        // A refused EXEC ends the transaction too.
        note(node.attempt(Commands.of("EXEC")), "exec", missing);
        if (!cluster) {
            note(node.attempt(Commands.of("DISCARD")), "discard", missing);
        }
        if (!Raw.ofReply(node.attempt(Commands.of("MULTI"))).equals("OK")) {
            return missing;
        }
        for (String command : commands(cluster)) {
            String[] words = command.replace("KEY", own).split(" ", -1);
            boolean container = Set.of("CLIENT", "CLUSTER").contains(words[0]);
            String name = (container ? words[0] + "|" + words[1] : words[0]).toLowerCase(Locale.ROOT);
            note(node.attempt(Commands.of(words)), name, missing);
        }
        spaces.keySet().forEach(space -> touch(node, String.join("1", space.literals()), space.glob(), missing));
        if (settings.deadLetters() != null) {
            touch(node, settings.lettersKey(), settings.lettersKey(), missing);
        }
        return missing;
    }

    private List<String> commands(boolean cluster) {
        var commands = new ArrayList<>(
                List.of("HSET KEY a b", "HDEL KEY a", "HMGET KEY a", "HGETALL KEY", "UNLINK KEY", "SCAN 0"));
        for (KeyRule rule : settings.rules().all()) {
            if (KeyRules.keepsRows(rule)) {
                commands.addAll(
                        List.of("EXPIRE KEY 1", "ZADD KEY 0 a", "ZREM KEY a", "ZSCORE KEY a", "ZRANGEBYLEX KEY - +"));
            }
            if (rule.mode() == Mode.JSON) {
                commands.addAll(List.of("SET KEY a", "GET KEY"));
            } else if (rule.mode() == Mode.STREAM) {
                commands.addAll(List.of("XADD KEY * a b", "TYPE KEY"));
            }
        }
        if (settings.deadLetters() != null) {
            commands.addAll(List.of("XADD KEY * a b", "XRANGE KEY - +", "XDEL KEY 1"));
        }
        if (cluster) {
            commands.addAll(List.of("EVAL return 1 KEY", "ASKING", "CLIENT LIST", "CLIENT KILL ID 0"));
        }
        return commands.stream().distinct().toList();
    }

    private static void touch(Node node, String key, String glob, Set<String> missing) {
        if (Stream.of("UNLINK", "HGETALL").anyMatch(command -> deniesKey(node.attempt(Commands.of(command, key))))) {
            missing.add("~" + Raw.text(glob));
        }
    }

    /** Returns whether the reply denies something. */
    private boolean note(@Nullable Object reply, String command, Set<String> missing) {
        boolean denied = String.valueOf(reply).contains("NOPERM");
        if (denied) {
            missing.add(deniesKey(reply) ? "~" + settings.prefix() + "*" : "+" + command);
        }
        return denied;
    }

    private static boolean deniesKey(@Nullable Object reply) {
        return Failures.codeOf(reply).equals("NOPERM") && !String.valueOf(reply).contains("to run the");
    }
}

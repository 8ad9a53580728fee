package canal.worker.sink.redis;

import canal.api.RedisSpec.Mode;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.sink.redis.client.Commands;
import canal.worker.sink.redis.client.Raw;
import canal.worker.sink.redis.client.Server;
import canal.worker.sink.redis.key.KeySpace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The entries of streams, apart from what {@link TableEncoder} writes of a row. */
final class Streams {
    static final String WRONG_TYPE =
            "The key of a stream holds something else in Redis. Delete or rename that key, or change the rule's key.";

    private final RedisSettings settings;
    private final Server server;
    private final RowStore store;

    Streams(RedisSettings settings, Server server, RowStore store) {
        this.settings = settings;
        this.server = server;
        this.store = store;
    }

    /** The words that follow the key in every XADD. */
    static List<String> head(KeySpace space, String operation, TableName table) {
        var words = new ArrayList<String>();
        if (space.maxLength() > 0) {
            words.addAll(List.of("MAXLEN", "~", Integer.toString(space.maxLength())));
        }
        words.addAll(List.of("*", "op", operation, "schema", Raw.of(table.schema()), "table", Raw.of(table.table())));
        return words;
    }

    /** Those of the keys that hold something else. An XADD would fail only once the rest of its transaction has run. */
    Set<String> taken(Collection<String> keys) {
        List<String> all = List.copyOf(keys);
        var taken = new HashSet<String>();
        if (!all.isEmpty()) {
            server.ask(all.stream().map(key -> Commands.of("TYPE", key)).toList(), (i, reply) -> {
                if (!Set.of("stream", "none").contains(Raw.ofReply(reply))) {
                    taken.add(all.get(i));
                }
            });
        }
        return taken;
    }

    /** Tells the table's streams of DDL, except those whose key depends on a row. */
    void announce(Step.Statement statement, String operation, TableName table, String... fields) {
        for (KeySpace space : settings.captures(table) ? settings.rules().guess(table) : List.<KeySpace>of()) {
            if (space.mode() == Mode.STREAM && space.slots().isEmpty()) {
                String key = space.literals().getFirst();
                if (!taken(List.of(key)).isEmpty()) {
                    throw new Problem(Reason.CHANGE_NOT_APPLIED, WRONG_TYPE).at(statement.position());
                }
                var words = new ArrayList<>(List.of("XADD", key));
                words.addAll(head(space, operation, table));
                words.addAll(List.of("position", Raw.of(statement.position()), "time", "" + statement.epochSeconds()));
                words.addAll(List.of(fields));
                store.append(Commands.of(words));
            }
        }
    }
}

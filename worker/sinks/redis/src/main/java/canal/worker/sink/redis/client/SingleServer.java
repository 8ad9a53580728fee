package canal.worker.sink.redis.client;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * One primary, where each write is one transaction. The state is always watched, so the server itself drops a write if
 * anybody has touched the state since this connection last saw that it was its own.
 *
 * <p>A transaction's commands are sent while the server carries out the one before. Only its EXEC waits for that one's
 * answer, since the watch is new by then and would not stop it.
 */
final class SingleServer implements Server {
    private static final Commands MULTI = Commands.of("MULTI");
    private static final Commands EXEC = Commands.of("EXEC");

    private static final Commands DISCARD = Commands.of("DISCARD");

    /**
     * A transaction whose replies have not been read.
     *
     * @param queued how many come before that to EXEC
     * @param before the values that it replaces in the state
     */
    private record Sent(int queued, String sequence, Map<String, String> before, Runnable onWritten) {}

    private final Node node;
    private final Writer writer;
    private final @Nullable SentinelWatch sentinels;
    private final Commands watch;
    private final Commands look;
    private final Map<String, String> state = new HashMap<>();
    private @Nullable Sent sent;

    SingleServer(Node node, Writer writer, @Nullable SentinelWatch sentinels) {
        this.node = node;
        this.writer = writer;
        this.sentinels = sentinels;
        this.watch = Commands.of("WATCH", writer.key());
        this.look = Commands.of("HMGET", writer.key(), OWNER, SEQUENCE);
    }

    @Override
    public void claim(Predicate<String> lasting) {
        node.require(node.attempt(watch));
        state.putAll(Raw.pairs(node.call("HGETALL", writer.key())));
        String epoch = state.getOrDefault(EPOCH, "0");
        if (Long.parseLong(epoch) > writer.epoch()) {
            throw Failures.deposed(writer.key(), epoch, writer.epoch());
        }
        // Were MULTI refused later, the commands behind it would run one by one, and unfenced.
        node.require(node.attempt(MULTI));
        node.require(
                node.attempt(Commands.of("HSET", writer.key(), EPOCH, "" + writer.epoch(), OWNER, writer.owner())));
        node.send(List.of(EXEC, watch, look));
        requireCommitted(node.reply());
        state.put(OWNER, writer.owner());
        node.require(node.reply());
        requireUnchanged(node.reply(), sequence());
    }

    @Override
    public Map<String, String> state() {
        return Collections.unmodifiableMap(state);
    }

    @Override
    public void write(List<Commands> data, Map<String, String> changes) {
        beginWrite(data, changes, () -> {});
        finishWrite();
    }

    @Override
    public void beginWrite(List<Commands> data, Map<String, String> changes, Runnable onWritten) {
        var before = new HashMap<String, String>();
        changes.keySet().forEach(field -> before.put(field, state.getOrDefault(field, REMOVED)));
        var all = new ArrayList<Commands>(data.size() + 3);
        all.add(MULTI);
        all.addAll(data);
        all.addAll(change(changes));
        int queued = 0;
        for (Commands commands : all) {
            queued += commands.count();
        }
        node.send(all);
        finish(queued);
        // The watch for the next transaction goes with this one, which saves a round trip.
        node.send(List.of(EXEC, watch, look));
        sent = new Sent(queued, sequence(), before, onWritten);
    }

    @Override
    public void finishWrite() {
        finish(0);
    }

    @Override
    public boolean writesAtomically() {
        return true;
    }

    @Override
    public void ask(List<Commands> commands, Replies replies) {
        finishWrite();
        node.send(commands);
        for (int i = 0; i < commands.size(); i++) {
            Object reply = node.reply();
            replies.accept(i, Failures.codeOf(reply).equals("WRONGTYPE") ? null : node.require(reply));
        }
    }

    @Override
    public void scan(String glob, @Nullable String type, Consumer<List<String>> pages) {
        finishWrite();
        node.scan(glob, type, pages);
    }

    @Override
    public void verify() {
        finishWrite();
        if (sentinels != null) {
            sentinels.requireToName(node.address());
        }
        requireUnchanged(node.attempt(look), sequence());
    }

    @Override
    public List<Node> primaries() {
        finishWrite();
        return List.of(node);
    }

    @Override
    public void close() {
        node.close();
        if (sentinels != null) {
            sentinels.close();
        }
    }

    /** @param queuedSince how many commands of the next transaction have been sent */
    private void finish(int queuedSince) {
        Sent last = sent;
        if (last == null) {
            return;
        }
        sent = null;
        for (int i = 0; i < last.queued(); i++) {
            node.require(node.reply());
        }
        List<?> results = requireCommitted(node.reply());
        node.require(node.reply());
        requireUnchanged(node.reply(), last.sequence());
        for (Object result : results) {
            if (result instanceof JedisDataException error) {
                takeBack(last, queuedSince);
                throw Failures.ofReply(node.address(), error);
            }
        }
        last.onWritten().run();
    }

    /** A transaction goes on after a command that fails, so the bookmark has passed what it must not. */
    private void takeBack(Sent failed, int queuedSince) {
        if (queuedSince > 0) {
            node.send(List.of(DISCARD, watch, look));
            for (int i = 0; i < queuedSince; i++) {
                node.reply();
            }
            node.require(node.reply());
            node.require(node.reply());
            requireUnchanged(node.reply(), failed.sequence());
        }
        write(List.of(), failed.before());
    }

    private String sequence() {
        return state.getOrDefault(SEQUENCE, "");
    }

    private List<Commands> change(Map<String, String> changes) {
        String sequence = Long.toString(Long.parseLong(state.getOrDefault(SEQUENCE, "0")) + 1);
        state.put(SEQUENCE, sequence);
        var set = new ArrayList<>(List.of("HSET", writer.key(), SEQUENCE, sequence));
        var remove = new ArrayList<>(List.of("HDEL", writer.key()));
        changes.forEach((field, value) -> {
            if (value.equals(REMOVED)) {
                state.remove(field);
                remove.add(field);
            } else {
                state.put(field, value);
                set.addAll(List.of(field, value));
            }
        });
        return remove.size() > 2 ? List.of(Commands.of(set), Commands.of(remove)) : List.of(Commands.of(set));
    }

    private List<?> requireCommitted(@Nullable Object reply) {
        if (node.require(reply) instanceof List<?> results) {
            return results;
        }
        throw Failures.stateChanged(node.address());
    }

    private void requireUnchanged(@Nullable Object reply, String sequence) {
        if (!Raw.strings(node.require(reply)).equals(List.of(writer.owner(), sequence))) {
            throw Failures.stateChanged(node.address());
        }
    }
}

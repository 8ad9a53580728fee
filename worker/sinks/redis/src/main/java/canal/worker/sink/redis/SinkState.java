package canal.worker.sink.redis;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.sink.redis.client.Raw;
import canal.worker.sink.redis.client.Server;
import canal.worker.sink.redis.key.KeySpace;
import canal.worker.sink.redis.key.TableShape;
import com.google.common.hash.Hashing;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the sink keeps in Redis beside its bookmark, with the changes that the next write stores. This is a stored format.
 */
final class SinkState {
    /** A user sets it, to go on after a loss. */
    static final String ACCEPTED = "accepted";

    private static final String FORMAT = "format";
    private static final String VERSION = "1";
    private static final String COMMITS = "commits";
    private static final String FORGOTTEN = "forgotten";
    private static final String COPYING = "copying";
    private static final String SOLE_SOURCE = "source";
    private static final String SHAPE = "table:";
    private static final String WHOLE = "whole:";
    private static final String WANTED = "wanted:";
    private static final String UNSETTLED = "unsettled:";

    /** @param tables empty for all whose rows are kept */
    record Copy(String name, List<TableName> tables) {}

    /**
     * Keys that the changes before a commit must not be applied to twice.
     *
     * @param whole whether the table is copied again if they have to go
     */
    record Unsettled(TableName table, KeySpace space, boolean whole, long commit) {}

    private final Server server;
    private final String key;
    private final Map<String, String> changes = new HashMap<>();

    SinkState(Server server, String key) {
        this.server = server;
        this.key = key;
    }

    /** Whether a field counts even if only a node that is ahead of the others has it. */
    static boolean lasts(String field) {
        return field.equals(ACCEPTED) || field.startsWith(UNSETTLED) || field.startsWith(WANTED);
    }

    String key() {
        return key;
    }

    void requireKnownFormat() {
        if (!get(FORMAT).orElse(VERSION).equals(VERSION)) {
            throw new Problem(
                    Reason.STATE_DAMAGED,
                    "A later release has written %s in Redis. Run that release or a newer one.".formatted(key));
        }
        changes.put(FORMAT, VERSION);
    }

    Map<String, String> takeChanges() {
        Map<String, String> taken = Map.copyOf(changes);
        changes.clear();
        return taken;
    }

    /** Those that must be stored before the keys that they are about are touched. */
    Map<String, String> takeNotices() {
        var taken = new HashMap<>(changes);
        taken.entrySet()
                .removeIf(change -> !lasts(change.getKey()) || change.getValue().equals(Server.REMOVED));
        changes.keySet().removeAll(taken.keySet());
        return taken;
    }

    boolean hasChanges() {
        return !changes.isEmpty();
    }

    Optional<String> bookmark() {
        return get(Server.BOOKMARK).map(Raw::text);
    }

    /** How often the bookmark has moved. */
    long commits() {
        return Long.parseLong(get(COMMITS).orElse("0"));
    }

    void moveTo(String bookmark) {
        changes.put(Server.BOOKMARK, Raw.of(bookmark));
        changes.put(COMMITS, Long.toString(commits() + 1));
    }

    boolean takeAccepted() {
        boolean accepted = get(ACCEPTED).isPresent();
        changes.put(ACCEPTED, Server.REMOVED);
        return accepted;
    }

    /** Whether an earlier state was lost, so that a table with no shape here may still have keys. */
    boolean hasForgotten() {
        return get(FORGOTTEN).isPresent();
    }

    void onLost() {
        changes.put(FORGOTTEN, "true");
    }

    /** The source of the rows that name none, because it was then the only one. */
    Optional<String> soleSource() {
        return get(SOLE_SOURCE).map(Raw::text);
    }

    void setSoleSource(String name) {
        changes.put(SOLE_SOURCE, Raw.of(name));
    }

    /** As its rows were last written. */
    Optional<TableShape> shapeOf(TableName table) {
        return get(field(SHAPE, table)).map(json -> read(json, TableShape.class));
    }

    Stream<TableShape> shapes() {
        return all(SHAPE, TableShape.class);
    }

    void put(TableShape shape) {
        set(field(SHAPE, shape.table()), shape);
    }

    void forget(TableName table) {
        Stream.of(SHAPE, WHOLE, WANTED).forEach(kind -> changes.put(field(kind, table), Server.REMOVED));
    }

    /** Whether all of its rows have been sent: it was created, emptied or copied while the sink ran. */
    boolean isWhole(TableName table) {
        return get(field(WHOLE, table)).isPresent();
    }

    void setWhole(TableName table) {
        set(field(WHOLE, table), table);
    }

    void wantCopy(TableName table) {
        set(field(WANTED, table), table);
    }

    Stream<TableName> wanted() {
        return all(WANTED, TableName.class);
    }

    boolean awaitsCopy(TableName table) {
        return get(field(WANTED, table)).isPresent()
                || copying()
                        .filter(copy -> copy.tables().isEmpty() || copy.tables().contains(table))
                        .isPresent();
    }

    Optional<Copy> copying() {
        return get(COPYING).map(json -> read(json, Copy.class));
    }

    void begin(Copy copy) {
        set(COPYING, copy);
        copy.tables().forEach(table -> changes.put(field(WANTED, table), Server.REMOVED));
    }

    void endCopy() {
        changes.put(COPYING, Server.REMOVED);
    }

    void mark(Unsettled keys) {
        set(field(keys), keys);
    }

    /** Those that hold changes from after the bookmark. */
    List<Unsettled> unsettled() {
        return all(UNSETTLED, Unsettled.class)
                .filter(keys -> keys.commit() > commits())
                .toList();
    }

    void unmark(Unsettled keys) {
        changes.put(field(keys), Server.REMOVED);
    }

    private Optional<String> get(String field) {
        String value = changes.getOrDefault(field, server.state().getOrDefault(field, Server.REMOVED));
        return value.equals(Server.REMOVED) ? Optional.empty() : Optional.of(value);
    }

    private void set(String field, Object value) {
        String json = Raw.ofReply(Json.write(value));
        if (!get(field).equals(Optional.of(json))) {
            changes.put(field, json);
        }
    }

    private <T> Stream<T> all(String kind, Class<T> type) {
        List<String> fields = Stream.concat(server.state().keySet().stream(), changes.keySet().stream())
                .filter(field -> field.startsWith(kind))
                .distinct()
                .sorted()
                .toList();
        return fields.stream().flatMap(field -> get(field).stream()).map(json -> read(json, type));
    }

    private <T> T read(String json, Class<T> type) {
        try {
            return Json.read(ByteBuffer.wrap(Raw.bytes(json)), type);
        } catch (UncheckedIOException e) {
            throw new Problem(
                    Reason.STATE_DAMAGED,
                    "A field of %s in Redis cannot be read. Delete that key, and do as the next message says."
                            .formatted(key),
                    e);
        }
    }

    private static String field(String kind, TableName table) {
        return kind + Raw.of(table.schema().replace("\\", "\\\\").replace(".", "\\.") + "." + table.table());
    }

    private static String field(Unsettled keys) {
        return UNSETTLED + Hashing.farmHashFingerprint64().hashBytes(Json.write(List.of(keys.table(), keys.space())));
    }
}

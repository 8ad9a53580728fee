package canal.worker.sink.shard;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import canal.worker.schema.TableName;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.sink.shard.ShardSql.OwnTable;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Says which shard each key of a merged table belongs to, where no origin column does.
 *
 * <p>An entry counts only while the target has a row under its key. So one that outlives its row does no harm, nor does one
 * that is committed before its row, and the ledger need not share the rows' transactions.
 */
final class KeyLedger {
    static final int MAX_KEY = 40;

    private static final int PAGE = 2000;
    private static final int PAGE_OF_CONDITIONS = 250;

    /** All that a run of changes does with one key. Only one shard takes part. */
    private static final class Claim {
        final int change;
        final Shard shard;
        final RowKeys.Key key;
        boolean freed;

        @Nullable
        Long owner;

        Claim(int change, Shard shard, RowKeys.Key key) {
            this.change = change;
            this.shard = shard;
            this.key = key;
        }
    }

    private final ShardSql sql;
    private final String ledger;
    private final Map<MergedTable, Map<String, Claim>> claims = new LinkedHashMap<>();
    private final Map<Shard, Long> numbers = new HashMap<>();
    private boolean exists;

    KeyLedger(ShardSql sql) {
        this.sql = sql;
        this.ledger = sql.quoted(sql.nameOf(OwnTable.KEYS));
    }

    /** Call it before the first change of a table that needs the ledger. */
    void create() {
        if (!exists) {
            sql.create(OwnTable.KEYS);
            exists = true;
        }
    }

    /** Adds the next change to the run. Returns false, and the run ends before it, if another shard has used one of its keys. */
    boolean add(int change, MergedTable table, Shard shard, List<ByteBuffer> encoded) {
        Map<String, Claim> own = claims.computeIfAbsent(table, _ -> new LinkedHashMap<>());
        var keys = new LinkedHashMap<String, RowKeys.Key>();
        encoded.forEach(run -> RowKeys.read(run.duplicate(), key -> keys.put(key.text(), key)));
        for (String text : keys.keySet()) {
            Claim earlier = own.get(text);
            if (earlier != null && !earlier.shard.equals(shard)) {
                return false;
            }
        }
        keys.forEach((text, key) -> own.computeIfAbsent(text, _ -> new Claim(change, shard, key)).freed = key.freed());
        return true;
    }

    /**
     * Records the keys of the run, before its rows are written.
     *
     * @return the first change that meets another shard's row, if any. Nothing is recorded then, and the run is forgotten
     */
    Optional<Collision> claim() {
        claims.forEach(this::readOwners);
        Optional<Collision> collision = claims.entrySet().stream()
                .flatMap(
                        table -> firstCollision(table.getKey(), table.getValue().values()).stream())
                .min(Comparator.comparingInt(Collision::change));
        if (collision.isPresent()) {
            claims.clear();
        } else {
            claims.forEach(this::write);
        }
        return collision;
    }

    /** After the run's rows have been written. */
    void release() {
        claims.forEach((table, own) -> {
            List<String> freed = own.keySet().stream()
                    .filter(key -> requireNonNull(own.get(key)).freed && sql.mayDeleteKeys())
                    .toList();
            Lists.partition(freed, PAGE).forEach(page -> sql.write("DELETE FROM " + ledger + where(table, page)));
        });
        claims.clear();
    }

    /** @param moves the new name for each shard that has one, all at once */
    void rename(MergedTable table, Map<Shard, Shard> moves) {
        sql.write("UPDATE %s SET shard = CASE shard %s END WHERE merged_table = %d AND shard IN (%s)"
                .formatted(
                        ledger,
                        moves.entrySet().stream()
                                .map(move -> "WHEN " + numberOf(move.getKey()) + " THEN " + numberOf(move.getValue()))
                                .collect(joining(" ")),
                        numberOf(table),
                        moves.keySet().stream()
                                .map(shard -> Long.toString(numberOf(shard)))
                                .collect(joining(","))));
    }

    /**
     * @param owner null if the ledger has no entry, or its shard is gone
     * @param key holds values, so it is for the log alone
     */
    record Collision(
            int change,
            MergedTable table,
            Shard shard,
            @Nullable Shard owner,
            String key) {}

    private void readOwners(MergedTable table, Map<String, Claim> own) {
        for (List<String> page : Iterables.partition(own.keySet(), PAGE)) {
            sql.rows("SELECT row_key, shard FROM " + ledger + where(table, page))
                    .forEach(row -> requireNonNull(own.get(row.getFirst())).owner = Long.valueOf(row.getLast()));
        }
    }

    private Optional<Collision> firstCollision(MergedTable table, Collection<Claim> all) {
        MergeState state = requireNonNull(table.state);
        List<Claim> doubtful = all.stream()
                .filter(claim -> claim.owner == null ? !state.isElder(claim.shard) : !isOwn(claim))
                .toList();
        if (doubtful.isEmpty() || !sql.has(table.name)) {
            return Optional.empty();
        }
        var names = new HashMap<TableName, UnaryOperator<String>>();
        Function<Claim, String> condition =
                claim -> condition(table, claim, names.computeIfAbsent(claim.shard.table(), sql::columnsOf));
        for (List<Claim> page : Lists.partition(doubtful, PAGE_OF_CONDITIONS)) {
            if (holds(table, page.stream().map(condition).collect(joining(" OR ")))) {
                return page.stream()
                        .filter(claim -> holds(table, condition.apply(claim)))
                        .findFirst()
                        .map(claim -> new Collision(
                                claim.change, table, claim.shard, ownerOf(claim, table), claim.key.shown()));
            }
        }
        return Optional.empty();
    }

    private boolean holds(MergedTable table, String condition) {
        return !sql.rows("SELECT 1 FROM %s WHERE (%s) AND %s LIMIT 1"
                        .formatted(sql.quoted(table.name), condition, sql.isLive()))
                .isEmpty();
    }

    private String condition(MergedTable table, Claim claim, UnaryOperator<String> names) {
        var parts = new StringJoiner(" AND ", "(", ")");
        for (int i = 0; i < claim.key.parts().size(); i++) {
            RowKeys.Part part = claim.key.parts().get(i);
            byte[] value = claim.key.values().get(i);
            String column = names.apply(table.columnOf(claim.shard, part.column()));
            parts.add(
                    switch (part.form()) {
                        case NUMBER ->
                            column + " = " + sql.number(new BigDecimal(new String(value, US_ASCII)).toPlainString());
                        case TEXT -> column + " = " + sql.text(new String(value, UTF_8));
                        case BYTES -> column + " = " + sql.bytes(value);
                        case OTHER -> "TRUE";
                    });
        }
        return parts.toString();
    }

    private void write(MergedTable table, Map<String, Claim> own) {
        long number = numberOf(table);
        List<String> rows = own.entrySet().stream()
                .filter(entry -> !isOwn(entry.getValue()))
                .map(entry -> "(" + number + ",'" + entry.getKey() + "'," + numberOf(entry.getValue().shard) + ")")
                .toList();
        Lists.partition(rows, PAGE)
                .forEach(page -> sql.write("INSERT INTO %s (merged_table, row_key, shard) VALUES %s %s"
                        .formatted(ledger, String.join(",", page), sql.orUpdate("merged_table, row_key", "shard"))));
    }

    private boolean isOwn(Claim claim) {
        return claim.owner != null && claim.owner == numberOf(claim.shard);
    }

    private @Nullable Shard ownerOf(Claim claim, MergedTable table) {
        return table.shards.keySet().stream()
                .filter(shard -> claim.owner != null && claim.owner == numberOf(shard))
                .findFirst()
                .orElse(null);
    }

    /** A key's text has no character that needs escaping. */
    private static String where(MergedTable table, List<String> keys) {
        return " WHERE merged_table = " + numberOf(table) + " AND row_key IN ('" + String.join("','", keys) + "')";
    }

    private long numberOf(Shard shard) {
        return numbers.computeIfAbsent(shard, _ -> numberOf(shard.origin()));
    }

    private static long numberOf(MergedTable table) {
        return numberOf(DdlRewriter.quoted(table.name));
    }

    private static long numberOf(String name) {
        return Hashing.sha256().hashString(name, UTF_8).asLong();
    }
}

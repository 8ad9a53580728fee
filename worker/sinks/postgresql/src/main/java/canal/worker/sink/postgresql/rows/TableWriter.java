package canal.worker.sink.postgresql.rows;

import static canal.worker.sink.postgresql.mapping.TargetNames.CHANGED_AT;
import static canal.worker.sink.postgresql.mapping.TargetNames.DELETED_AT;
import static canal.worker.sink.postgresql.mapping.TargetNames.OPERATION;
import static java.util.stream.Collectors.joining;

import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TargetColumn;
import canal.worker.sink.postgresql.mapping.TargetNames;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetTable;
import canal.worker.sink.postgresql.server.TargetTable.Trait;
import canal.worker.sink.postgresql.server.TargetTables;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The statements that change one table, each for many rows. They also keep its soft deletes and its history. Those that
 * return nothing are only queued, and one that is given a consumer later tells it how many rows it has found.
 */
public final class TableWriter {
    private static final int MANY_EDITS = 100;

    /** A statement's FROM or USING, and its WHERE. */
    private record Join(String from, String where) {}

    private final TargetConnection target;
    private final TargetTable table;
    private final List<TargetColumn> columns;
    private final Mapping mapping;

    /** @param columns the target's, for each cell of a row */
    public TableWriter(TargetConnection target, TargetTable table, List<TargetColumn> columns, Mapping mapping) {
        this.target = target;
        this.table = table;
        this.columns = columns;
        this.mapping = mapping;
    }

    /** @param refill whether the rows are about to come again, so that they are not kept as deleted */
    public void empty(boolean refill, long micros) {
        if (mapping.keepsDeleted() || table.has(Trait.FOREIGN_KEYS) || !table.has(Trait.MAY_TRUNCATE)) {
            remove("true", refill, micros);
        } else {
            target.execute("TRUNCATE " + table.quoted());
        }
    }

    /** As {@link #empty}, for the rows of the table {@code t} that meet a condition. */
    public void remove(String condition, boolean refill, long micros) {
        String time = EditSet.timeOf(Long.toString(micros));
        String change = mapping.softDeletes() && !refill
                ? "UPDATE %s t SET %s = %s".formatted(table.quoted(), DELETED_AT, time)
                : "DELETE FROM " + table.quoted() + " t";
        target.execute(recorded(change + " WHERE " + condition + live("t"), "delete", time));
    }

    TableWriter on(TargetConnection other) {
        return new TableWriter(other, table, columns, mapping);
    }

    boolean keepsDeletedRows() {
        return mapping.softDeletes();
    }

    boolean canCopy() {
        return !mapping.history()
                && !table.has(Trait.ROW_SECURITY)
                && columns.stream().noneMatch(TargetColumn::generated);
    }

    void copy(List<ByteBuffer> lines) {
        target.copy("COPY %s (%s) FROM STDIN".formatted(table.quoted(), names(writable())), lines);
    }

    /** Their values must be complete. */
    void insert(List<Edit> edits) {
        insert(edits, _ -> "");
    }

    /** With no ON CONFLICT, which needs a unique index and is no faster. A history gets no version that changes nothing. */
    void upsert(Match key, List<Edit> edits, LongConsumer updated) {
        update(key, edits, key.columns(), set -> mapping.history() ? " AND NOT " + holdsValues(set) : "", updated);
        if (mapping.softDeletes()) {
            purge(key, edits);
        }
        // Sorting ends the search before the first insert, which would make each later scan of a small table longer.
        insert(
                edits,
                set -> " WHERE NOT EXISTS (SELECT FROM %s t WHERE %s) ORDER BY v.n"
                        .formatted(table.quoted(), equality(key, set)));
    }

    private void insert(List<Edit> edits, Function<EditSet, String> ending) {
        var run = new ArrayList<Edit>(edits.size());
        for (Edit edit : edits) {
            // The RETURNING of an INSERT cannot name what it selects from, so all versions of one share a time.
            if (mapping.history() && !run.isEmpty() && run.getFirst().micros() != edit.micros()) {
                insertRun(run, ending);
                run = new ArrayList<>();
            }
            run.addAll(Collections.nCopies(edit.count(), edit));
        }
        insertRun(run, ending);
    }

    private void insertRun(List<Edit> edits, Function<EditSet, String> ending) {
        var set = new EditSet(edits, columns);
        String values = writable().mapToObj(set::value).collect(joining(", "));
        String end = ending.apply(set);
        String insert = "INSERT INTO %s AS t (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s%s"
                .formatted(table.quoted(), names(writable()), values, set.subquery(), end);
        String time = EditSet.timeOf(Long.toString(edits.getFirst().micros()));
        target.queue(recorded(insert, "insert", time), TargetConnection.ANY, set.parameters());
    }

    /**
     * Sets the columns that each edit's values have.
     *
     * @param unchanged columns that are not set even so
     */
    void update(Match match, List<Edit> edits, BitSet unchanged, LongConsumer found) {
        update(match, edits, unchanged, _ -> "", found);
    }

    private void update(
            Match match, List<Edit> edits, BitSet unchanged, Function<EditSet, String> condition, LongConsumer found) {
        var set = new EditSet(edits, columns);
        String assignments = writable()
                .filter(i -> !unchanged.get(i) && set.sets(i))
                .mapToObj(i -> columns.get(i).quoted() + " = " + set.valueOrStored(i))
                .collect(joining(", "));
        String time = mapping.history() ? set.time() : "";
        String further = condition.apply(set);
        Join join = join(match, set);
        String sql = assignments.isEmpty()
                ? "SELECT FROM %s t, %s WHERE %s".formatted(table.quoted(), join.from(), join.where())
                : recorded(
                        "UPDATE %s t SET %s FROM %s WHERE %s%s"
                                .formatted(table.quoted(), assignments, join.from(), join.where(), further),
                        "update",
                        time);
        queue(sql, match, set, found);
    }

    void delete(Match match, List<Edit> edits, LongConsumer found) {
        var set = new EditSet(edits, columns);
        String time = mapping.keepsDeleted() ? set.time() : "";
        Join join = join(match, set);
        String start = mapping.softDeletes()
                ? "UPDATE %s t SET %s = %s FROM ".formatted(table.quoted(), DELETED_AT, time)
                : "DELETE FROM " + table.quoted() + " t USING ";
        queue(recorded(start + join.from() + " WHERE " + join.where(), "delete", time), match, set, found);
    }

    /** Removes the rows that were kept as deleted under keys that are about to be used again. */
    void purge(Match key, List<Edit> edits) {
        var set = new EditSet(edits, columns);
        String equal = equality(key, set);
        target.queue(
                "DELETE FROM %s t USING %s WHERE %s AND t.%s IS NOT NULL"
                        .formatted(table.quoted(), set.subquery(), equal, DELETED_AT),
                TargetConnection.ANY,
                set.parameters());
    }

    /** @param results SQL on the table {@code t} and the edits {@code v}, whose {@code n} counts them from 0 */
    List<List<@Nullable String>> select(
            Match match, List<Edit> edits, Function<EditSet, String> results, String ending) {
        var set = new EditSet(edits, columns);
        String list = results.apply(set);
        Join join = join(match, set);
        return target.rows(
                "SELECT %s FROM %s t, %s WHERE %s %s"
                        .formatted(list, table.quoted(), join.from(), join.where(), ending),
                set.parameters());
    }

    /** SQL that says whether the stored row has the edit's values already. */
    private String holdsValues(EditSet set) {
        return "(" + stored("t", writable()) + " = "
                + EditSet.fingerprint(
                        writable().mapToObj(i -> typed(set.value(i), i)).toList()) + ")";
    }

    /** Text without what a collation may ignore: case, accents and trailing spaces. */
    static String folded(String text) {
        return "upper(regexp_replace(normalize(rtrim(%s::text), NFKD), '[\\u0300-\\u036f]', '', 'g') COLLATE \"und-x-icu\")"
                .formatted(text);
    }

    /** The planner would rather hash the whole table, which took a third longer than finding sorted keys in the index. */
    private static boolean walksIndex(Match match, EditSet set) {
        return match.kind() == Match.Kind.PRIMARY_KEY && set.size() >= MANY_EDITS;
    }

    private void queue(String sql, Match match, EditSet set, LongConsumer found) {
        if (walksIndex(match, set)) {
            target.queue("SET enable_hashjoin = off", TargetConnection.ANY);
        }
        target.queue(sql, found, set.parameters());
        if (walksIndex(match, set)) {
            target.queue("RESET enable_hashjoin", TargetConnection.ANY);
        }
    }

    private Join join(Match match, EditSet set) {
        if (match.kind() != Match.Kind.VALUES) {
            String equal = equality(match, set);
            String from = walksIndex(match, set) ? set.sortedBy(match.columns()) : set.subquery();
            return new Join(from, equal + live("t") + match.condition());
        }
        List<Integer> compared = writable().filter(match.columns()::get).boxed().toList();
        String wanted = EditSet.fingerprint(
                compared.stream().map(i -> typed(set.matched(i), i)).toList());
        String count = set.count();
        // One scan serves all edits, however many rows are equal.
        String places = """
                (SELECT * FROM (
                     SELECT v.*, s.tableoid AS part, s.ctid AS place, row_number() OVER (PARTITION BY v.n) AS number
                     FROM %s s JOIN %s ON %s = %s%s) v
                 WHERE v.number <= %s) v""".formatted(
                        table.quoted(),
                        set.subquery(),
                        stored("s", compared.stream().mapToInt(i -> i)),
                        wanted,
                        live("s"),
                        count);
        return new Join(places, "t.tableoid = v.part AND t.ctid = v.place");
    }

    private String equality(Match match, EditSet set) {
        var conditions = new ArrayList<>(List.of("true"));
        match.columns().stream().forEach(i -> {
            String stored = "t." + columns.get(i).quoted();
            String wanted = set.matched(i);
            boolean text = columns.get(i).isText() && !match.kind().isKey();
            if (set.matchesNull(i)) {
                conditions.add(stored + " IS NOT DISTINCT FROM " + wanted);
                return;
            }
            if (text) {
                conditions.add(folded(stored) + " = " + folded(wanted));
            }
            if (!text || match.kind() != Match.Kind.RESEMBLANCE) {
                conditions.add(stored + " = " + wanted);
            }
            if (match.kind().isKey() && table.comparesLoosely(columns.get(i))) {
                // Otherwise a snapshot's row would replace another whose key differs only in case.
                conditions.add("%s::text COLLATE \"C\" = %s::text".formatted(stored, wanted));
            }
        });
        return String.join(" AND ", conditions);
    }

    /** The same change, which also adds a version of each row to the history, and still counts those rows. */
    private String recorded(String change, String operation, String time) {
        if (!mapping.history()) {
            return change;
        }
        List<String> names =
                TargetTables.versioned(table).stream().map(TargetColumn::quoted).toList();
        return "WITH changed AS (%s RETURNING %s, %s) INSERT INTO %s (%s, %s, %s) SELECT changed.*, '%s' FROM changed"
                .formatted(
                        change,
                        names.stream().map(name -> "t." + name).collect(joining(", ")),
                        time,
                        Sql.name(TargetNames.history(table.name())),
                        String.join(", ", names),
                        CHANGED_AT,
                        OPERATION,
                        operation);
    }

    private String live(String alias) {
        return mapping.softDeletes() ? " AND " + alias + "." + DELETED_AT + " IS NULL" : "";
    }

    private String stored(String alias, IntStream chosen) {
        return EditSet.fingerprint(
                chosen.mapToObj(i -> alias + "." + columns.get(i).quoted()).toList());
    }

    /** With the column's modifiers, so that it is spelt as a stored value is. */
    private String typed(String value, int column) {
        return value + "::" + columns.get(column).type();
    }

    private IntStream writable() {
        return IntStream.range(0, columns.size()).filter(i -> !columns.get(i).generated());
    }

    private String names(IntStream chosen) {
        return chosen.mapToObj(i -> columns.get(i).quoted()).collect(joining(", "));
    }
}

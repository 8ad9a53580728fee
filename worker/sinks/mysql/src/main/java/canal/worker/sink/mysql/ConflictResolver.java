package canal.worker.sink.mysql;

import static java.util.stream.Collectors.joining;

import canal.worker.binlog.BinlogPosition;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.mysql.Attempts.Refusal;
import canal.worker.sink.mysql.ConflictTable.Kind;
import canal.worker.sink.mysql.RowStatementWriter.Row;
import canal.worker.sink.mysql.TargetRows.Found;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of one change that has not found the target as the source was. It is used once. Whatever it
 * decides, it also begins an exchange of {@link Offer}s about the rows involved, which makes the sites end equal.
 */
final class ConflictResolver {
    static final String OTHER_VALUES = "the target's row has been changed there, and has other values in ";

    /** @param source the name of the change's */
    record Context(
            String source,
            ConflictRule rule,
            Attempts attempts,
            Peers peers,
            OfferWriter offers,
            ConflictTable records) {}

    /** @param applied false if the change has lost, in whole or in part, and so its cascades must not run */
    record Outcome(Optional<Refusal> refusal, boolean applied) {
        static final Outcome APPLIED = new Outcome(Optional.empty(), true);
        static final Outcome LOST = new Outcome(Optional.empty(), false);

        static Outcome refused(Refusal refusal) {
            return new Outcome(Optional.of(refusal), true);
        }
    }

    private final Context context;
    private final ConflictRule rule;
    private final RowChange change;
    private final TargetRows rows;
    private final QualifiedName source;
    private final BinlogPosition position;
    private final boolean inDoubt;
    private final Set<List<String>> involved = new LinkedHashSet<>();

    /** @param inDoubt whether a snapshot overlaps it. It then never stops the stream, and under {@code Stop} it wins */
    ConflictResolver(Context context, RowChange change, BinlogPosition position, boolean inDoubt) {
        this.context = context;
        this.rule = context.rule();
        this.change = change;
        this.rows = change.rows();
        this.source = change.row().table().source();
        this.position = position;
        this.inDoubt = inDoubt;
    }

    /** @param refusal of the change as it is, for a row that was not found or a duplicate key */
    Outcome resolve(Refusal refusal) {
        involved.add(change.key());
        involved.add(change.newKey());
        BitSet compared = change.row().table().comparable(change.row().before());
        BitSet clocks = change.clocks(rule);
        var questions = new ArrayList<String>();
        compared.stream().forEach(column -> questions.add(change.expectation(column)));
        clocks.stream()
                .forEach(
                        column -> questions.add(change.row().table().own(column).quoted()));
        context.attempts().statements().send();
        Found found = rows.find(change.key(), change.shown(), questions).orElse(null);

        var differing = new BitSet();
        var outdated = new BitSet();
        if (found != null) {
            var answers = found.answers().iterator();
            compared.stream().forEach(column -> differing.set(column, !"1".equals(answers.next())));
            clocks.stream()
                    .forEach(column -> outdated.set(
                            column, !ConflictRule.isLater(change.age(column), ValueSql.age(answers.next()))));
        }
        Outcome outcome = switch (change.operation()) {
            case INSERT -> found == null ? write(change.inserting(), change.known(), null) : insert(found, differing);
            case UPDATE -> found == null ? updateMissing(refusal) : update(found, differing, outdated);
            case DELETE -> found == null ? deleteMissing(refusal) : delete(found, differing);
        };
        if (outcome.refusal().isEmpty() && mayResolve()) {
            context.offers().begin(source, rows, List.copyOf(involved), inDoubt);
        }
        return outcome;
    }

    private boolean mayResolve() {
        return rule.resolves() || inDoubt;
    }

    private Outcome insert(Found found, BitSet differing) {
        boolean wins = wins(found);
        if (!differing.isEmpty()) {
            record(Kind.INSERT_INSERT, wins, found);
        }
        return wins ? write(change.setting(change.known()), change.known(), found) : Outcome.LOST;
    }

    /**
     * @param differing the columns that do not hold the before-image
     * @param outdated the clocks whose new value is not later than the target's
     */
    private Outcome update(Found found, BitSet differing, BitSet outdated) {
        BitSet columns = change.changed();
        var clashing = (BitSet) differing.clone();
        clashing.and(columns);
        clashing.andNot(change.clocks(rule));
        // Where both sites have moved a clock, both keep the later time.
        outdated.and(differing);
        columns.andNot(outdated);
        if (clashing.isEmpty()) {
            return write(change.setting(columns), columns, found);
        }
        if (!mayResolve()) {
            columns.andNot(clashing);
            return isRepaired(clashing) ? write(change.setting(columns), columns, found) : stop(clashing);
        }
        boolean wins = wins(found);
        record(Kind.UPDATE_UPDATE, wins, found);
        if (wins) {
            clashing.and(change.edits());
        }
        columns.andNot(clashing);
        Outcome outcome = write(change.setting(columns), columns, found);
        return clashing.isEmpty() || outcome.refusal().isPresent() ? outcome : Outcome.LOST;
    }

    /**
     * Whether the target has the new values already, as after a repair by hand. Where two sites take writes, both have made
     * the same change, and one of two increments would be lost.
     */
    private boolean isRepaired(BitSet columns) {
        String all = columns.stream().mapToObj(change::arrival).collect(joining(" AND "));
        return rows.find(change.key(), List.of(), List.of(all))
                        .filter(row -> "1".equals(row.answers().getFirst()))
                        .isPresent()
                && !context.peers().goesBothWays(context.source(), source);
    }

    private Outcome updateMissing(Refusal refusal) {
        if (!mayResolve()) {
            return Outcome.refused(refusal);
        }
        boolean wins = rule.rowWinsOverDelete() || (inDoubt && context.peers().isFilling(source));
        // While a snapshot runs, the row may not have come yet.
        if (!inDoubt) {
            record(Kind.UPDATE_DELETE, wins, null);
        }
        if (wins && !change.isWhole() && !context.offers().canBegin(source)) {
            return Outcome.refused(refusal);
        }
        return wins && change.isWhole() ? write(change.inserting(), change.known(), null) : Outcome.LOST;
    }

    private Outcome delete(Found found, BitSet differing) {
        if (!mayResolve()) {
            return stop(differing);
        }
        boolean wins = rule.deleteWins(change.version(rule), found.version());
        record(Kind.DELETE_UPDATE, wins, found);
        if (wins) {
            remove(found);
        }
        return wins ? Outcome.APPLIED : Outcome.LOST;
    }

    /** Both sites wanted it gone, so nothing is lost. */
    private Outcome deleteMissing(Refusal refusal) {
        return mayResolve() ? Outcome.APPLIED : Outcome.refused(refusal);
    }

    /**
     * @param columns that the statement gives values to
     * @param present the target's row, if the statement updates it
     */
    private Outcome write(Row statement, BitSet columns, @Nullable Found present) {
        Runnable writing = () -> context.attempts().rows().write(statement, true);
        Refusal refusal = context.attempts().of(writing).orElse(null);
        if (refusal == null) {
            return Outcome.APPLIED;
        }
        context.attempts().statements().send();
        // In a merged table, the row that is in the way may be another shard's.
        List<Found> others = refusal.isDuplicate()
                        && mayResolve()
                        && !change.row().table().shape().merged()
                ? rows.inTheWayOf(
                        name -> change.newValue(name, columns), present == null ? null : present.key(), change.shown())
                : List.of();
        if (others.isEmpty()) {
            return Outcome.refused(refusal);
        }
        boolean wins = others.stream().allMatch(this::wins);
        for (Found other : others) {
            involved.add(other.key());
            record(Kind.UNIQUE_KEY, wins, other);
            if (wins) {
                remove(other);
            }
        }
        return wins ? context.attempts().of(writing).map(Outcome::refused).orElse(Outcome.APPLIED) : Outcome.LOST;
    }

    private boolean wins(Found other) {
        return rule.sourceWins(
                change.version(rule), other.version(), context.peers().sourceWinsTie(source));
    }

    private void remove(Found found) {
        context.attempts()
                .statements()
                .add(rows.deleting(found.key()), 1, change.row().failure());
    }

    private void record(Kind kind, boolean sourceWon, @Nullable Found found) {
        context.records().add(change.described(position), kind, sourceWon, found == null ? null : found.json());
    }

    private Outcome stop(BitSet columns) {
        String why = columns.stream()
                .mapToObj(column -> change.row().table().field(column).name())
                .collect(joining(", ", OTHER_VALUES, ""));
        return Outcome.refused(
                context.attempts().refusal(why, change.row().failure().apply(why)));
    }
}

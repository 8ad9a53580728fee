package canal.worker.verify.compare;

import static java.util.stream.Collectors.toSet;

import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ColumnFilter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.rules.ResolvedRules;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import canal.worker.verify.row.Family;
import canal.worker.verify.row.Row;
import canal.worker.verify.source.SourceTable;
import com.google.common.collect.Sets;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A stream's rules follow a table through renames and CREATE TABLE ... LIKE, which only its schema history knows. Without
 * that, a masked value would pass for a wrong one, and a repair would write the real one. So before a table is called
 * different, a sample of its rows is tried under each rule that it may have inherited.
 */
final class FormerRules {
    private static final int SAMPLE_ROWS = 100;

    /** @param likely whether it counts even if the target has none of the rows that the rules would give */
    private record Guess(List<ColumnFilter.Rule> rules, boolean likely, String finding) {}

    private final TablePair pair;
    private final SourceTable table;
    private final List<ColumnFilter.Rule> rules;

    FormerRules(TablePair pair, SourceTable table) {
        this.pair = pair;
        this.table = table;
        this.rules = table.source().selection().columns().rules();
    }

    /** @throws NotCompared if the target's rows look as they would under such a rule */
    void requireNone() {
        List<Guess> guesses =
                (table.source().selection().columns().narrows(table.name()) ? movedMasks() : twins()).toList();
        if (guesses.isEmpty()) {
            return;
        }
        Set<Row> plain = sample(table);
        var samples = new LinkedHashMap<Guess, Set<Row>>();
        guesses.forEach(guess -> sampleUnder(guess).ifPresent(rows -> samples.put(guess, rows)));
        var inTarget = new HashSet<Row>();
        pair.table
                .reader()
                .find(
                        Stream.concat(plain.stream(), samples.values().stream().flatMap(Set::stream))
                                .map(Row::key)
                                .collect(toSet()),
                        inTarget::add);
        samples.forEach((guess, rows) -> {
            Set<Row> hidden = Sets.difference(plain, rows);
            if (!hidden.isEmpty()
                    && Collections.disjoint(hidden, inTarget)
                    && (guess.likely() || !Collections.disjoint(Sets.difference(rows, plain), inTarget))) {
                throw new NotCompared(guess.finding()
                        + ", which only the stream can know. Give it a rule of its own, or use the verify operation.");
            }
        });
    }

    /** A masked column may have been renamed, and another have taken its name. */
    private Stream<Guess> movedMasks() {
        return rulesOn(table.name())
                .flatMap(rule -> rule.masks().entrySet().stream())
                .flatMap(mask -> table.shape().columns().stream()
                        .filter(column -> !table.shape().isMasked(column)
                                && table.table()
                                        .column(mask.getKey())
                                        .filter(masked -> Family.of(masked) == Family.of(column))
                                        .isPresent())
                        .map(column -> new Guess(
                                Stream.concat(
                                                rules.stream(),
                                                Stream.of(new ColumnFilter.Rule(
                                                        table.name().toString(),
                                                        List.of(),
                                                        List.of(),
                                                        Map.of(column.name(), mask.getValue()),
                                                        null)))
                                        .toList(),
                                false,
                                "Its column %s seems to have kept a mask through a rename".formatted(column.name()))));
    }

    /** It may have been created like any table whose rules name only columns that it has. */
    private Stream<Guess> twins() {
        SchemaCatalog catalog = table.source().catalog();
        List<String> columns = catalog.columnNames(table.name());
        var guesses = new LinkedHashMap<List<ColumnFilter.Rule>, Guess>();
        for (TableName other : rules.isEmpty() ? List.<TableName>of() : catalog.tableNames()) {
            List<ColumnFilter.Rule> inherited = rulesOn(other)
                    .filter(rule -> rule.columns().stream()
                            .allMatch(column -> table.table().column(column).isPresent()))
                    .map(rule -> new ColumnFilter.Rule(
                            table.name().toString(), rule.include(), rule.exclude(), rule.masks(), rule.where()))
                    .toList();
            if (!inherited.isEmpty()) {
                List<String> theirs = catalog.columnNames(other);
                boolean likely = theirs.containsAll(columns) || columns.containsAll(theirs);
                guesses.merge(
                        inherited,
                        new Guess(inherited, likely, "It may have inherited the rules of " + other),
                        (one, next) -> one.likely() ? one : next);
            }
        }
        return guesses.values().stream();
    }

    private Stream<ColumnFilter.Rule> rulesOn(TableName name) {
        return rules.stream().filter(rule -> rule.table().equalsIgnoreCase(name.toString()));
    }

    /** Empty if the rules do not suit the table. With a column left out, no row stays as it is. */
    private Optional<Set<Row>> sampleUnder(Guess guess) {
        ChangeSelection own = table.source().selection();
        try {
            return SourceTable.read(
                            table.source(),
                            table.name(),
                            new ChangeSelection(own.tables(), new ColumnFilter(guess.rules()), own.kinds()))
                    .map(guessed -> {
                        if (guessed.table().layout().rules() instanceof ResolvedRules resolved) {
                            resolved.requireFit(guessed.table().layout());
                        }
                        return guessed.shape().isLike(table.shape()) ? sample(guessed) : Set.<Row>of();
                    });
        } catch (Problem problem) {
            if (problem.reason() != Reason.INVALID_SPEC) {
                throw problem;
            }
            return Optional.empty();
        }
    }

    private Set<Row> sample(SourceTable of) {
        var rows = new HashSet<Row>();
        of.reader(pair.table.sourceReadings(), List.of()).sample(SAMPLE_ROWS, rows::add);
        return rows;
    }
}

package canal.worker.sink.opensearch;

import static java.util.stream.Collectors.toSet;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import com.google.common.collect.Sets;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;

/** Decides which tables and columns the hidden copies keep: those that views need, and no others. */
final class HiddenCopies {
    private final OpenSearchSettings settings;
    private final Journal journal;
    private final Indexes indexes;
    private final Tables tables;
    private final DocumentReader reader;
    private final SourceFacts facts;

    HiddenCopies(
            OpenSearchSettings settings, Journal journal, Tables tables, DocumentReader reader, SourceFacts facts) {
        this.settings = settings;
        this.journal = journal;
        this.indexes = journal.indexes();
        this.tables = tables;
        this.reader = reader;
        this.facts = facts;
    }

    /** Follows the spec, which may have changed since the last connection. */
    void settle(String streamId) {
        dropUnusedCopies(settings.ownPrefix("rows", streamId));
        settings.views().stream().flatMap(OpenSearchSettings::tablesOf).forEach(this::widen);
    }

    /** A table's new copy. One that is not hidden leaves nothing out. */
    Index.Copy first(Shape shape, String source, Set<String> sources) {
        return new Index.Copy(shape, unneeded(shape, source, _ -> true), sources, settings.backfillsOf(shape.table()));
    }

    Index.Copy after(Instruction.Move move, Index.Copy before, String source, Set<String> sources) {
        Alteration alteration = move.alteration();
        Shape shape = move.to().withKeyOrderOf(before.shape());
        if (sources.size() > 1) {
            // Another source may be ahead of this one.
            shape = shape.with(before.shape().fields().stream()
                    .filter(field -> !alteration.removes(field.column()))
                    .toList());
        }
        Function<Field, Optional<Field>> origin = field -> Optional.of(Alteration.folded(field.column()))
                .filter(column -> !alteration.added().contains(column)
                        || alteration.ifMissing().contains(column))
                .flatMap(column -> before.shape().column(alteration.renamed().getOrDefault(column, column)));
        Predicate<Field> lacked = field -> origin.apply(field)
                .filter(old -> before.leftOut().contains(old.name()))
                .isPresent();
        var leftOut = new TreeSet<>(
                unneeded(shape, source, field -> origin.apply(field).isEmpty()));
        shape.fields().stream().filter(lacked).map(Field::name).forEach(leftOut::add);
        TableName table = shape.table();
        shape.fields().stream()
                .filter(field -> settings.needs(table, field.column()))
                .map(Field::name)
                .forEach(leftOut::remove);
        shape.key().forEach(leftOut::remove);
        return new Index.Copy(shape, leftOut, sources, before.backfills());
    }

    /** Deletes the hidden copies that no view reads any more. They would be out of date if one came to need them again. */
    private void dropUnusedCopies(String prefix) {
        Set<String> used = settings.views().stream()
                .flatMap(OpenSearchSettings::tablesOf)
                .map(tables::indexOf)
                .flatMap(name -> indexes.find(name).stream())
                .map(Index::concrete)
                .collect(toSet());
        List<Index> unused = indexes.matching(prefix + "*").stream()
                .filter(index -> !used.contains(index.concrete()))
                .toList();
        if (!unused.isEmpty()) {
            journal.requireLeading();
            indexes.replace(List.of(), unused);
        }
    }

    /** Has a hidden copy keep the columns that its views have come to need. Only a backfill can bring their values. */
    private void widen(String table) {
        Index index = indexes.find(tables.indexOf(table)).orElse(null);
        Index.Copy copy = index == null ? null : index.notes().copy();
        if (index == null || copy == null) {
            return;
        }
        TableName name = copy.shape().table();
        Set<String> needed = copy.shape().fields().stream()
                .filter(field -> copy.leftOut().contains(field.name()) && settings.needs(name, field.column()))
                .map(Field::name)
                .collect(toSet());
        Set<String> backfills = settings.backfillsOf(name);
        if (!needed.isEmpty() && copy.backfills().containsAll(backfills) && !reader.isEmpty(index)) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "The indexes now need %s of %s, which they have not kept so far. Add a backfill of that table to spec.operations, under a new name."
                            .formatted(String.join(", ", new TreeSet<>(needed)), name));
        }
        var wider = new Index.Copy(
                copy.shape(), Set.copyOf(Sets.difference(copy.leftOut(), needed)), copy.sources(), backfills);
        if (!wider.equals(copy)) {
            indexes.extend(index, wider.stored().properties(true), index.notes().of(wider));
        }
    }

    /** Of these fields, those that neither a view, nor the key, nor a cascade needs. */
    private Set<String> unneeded(Shape shape, String source, Predicate<Field> among) {
        List<Field> unused = shape.fields().stream()
                .filter(among)
                .filter(field -> !shape.key().contains(field.name()) && !settings.needs(shape.table(), field.column()))
                .toList();
        Set<String> linked = unused.isEmpty() ? Set.of() : facts.foreignKeyColumns(source, shape.table());
        return unused.stream()
                .filter(field -> !linked.contains(Alteration.folded(field.column())))
                .map(Field::name)
                .collect(toSet());
    }
}

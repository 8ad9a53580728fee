package canal.worker.sink.opensearch;

import static java.util.stream.Collectors.toSet;

import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the copies of tables in step with their definitions.
 *
 * <p>A mapping can only be added to. For any other change the documents are written to a new index, which takes the old
 * one's place in one step. So a failure leaves the old one whole, and the statement is simply followed again.
 */
final class SchemaFollower {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaFollower.class);
    private static final long WRITE_BYTES = 2 << 20;
    private static final int PAGE_ROWS = 500;

    private final OpenSearchSettings settings;
    private final Journal journal;
    private final Indexes indexes;
    private final Tables tables;
    private final HiddenCopies hidden;
    private final DocumentReader reader;
    private final SourceFacts facts;
    private final Consumer<String> activity;

    /** @param activity is told of work that may take long */
    SchemaFollower(
            OpenSearchSettings settings,
            Journal journal,
            Tables tables,
            HiddenCopies hidden,
            DocumentReader reader,
            SourceFacts facts,
            Consumer<String> activity) {
        this.settings = settings;
        this.journal = journal;
        this.indexes = journal.indexes();
        this.tables = tables;
        this.hidden = hidden;
        this.reader = reader;
        this.facts = facts;
        this.activity = activity;
    }

    /** Whether the table can take rows of this shape from this source as it is. */
    boolean takes(Table table, Shape shape, String source) {
        Set<String> sources = table.copy().sources();
        Shape stored = table.copy().shape();
        if (!sources.contains(nameOf(source)) || !stored.table().equals(shape.table())) {
            return false;
        }
        // Sources reach an ALTER at different times, so theirs may have fewer columns, or narrower ones.
        return sources.size() == 1
                ? stored.equals(shape.withKeyOrderOf(stored))
                : stored.key().equals(shape.withKeyOrderOf(stored).key())
                        && shape.fields().stream()
                                .allMatch(field -> stored.column(field.column())
                                        .filter(own -> own.widens(field))
                                        .isPresent());
    }

    /** Makes it so. Nothing may be pending. */
    void prepare(Shape shape, String source, String position) {
        String table = shape.table().toString();
        Index index = indexes.open(tables.indexOf(table), settings.isHidden(table));
        requireFree(index, shape.table(), Set.of());
        Optional<Table> found = tables.find(shape.table());
        if (found.isEmpty()) {
            Index.Copy copy = hidden.first(shape, source, Set.of(nameOf(source)));
            indexes.extend(index, properties(copy), index.notes().of(copy));
        } else {
            Set<String> sources = Set.copyOf(Sets.union(found.get().copy().sources(), Set.of(nameOf(source))));
            var move = new Instruction.Move(shape.table(), shape, Alteration.UNSTATED);
            var ddl = new Instruction.Ddl(position, "", List.of(), List.of(), List.of(), List.of(move), List.of());
            new Step(ddl, source, "")
                    .move(move, found.get(), sources)
                    .ifPresent(built -> replace(List.of(built), List.of()));
        }
        tables.forget();
    }

    /**
     * Nothing may be pending.
     *
     * @param step the same if the statement comes again after a failure, and never otherwise
     */
    void follow(Instruction.Ddl ddl, String source, String step) {
        new Step(ddl, source, step).run();
        tables.forget();
        facts.forget();
    }

    private final class Step {
        private final Instruction.Ddl ddl;
        private final String source;
        private final String id;
        private final List<Index> successors = new ArrayList<>();
        private final List<Index> deleted = new ArrayList<>();

        Step(Instruction.Ddl ddl, String source, String id) {
            this.ddl = ddl;
            this.source = source;
            this.id = id;
        }

        void run() {
            if (Stream.concat(
                            ddl.emptied().stream(),
                            ddl.moves().stream().map(move -> move.to().table()))
                    .flatMap(table -> tables.find(table).stream())
                    .anyMatch(table -> table.index().notes().step().equals(id))) {
                return;
            }
            for (Table table : own(ddl.thinned().stream())) {
                if (!table.isEmpty()) {
                    throw unknownRows(
                            table, "changes rows of " + table.shape().table() + ", and the log does not say which");
                }
            }
            for (Instruction.Move move : ddl.moves()) {
                for (Table table : own(Stream.of(move.from()))) {
                    Optional<Index> built = move(move, table, table.copy().sources());
                    built.ifPresent(successors::add);
                    if (built.isPresent()
                            && !built.get().name().equals(table.index().name())) {
                        deleted.add(table.index());
                    }
                }
            }
            own(ddl.emptied().stream()).forEach(this::empty);
            for (Table table : own(ddl.dropped().stream().flatMap(SchemaFollower.this::tablesOf))) {
                requireUnshared(table);
                deleted.add(table.index());
            }
            Stream.concat(ddl.emptied().stream(), ddl.dropped().stream())
                    .distinct()
                    .forEach(this::emptyUnclaimed);
            // An index that somebody else has made keeps its name and mapping.
            for (Index index : List.copyOf(deleted)) {
                if (index.notes().adopted()
                        && successors.stream().noneMatch(each -> each.name().equals(index.name()))) {
                    successors.add(emptyLike(index));
                }
            }
            replace(successors, deleted);
        }

        /** Gives the index to put in place, if one has had to be built. */
        Optional<Index> move(Instruction.Move move, Table table, Set<String> sources) {
            Index index = table.index();
            Index.Copy to = hidden.after(move, table.copy(), source, sources);
            TableName target = move.to().table();
            boolean shared = sources.size() > 1;
            String name = tables.indexOf(target.toString());
            boolean renamed = !name.equals(index.name());
            var rewrite = new RowRewrite(
                    table.copy(),
                    to.stored(),
                    move.alteration(),
                    facts.zone(source, move.alteration().zone()),
                    shared);
            if (shared && (renamed || rewrite.changesValues()) && !table.isEmpty()) {
                throw sharedRows(table);
            }
            if (!renamed && !rewrite.isNeeded() && !Indexes.needsRebuild(index, properties(to))) {
                if (!to.equals(table.copy())) {
                    indexes.extend(index, properties(to), index.notes().of(to));
                }
                return Optional.empty();
            }
            if (renamed) {
                requireMovable(to, name);
            }
            Index successor = indexes.successor(
                    name,
                    settings.isHidden(target.toString()),
                    properties(to),
                    notes -> notes.of(to).builtBy(id));
            copy(table, new Table(successor, to, reader, null), rewrite);
            return Optional.of(successor);
        }

        private void requireMovable(Index.Copy to, String name) {
            TableName target = to.shape().table();
            Set<TableName> leaving = Stream.concat(
                            ddl.moves().stream().map(Instruction.Move::from), ddl.dropped().stream())
                    .collect(toSet());
            indexes.find(name).ifPresent(taken -> requireFree(taken, target, leaving));
            Optional<Table> other = tables.find(target)
                    .filter(each ->
                            !nameOf(source).isEmpty() && !each.copy().sources().equals(Set.of(source)));
            if (other.isPresent() && !other.get().isEmpty()) {
                throw sharedRows(other.get());
            }
        }

        private void copy(Table from, Table to, RowRewrite rewrite) {
            activity.accept("writing the rows of %s to a new index"
                    .formatted(from.shape().table()));
            var unknown = new TreeSet<String>();
            var page = new Pages<Row>(PAGE_ROWS, Row::weight, rows -> {
                if (!to.hasKey()) {
                    rows.forEach(to::expect);
                }
                rows.forEach(row -> to.add(row, null));
                if (to.weight() > WRITE_BYTES) {
                    journal.send(to.drain());
                }
            });
            from.forEach(stored -> {
                Row row = rewrite.apply(stored, unknown::add);
                if (stored.has(Field.SOURCE) && to.hasKey() && settings.severalSources()) {
                    row = row.with(new Row(Map.of(Field.SOURCE, stored.get(Field.SOURCE))));
                }
                if (!unknown.isEmpty() && !id.isEmpty() && !settings.selection().has(Kind.ALLOW_UNLOGGED_ROWS)) {
                    throw unknownRows(
                            from,
                            "gives column %s of %s values that the log lacks"
                                    .formatted(unknown.first(), to.shape().table()));
                }
                if (to.shape().key().stream().allMatch(row::has)) {
                    page.add(row);
                }
            });
            page.finish();
            journal.send(to.drain());
            if (!unknown.isEmpty()) {
                LOG.warn(
                        "The documents of {} lack {} until the table is backfilled",
                        to.shape().table(),
                        unknown);
            }
        }

        private void empty(Table table) {
            requireUnshared(table);
            // Its views may hold documents that it has never had the rows of.
            if ((table.isWatched() && ddl.created().isEmpty()) || !table.isEmpty()) {
                successors.add(emptyLike(table.index()));
            }
        }

        /** An index that another product has filled, and to which no row has gone yet. */
        private void emptyUnclaimed(TableName table) {
            if (!table.table().isEmpty() && nameOf(source).isEmpty()) {
                indexes.find(tables.indexOf(table.toString()))
                        .filter(index ->
                                index.notes().copy() == null && index.notes().view() == null)
                        .filter(index -> !reader.isEmpty(index))
                        .ifPresent(index ->
                                successors.add(indexes.successor(index.name(), false, Json.object(), notes -> notes)));
            }
        }

        private Index emptyLike(Index index) {
            Index.Copy copy = Objects.requireNonNull(index.notes().copy());
            return indexes.successor(index.name(), false, properties(copy), notes -> notes.builtBy(id));
        }

        /** Of these tables, the copies that this statement's source has written to. */
        private List<Table> own(Stream<TableName> names) {
            return names.distinct()
                    .flatMap(name -> tables.find(name).stream())
                    .filter(table -> {
                        Set<String> sources = table.copy().sources();
                        return nameOf(source).isEmpty() || sources.contains("") || sources.contains(source);
                    })
                    .toList();
        }

        private void requireUnshared(Table table) {
            if (table.copy().sources().size() > 1 && !table.isEmpty()) {
                throw sharedRows(table);
            }
        }

        private Problem sharedRows(Table table) {
            return new Problem(
                            Reason.CHANGE_NOT_APPLIED,
                            "%s cannot be followed, because the index %s also holds the rows of another source. Once all sources have the same definition, delete the index %s, and backfill %s."
                                    .formatted(
                                            ddl.summary().isEmpty() ? "A change of columns" : '"' + ddl.summary() + '"',
                                            table.index().name(),
                                            table.index().concrete(),
                                            table.shape().table()))
                    .at(ddl.position());
        }

        private Problem unknownRows(Table table, String what) {
            return new Problem(
                            Reason.ROWS_NOT_LOGGED,
                            "\"%s\" %s. Delete the index %s, or keep its documents by setting changes.unloggedRows: Allow until the stream has passed. Then backfill the table."
                                    .formatted(
                                            ddl.summary(), what, table.index().concrete()))
                    .at(ddl.position());
        }
    }

    private void replace(List<Index> successors, List<Index> deleted) {
        if (!successors.isEmpty() || !deleted.isEmpty()) {
            journal.requireLeading();
            indexes.replace(successors, deleted);
        }
    }

    /** The table itself, or for a whole database those of its tables that have an index. */
    private Stream<TableName> tablesOf(TableName dropped) {
        if (!dropped.table().isEmpty()) {
            return Stream.of(dropped);
        }
        Stream<Shape> named = settings.spec().indexes().stream()
                .flatMap(OpenSearchSettings::tablesOf)
                .flatMap(table -> tables.named(table).stream())
                .map(Table::shape);
        Stream<Shape> others = indexes.matching(settings.patternOf(dropped.schema())).stream()
                .map(Index::notes)
                .flatMap(notes -> Stream.ofNullable(notes.copy()))
                .map(Index.Copy::shape);
        return Stream.concat(named, others)
                .map(Shape::table)
                .filter(table -> table.schema().equals(dropped.schema())
                        && settings.selection().tables().accepts(table));
    }

    /** @param leaving tables that give up their indexes in the same step */
    private void requireFree(Index index, TableName table, Set<TableName> leaving) {
        Shape holder =
                Optional.ofNullable(index.notes().copy()).map(Index.Copy::shape).orElse(null);
        boolean taken = holder == null
                ? index.notes().view() != null
                        || settings.views().stream()
                                .anyMatch(view -> view.name().equals(index.name()))
                : !holder.table().equals(table) && !leaving.contains(holder.table());
        if (taken) {
            throw new Problem(
                    Reason.CHANGE_NOT_APPLIED,
                    "The rows of %s would go to the index %s, which holds %s. Exclude the table, name another index for it in indexes, or delete that index if it is left over."
                            .formatted(
                                    table,
                                    index.name(),
                                    holder == null ? "other documents" : "those of " + holder.table()));
        }
    }

    private ObjectNode properties(Index.Copy copy) {
        ObjectNode properties =
                copy.stored().properties(settings.isHidden(copy.shape().table().toString()));
        return settings.severalSources() ? properties.set(Field.SOURCE, Mapping.KEYWORD.searched()) : properties;
    }

    /** The only source has no name here, so that it may be given another. */
    private String nameOf(String source) {
        return settings.severalSources() ? source : "";
    }
}

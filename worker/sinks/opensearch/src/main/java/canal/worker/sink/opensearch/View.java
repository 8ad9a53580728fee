package canal.worker.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import canal.api.IndexSpec;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * An index whose documents are made from the copies of one or more tables.
 *
 * <p>A document is never patched. A change only says which values it has touched, and the documents that those lead to
 * are made again from what the copies hold. So the order of changes does not matter, and the work can be repeated.
 */
final class View {
    private static final int PAGE_ROWS = 500;
    private static final long WRITE_BYTES = 2 << 20;

    /**
     * Some documents are out of date.
     *
     * @param view its definition
     * @param values as JSON, those of the part's link that a changed row had or has
     */
    record Stale(String view, int part, List<String> values) {}

    private final OpenSearchSettings settings;
    private final IndexSpec spec;
    private final String definition;
    private final Journal journal;
    private final Tables tables;
    private final Refusals refusals;
    private final List<Write> writes = new ArrayList<>();
    private long writeBytes;

    View(OpenSearchSettings settings, IndexSpec spec, Journal journal, Tables tables, Refusals refusals) {
        this.settings = settings;
        this.spec = spec;
        this.definition = definitionOf(spec);
        this.journal = journal;
        this.tables = tables;
        this.refusals = refusals;
    }

    /** What notes the documents that changes to this table make stale. */
    List<Table.Listener> listenersOf(Shape shape, Consumer<Stale> stale) {
        var listeners = new ArrayList<Table.Listener>();
        String table = shape.table().toString();
        if (spec.table().equalsIgnoreCase(table)) {
            listeners.add(listener(0, Part.idOf(spec, shape), shape.fields(), stale));
        }
        for (int i = 0; i < spec.joins().size(); i++) {
            IndexSpec.Join join = spec.joins().get(i);
            if (join.table().equalsIgnoreCase(table)) {
                List<Field> link = Part.compared(
                        spec,
                        shape,
                        join.match().stream().map(IndexSpec.Match::column).toList());
                listeners.add(listener(i + 1, link, shape.fields(), stale));
            }
        }
        return listeners;
    }

    /** Creates or maps the index, and builds it anew if its definition has changed or a copy has been replaced. */
    void settle(Consumer<String> activity) {
        Part root = Part.rootOf(spec, tables::named);
        Indexes indexes = journal.indexes();
        Index index = indexes.open(spec.name(), false);
        Map<String, String> copies = root.all()
                .flatMap(part -> Stream.ofNullable(part.table()))
                .map(Table::index)
                .collect(toMap(Index::name, Index::uuid, (one, _) -> one));
        Index.Notes notes = index.notes();
        Table table = root.table();
        if (table != null) {
            refusals.onView(spec.name(), table.shape().table());
        }
        var basis = new Index.Basis(definition, copies);
        Index.Basis earlier = Objects.requireNonNullElse(notes.view(), new Index.Basis(definition, Map.of()));
        if (notes.view() == null || !earlier.definition().equals(definition)) {
            requireExistingRows();
        }
        // A copy that has only just been created changes no document.
        boolean outdated = notes.copy() != null
                || !earlier.definition().equals(definition)
                || !copies.entrySet().containsAll(earlier.copies().entrySet())
                || root.all()
                        .flatMap(part -> Stream.ofNullable(part.table()))
                        .anyMatch(copy ->
                                !earlier.copies().containsKey(copy.index().name()) && !copy.isEmpty());
        ObjectNode properties = root.properties(spec);
        if (!outdated) {
            indexes.extend(index, properties, notes.of(basis));
            return;
        }
        activity.accept("making all documents of %s again".formatted(spec.name()));
        Index successor = indexes.successor(spec.name(), false, properties, inherited -> inherited.of(basis));
        if (table != null) {
            var pages = new Pages<List<String>>(PAGE_ROWS, _ -> 0, ids -> render(root, ids, successor));
            table.forEach(row -> pages.add(row.get(root.link())));
            pages.finish();
            send();
        }
        journal.requireLeading();
        indexes.replace(List.of(successor), List.of());
    }

    /** A view has only the rows that the stream has brought to its copies, and must not silently lack the others. */
    private void requireExistingRows() {
        boolean underWay = journal.bookmark().isPresent();
        for (String table : OpenSearchSettings.tablesOf(spec).toList()) {
            boolean lacks = (!spec.joins().isEmpty() && !settings.copiesAll())
                    || (underWay && tables.named(table).isEmpty());
            if (lacks && !settings.isBackfilled(table)) {
                throw new Problem(
                        Reason.INVALID_SPEC,
                        "The index %s needs the existing rows of %s. %s"
                                .formatted(
                                        spec.name(),
                                        table,
                                        underWay
                                                ? "Add a backfill of its tables to spec.operations."
                                                : "Set snapshot.mode: Initial."));
            }
        }
    }

    boolean reads(TableName table) {
        return OpenSearchSettings.tablesOf(spec).anyMatch(table.toString()::equalsIgnoreCase);
    }

    /** Makes the stale documents again. The copies must have no pending writes. */
    void update(List<Stale> stale) {
        Map<Integer, List<List<String>>> byPart = stale.stream()
                .filter(each -> each.view().equals(definition))
                .collect(groupingBy(Stale::part, mapping(Stale::values, toList())));
        if (byPart.isEmpty()) {
            return;
        }
        Part root = Part.rootOf(spec, tables::named);
        Index index = journal.indexes().open(spec.name(), false);
        // The copies stand still meanwhile, so once is enough for a document. Only so many are remembered.
        var done = new HashSet<List<String>>();
        var pages = new Pages<List<String>>(PAGE_ROWS, _ -> 0, ids -> render(root, ids, index));
        Consumer<List<String>> roots = id -> {
            if (done.size() < 20 * PAGE_ROWS ? done.add(id) : !done.contains(id)) {
                pages.add(id);
            }
        };
        byPart.getOrDefault(0, List.of()).forEach(roots);
        climb(root, byPart, roots);
        pages.finish();
        send();
    }

    /** Gives the link values of this part's rows that have a stale row anywhere below them. */
    private static void climb(Part part, Map<Integer, List<List<String>>> stale, Consumer<List<String>> found) {
        Table table = part.table();
        for (Part child : part.children()) {
            if (table == null || child.table() == null) {
                continue;
            }
            var pages = new Pages<List<String>>(
                    PAGE_ROWS,
                    _ -> 0,
                    values -> table.find(child.parentLink(), values, row -> found.accept(row.get(part.link()))));
            stale.getOrDefault(child.number(), List.of()).forEach(pages::add);
            climb(child, stale, pages::add);
            pages.finish();
        }
    }

    private void render(Part root, List<List<String>> ids, Index index) {
        Table table = root.table();
        if (table == null) {
            return;
        }
        var rows = new LinkedHashMap<List<String>, Row>();
        var twice = new HashSet<List<String>>();
        Set<List<String>> wanted = new LinkedHashSet<>(ids);
        wanted.removeIf(id -> id.contains(Json.NULL));
        try {
            var room = new AtomicLong(Assembly.maxBytes() / 2);
            table.find(root.link(), wanted, row -> {
                List<String> id = row.get(root.link());
                if (wanted.contains(id) && rows.putIfAbsent(id, row) != null) {
                    twice.add(id);
                } else if (wanted.size() > 1 && room.addAndGet(-row.weight()) < 0) {
                    throw new Assembly.TooLargeException();
                }
            });
            var assembly = new Assembly(root, List.copyOf(rows.values()), tables);
            for (List<String> id : wanted) {
                Row row = rows.get(id);
                if (twice.contains(id)) {
                    refuseId(table, root, id, index);
                } else {
                    write(new Write(index, DocumentIds.of(id), row == null ? null : assembly.document(row), null));
                }
            }
        } catch (Assembly.TooLargeException _) {
            rows.clear();
            renderInHalves(root, List.copyOf(wanted), index);
        }
    }

    private void renderInHalves(Part root, List<List<String>> ids, Index index) {
        if (ids.size() > 1) {
            render(root, ids.subList(0, ids.size() / 2), index);
            render(root, ids.subList(ids.size() / 2, ids.size()), index);
        } else {
            refusals.refuse(
                    new Write(index, DocumentIds.of(ids.getFirst()), null, null),
                    "its joined rows take more than %d MiB of memory. Choose fewer fields, give the worker more memory"
                            .formatted(Assembly.maxBytes() >> 20));
        }
    }

    private void refuseId(Table table, Part root, List<String> id, Index index) {
        refusals.refuse(
                new Write(index, DocumentIds.of(id), null, null),
                "%s of %s is the same in two rows. Give unique columns as id"
                        .formatted(
                                root.link().stream().map(Field::column).collect(joining(", ")),
                                table.shape().table()));
    }

    private void write(Write write) {
        writes.add(write);
        writeBytes += write.weight();
        if (writeBytes >= WRITE_BYTES) {
            send();
        }
    }

    /** One version serves them all, so a document that has been made twice is sent once. */
    private void send() {
        var distinct = new LinkedHashMap<String, Write>();
        writes.forEach(write -> distinct.put(write.id(), write));
        writes.clear();
        writeBytes = 0;
        journal.send(List.copyOf(distinct.values()));
    }

    private Table.Listener listener(int part, List<Field> link, List<Field> used, Consumer<Stale> stale) {
        return (before, after, mayBeNew) -> {
            // A customer's last login need not touch all of their orders.
            if (!mayBeNew && before != null && after != null && before.get(used).equals(after.get(used))) {
                return;
            }
            Stream.of(before, after)
                    .filter(Objects::nonNull)
                    .map(row -> row.get(link))
                    .filter(values -> !values.contains(Json.NULL))
                    .forEach(values -> stale.accept(new Stale(definition, part, values)));
        };
    }

    /** Spelled out, so that a later release's new options do not make every view look changed. */
    private static String definitionOf(IndexSpec spec) {
        Function<List<IndexSpec.Field>, List<List<String>>> fields = chosen -> chosen.stream()
                .map(field -> List.of(field.column(), Objects.requireNonNullElse(field.name(), "")))
                .toList();
        List<List<Object>> joins = spec.joins().stream()
                .map(join -> Arrays.<Object>asList(
                        join.name(),
                        join.table(),
                        join.parent(),
                        join.match().stream()
                                .map(match -> List.of(match.column(), match.parentColumn()))
                                .toList(),
                        join.many(),
                        fields.apply(join.fields()),
                        join.embed(),
                        join.separator()))
                .toList();
        List<Object> all = List.of(spec.name(), spec.table(), spec.id(), fields.apply(spec.fields()), joins);
        return DocumentIds.hash(new String(Json.bytes(all), UTF_8)).substring(0, 16);
    }
}

package canal.worker.sink.mysql;

import static java.util.stream.Collectors.toCollection;

import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.SqlPiece;
import canal.worker.sink.shard.Reshaping;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Follows the indexes of shards in their merged table. An index comes and goes with the first shard. Only a unique one waits
 * for the last, since the others may still have duplicates.
 */
final class MergedIndexes {
    private final Reshaping reshaping;
    private final Optional<String> origin;
    private final List<IndexText> present;
    private final List<IndexText> dropped = new ArrayList<>();
    private final List<String> clauses = new ArrayList<>();

    MergedIndexes(Reshaping reshaping, List<TableElement> target, Optional<String> origin) {
        this.reshaping = reshaping;
        this.origin = origin;
        this.present = target.stream()
                .filter(element ->
                        element.kind() == TableElement.Kind.UNIQUE || element.kind() == TableElement.Kind.INDEX)
                .flatMap(element -> IndexText.of(element.pieces()).stream())
                .collect(toCollection(ArrayList::new));
    }

    List<String> clauses() {
        return Stream.concat(
                        dropped.stream().map(index -> "DROP INDEX " + DdlRewriter.quoted(index.name())),
                        clauses.stream())
                .toList();
    }

    boolean isUnique(String column) {
        return present.stream()
                .anyMatch(index -> index.kind().equals(IndexText.UNIQUE)
                        && index.columns().stream().anyMatch(column::equalsIgnoreCase));
    }

    /** A server takes a column out of its indexes. That must not leave a unique key on the origin alone. */
    void onDropped(Predicate<String> isDropped) {
        List<IndexText> emptied = present.stream()
                .filter(index -> index.columns().stream().anyMatch(isDropped)
                        && index.columns().size() == index.parts().size())
                .filter(index -> index.columns().stream()
                        .allMatch(column -> isDropped.test(column)
                                || origin.filter(column::equalsIgnoreCase).isPresent()))
                .toList();
        present.removeAll(emptied);
        dropped.addAll(emptied);
    }

    /** Call it for all that a statement drops, before those that it adds. */
    void drop(String name) {
        reshaping.undo(" AS " + common(name));
        boolean first = reshaping.turn("DROP " + common(name)).first();
        named(name)
                .filter(index -> first
                        || index.kind().equals(IndexText.UNIQUE)
                        || !common(name).equalsIgnoreCase(name))
                .ifPresent(index -> {
                    present.remove(index);
                    dropped.add(index);
                });
    }

    /**
     * @param index with the target's names for its columns
     * @param written what it does, in the shard's names
     */
    void add(IndexText index, String written) {
        boolean unique = index.kind().equals(IndexText.UNIQUE);
        String name = index.name().isEmpty() && !index.columns().isEmpty()
                ? index.columns().getFirst()
                : index.name();
        Reshaping.Turn turn = reshaping.turn("ADD " + written + " AS " + common(name));
        IndexText own = unique ? withOrigin(index) : index;
        if (unique ? !turn.last() : !turn.first()) {
            return;
        }
        Optional<IndexText> same = dropped.stream()
                .filter(old -> old.name().equalsIgnoreCase(own.name())
                        && old.signature().equals(own.signature()))
                .findFirst();
        if (same.isPresent()) {
            dropped.remove(same.get());
            present.add(same.get());
        } else if (!isCovered(own)) {
            present.add(own);
            clauses.add(own.clause());
        }
    }

    void rename(String from, String to) {
        if (reshaping.turn("RENAME " + common(from) + " TO " + common(to)).first()
                && named(from).isPresent()
                && named(to).isEmpty()) {
            clauses.add("RENAME INDEX " + DdlRewriter.quoted(from) + " TO " + DdlRewriter.quoted(to));
        }
    }

    /** @param state such as INVISIBLE */
    void alter(String name, String state) {
        if (reshaping.turn("ALTER " + common(name) + " " + state).first()
                && named(name).isPresent()) {
            clauses.add("ALTER INDEX " + DdlRewriter.quoted(name) + " " + state);
        }
    }

    private boolean isCovered(IndexText index) {
        String signature = index.signature();
        if (index.kind().equals(IndexText.FOREIGN)) {
            String start = signature.substring(0, signature.length() - 1) + ",";
            return present.stream()
                            .anyMatch(other -> other.signature().equals(signature)
                                    || other.signature().startsWith(start))
                    || named(index.name()).isPresent();
        }
        return index.name().isEmpty()
                ? present.stream().anyMatch(other -> other.signature().equals(signature))
                : named(index.name()).isPresent();
    }

    private IndexText withOrigin(IndexText index) {
        var parts = new ArrayList<>(index.parts());
        origin.ifPresent(
                column -> parts.add(List.of(new SqlPiece(DdlRewriter.quoted(column), column, true, List.of()))));
        return index.with(index.kind(), parts);
    }

    private Optional<IndexText> named(String name) {
        return present.stream()
                .filter(index -> !name.isEmpty() && index.name().equalsIgnoreCase(name))
                .findFirst();
    }

    /** Shards often have their own names in those of their indexes. */
    private String common(String name) {
        return name.toLowerCase(Locale.ROOT)
                .replace(reshaping.shard().table().table().toLowerCase(Locale.ROOT), "*");
    }
}

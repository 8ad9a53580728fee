package canal.worker.sink.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import canal.worker.schema.ColumnDefault;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.Nullability;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.SqlPiece;
import canal.worker.sink.shard.ColumnPlan;
import canal.worker.sink.shard.ColumnPlan.Supply;
import canal.worker.sink.shard.Reshaping;
import canal.worker.sink.shard.ShardDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the one ALTER that a statement on a shard means for its merged table. Most mean none, since another shard came first. */
final class MergedAlterWriter {
    private static final Set<String> NO_COLUMNS =
            Set.of("PRIMARY", "UNIQUE", "INDEX", "KEY", "FOREIGN", "CONSTRAINT", "CHECK", "FULLTEXT", "SPATIAL");

    /** @param added false if the clause changes a column that the shard had */
    private record Stated(ColumnText text, boolean added) {}

    private final Reshaping reshaping;
    private final MergedIndexes indexes;
    private final List<TableElement> target;
    private final Map<String, ColumnText> present = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, Stated> stated = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> remaining = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> changed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final List<String> clauses = new ArrayList<>();

    /** @param target the elements of the merged table as it is */
    MergedAlterWriter(Reshaping reshaping, List<TableElement> target, Optional<String> origin) {
        this.reshaping = reshaping;
        this.target = target;
        this.indexes = new MergedIndexes(reshaping, target, origin);
        target.stream()
                .filter(element -> element.kind() == TableElement.Kind.COLUMN)
                .forEach(column -> present.put(
                        column.name(),
                        ColumnText.of(column.pieces().subList(1, column.pieces().size()))));
        remaining.addAll(present.keySet());
        reshaping.columns().stream()
                .flatMap(plan -> Stream.ofNullable(plan.from()))
                .forEach(remaining::remove);
        reshaping.columns().stream()
                .flatMap(plan -> Stream.ofNullable(plan.to()))
                .forEach(remaining::add);
    }

    Optional<String> write(List<List<SqlPiece>> written) {
        written.forEach(this::readColumn);
        written.forEach(this::dropIndex);
        written.forEach(this::dropConstraint);
        indexes.onDropped(column -> reshaping.columns().stream()
                .anyMatch(plan -> plan.to() == null && column.equalsIgnoreCase(plan.from())));
        boolean converts = written.stream().anyMatch(clause -> clause.getFirst().is("CONVERT"));
        reshaping.columns().forEach(plan -> column(plan, converts));
        written.forEach(this::other);
        stated.forEach((name, column) -> {
            if (column.text().unique()) {
                addIndex(new IndexText(IndexText.UNIQUE, "", List.of(List.of(named(name, true))), List.of()));
            }
        });
        clauses.addAll(indexes.clauses());
        return Optional.of("ALTER TABLE " + DdlRewriter.quoted(reshaping.table()) + " " + String.join(", ", clauses))
                .filter(_ -> !clauses.isEmpty());
    }

    private void readColumn(List<SqlPiece> clause) {
        SqlPiece verb = clause.getFirst();
        List<SqlPiece> rest = past(clause.subList(1, clause.size()), "COLUMN", "IF", "NOT", "EXISTS");
        int name = verb.is("CHANGE") ? 1 : 0;
        if ((verb.is("ADD") || verb.is("MODIFY") || verb.is("CHANGE"))
                && rest.size() > name + 1
                && !NO_COLUMNS.contains(rest.getFirst().sql().toUpperCase(Locale.ROOT))
                && SqlPiece.find(rest.subList(name + 1, rest.size()), "SERIAL") < 0) {
            stated.put(
                    rest.get(name).text(),
                    new Stated(ColumnText.of(rest.subList(name + 1, rest.size())), verb.is("ADD")));
        }
    }

    private void dropIndex(List<SqlPiece> clause) {
        if (clause.size() > 2
                && clause.getFirst().is("DROP")
                && Stream.of("INDEX", "KEY", "CONSTRAINT").anyMatch(clause.get(1)::is)) {
            indexes.drop(past(clause.subList(2, clause.size()), "IF", "EXISTS")
                    .getFirst()
                    .text());
        }
    }

    /** A table has one only if it was made for a single shard, or by hand. */
    private void dropConstraint(List<SqlPiece> clause) {
        if (clause.size() > 2
                && clause.getFirst().is("DROP")
                && Stream.of("CHECK", "FOREIGN", "CONSTRAINT").anyMatch(clause.get(1)::is)
                && target.stream()
                        .anyMatch(element -> (element.kind() == TableElement.Kind.CHECK
                                        || element.kind() == TableElement.Kind.FOREIGN)
                                && element.name()
                                        .equalsIgnoreCase(clause.getLast().text()))) {
            clauses.add(sql(clause));
        }
    }

    private void column(ColumnPlan plan, boolean converts) {
        String from = plan.from();
        String to = plan.to();
        if (to == null) {
            clauses.add("DROP COLUMN " + DdlRewriter.quoted(requireNonNull(from)));
            return;
        }
        Stated own = plan.stated() == null ? null : stated.get(plan.stated());
        if (from == null) {
            changed.add(to);
            clauses.add("ADD COLUMN " + DdlRewriter.quoted(to) + " "
                    + (own == null ? bare(plan) : asStated(own.text(), plan, plan.after() == Supply.SOME)));
            return;
        }
        ColumnText current = requireNonNull(present.get(from));
        boolean nullable = plan.becomes().nullability() == Nullability.NULLABLE;
        boolean redefined = plan.isRetyped() || nullable != (plan.was().nullability() == Nullability.NULLABLE);
        boolean first = own != null
                && !own.added()
                && reshaping
                        .turn("COLUMN " + plan.stated() + " " + sql(own.text().pieces()))
                        .first();
        Optional<String> text;
        if (own != null && (first || redefined)) {
            // A column that has had to allow NULL may still hold some, until a copy has filled it.
            boolean loose = plan.after() == Supply.SOME
                    || (current.allowsNull() && plan.was().nullability() == Nullability.NOT_NULL);
            text = Optional.of(asStated(own.text(), plan, loose || nullable));
        } else {
            text = adjusted(current, plan, plan.isRetyped() && !converts);
        }
        if (text.isPresent()) {
            changed.add(to);
            clauses.add(
                    "CHANGE COLUMN %s %s %s".formatted(DdlRewriter.quoted(from), DdlRewriter.quoted(to), text.get()));
        } else if (plan.before() == Supply.DEFAULT
                && plan.after() == Supply.ALL
                && !filler(plan).isEmpty()) {
            clauses.add("ALTER COLUMN " + DdlRewriter.quoted(from) + " DROP DEFAULT");
        }
    }

    /** For a column whose definition is not in the statement, or must not be shown. */
    private static String bare(ColumnPlan plan) {
        return ColumnText.typeOf(plan.becomes()) + " NULL";
    }

    private String asStated(ColumnText text, ColumnPlan plan, boolean nullable) {
        String place = text.first()
                ? " FIRST"
                : text.after()
                        .map(reshaping::nameOf)
                        .filter(remaining::contains)
                        .map(name -> " AFTER " + DdlRewriter.quoted(name))
                        .orElse("");
        return sql(inTarget((nullable ? text.allowingNull() : text).pieces(), false))
                + (plan.after() == Supply.DEFAULT ? filler(plan) : "")
                + place;
    }

    /** The target's own definition with what the plan changes in it. Empty if that is nothing. */
    private Optional<String> adjusted(ColumnText current, ColumnPlan plan, boolean retyped) {
        ColumnText text = current;
        if (plan.becomes().nullability() == Nullability.NULLABLE && plan.was().nullability() != Nullability.NULLABLE) {
            text = text.allowingNull();
        }
        if (plan.after() == Supply.SOME && plan.before() != Supply.SOME && !text.isGenerated()) {
            // The rows that lack it would all get one value.
            text = indexes.isUnique(requireNonNull(plan.from())) ? text.withoutDefault() : text;
            text = text.has("DEFAULT") ? text : text.allowingNull();
        }
        if (retyped) {
            return Optional.of(text.retyped(plan.was(), plan.becomes()));
        }
        return plan.isRenamed() || !text.equals(current) ? Optional.of(sql(text.pieces())) : Optional.empty();
    }

    /** What a NOT NULL column with no default needs, so that the rows which lack it get what their ALTER will give them. */
    private static String filler(ColumnPlan plan) {
        ColumnDefinition column = plan.becomes();
        if (column.nullability() != Nullability.NOT_NULL
                || column.defaultValue().kind() != ColumnDefault.Kind.NONE
                || column.type().startsWith("enum")) {
            return "";
        }
        return column.type().matches("(?s)(var)?(char|binary).*|set.*") ? " DEFAULT ''" : " DEFAULT 0";
    }

    private void other(List<SqlPiece> clause) {
        SqlPiece verb = clause.getFirst();
        List<SqlPiece> rest = clause.subList(1, clause.size());
        boolean ofIndex = !rest.isEmpty()
                && (rest.getFirst().is("INDEX") || rest.getFirst().is("KEY"));
        if (verb.is("ADD") && !rest.isEmpty()) {
            IndexText.of(rest).ifPresent(this::addIndex);
        } else if (verb.is("RENAME") && ofIndex) {
            indexes.rename(rest.get(rest.size() - 3).text(), rest.getLast().text());
        } else if (verb.is("ALTER") && ofIndex) {
            List<SqlPiece> named = past(rest.subList(1, rest.size()), "IF", "EXISTS");
            indexes.alter(named.getFirst().text(), sql(named.subList(1, named.size())));
        } else if (verb.is("ALTER") && SqlPiece.find(rest, "DEFAULT") > 0) {
            setDefault(past(rest, "COLUMN", "IF", "EXISTS"));
        } else if (verb.is("CONVERT") && !rest.isEmpty() && rest.getFirst().is("TO")) {
            convert(clause);
        } else if (Stream.of("DEFAULT", "CHARSET", "CHARACTER", "COLLATE").anyMatch(verb::is)
                && reshaping.turn(sql(clause)).first()) {
            clauses.add(sql(clause));
        }
    }

    /** The rows that lack a column go on needing its default. */
    private void setDefault(List<SqlPiece> clause) {
        String name = reshaping.nameOf(clause.getFirst().text());
        Reshaping.Turn turn = reshaping.turn("DEFAULT " + sql(clause));
        if ((clause.get(1).is("DROP") ? turn.last() : turn.first())
                && remaining.contains(name)
                && !changed.contains(name)
                && !isMasked(clause.getFirst().text())) {
            clauses.add("ALTER COLUMN " + DdlRewriter.quoted(name) + " "
                    + sql(inTarget(clause.subList(1, clause.size()), false)));
        }
    }

    /** One that changes character sets runs when they suit all shards. One that changes only collations runs at once. */
    private void convert(List<SqlPiece> clause) {
        boolean first = reshaping.turn(sql(clause)).first();
        boolean sameCharsets = charsetsOf(definition())
                .equals(charsetsOf(requireNonNull(reshaping.statement().alter()).before()));
        if (sameCharsets ? first : reshaping.columns().stream().anyMatch(ColumnPlan::isRetyped)) {
            clauses.add(sql(clause));
        }
    }

    private void addIndex(IndexText index) {
        IndexText own = index.with(
                index.kind().equals(IndexText.UNIQUE)
                                && index.columns().stream().anyMatch(this::isMasked)
                        ? ""
                        : index.kind(),
                index.parts().stream().map(part -> inTarget(part, true)).toList());
        ShardDefinition definition = definition();
        boolean hidden = definition != null
                && index.parts().stream()
                        .flatMap(List::stream)
                        .flatMap(MergedAlterWriter::words)
                        .anyMatch(word -> definition.excluded().contains(word.toLowerCase(Locale.ROOT)));
        if (!hidden && remaining.containsAll(own.columns())) {
            indexes.add(own, index.signature());
        }
    }

    /** @param names whether the pieces themselves may name columns, and not only those in parentheses */
    private List<SqlPiece> inTarget(List<SqlPiece> pieces, boolean names) {
        return pieces.stream()
                .map(piece -> {
                    if (piece.isGroup()) {
                        return new SqlPiece(piece.sql(), piece.text(), piece.spaced(), inTarget(piece.inside(), true));
                    }
                    boolean isName =
                            names && (piece.isQuotedName() || piece.sql().equals(piece.text()));
                    String name = isName ? reshaping.nameOf(piece.text()) : piece.text();
                    return name.equals(piece.text()) ? piece : named(name, piece.spaced());
                })
                .toList();
    }

    private boolean isMasked(String column) {
        ShardDefinition definition = definition();
        return definition != null && definition.isMasked(column);
    }

    private @Nullable ShardDefinition definition() {
        return reshaping.statement().effects().getFirst().definition();
    }

    private static Set<String> charsetsOf(@Nullable ShardDefinition table) {
        return Stream.ofNullable(table)
                .flatMap(known -> known.columns().stream())
                .flatMap(column -> Stream.ofNullable(column.charset()))
                .collect(toSet());
    }

    private static Stream<String> words(SqlPiece piece) {
        return piece.isGroup() ? piece.inside().stream().flatMap(MergedAlterWriter::words) : Stream.of(piece.text());
    }

    private static SqlPiece named(String name, boolean spaced) {
        return new SqlPiece(DdlRewriter.quoted(name), name, spaced, List.of());
    }

    private static List<SqlPiece> past(List<SqlPiece> pieces, String... words) {
        return AlterClauses.past(pieces, words);
    }

    private static String sql(List<SqlPiece> pieces) {
        return AlterClauses.sql(pieces);
    }
}

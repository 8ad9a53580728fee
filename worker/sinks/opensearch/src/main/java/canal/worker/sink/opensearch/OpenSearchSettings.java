package canal.worker.sink.opensearch;

import canal.api.IndexSpec;
import canal.api.OpenSearchSpec;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.TableFilter;
import canal.worker.mysql.Endpoint;
import canal.worker.schema.TableName;
import com.google.common.base.Utf8;
import com.google.common.collect.Maps;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * What the sink takes from a manifest.
 *
 * @param destination its name, which with its namespace tells whose an index is
 * @param authorization the value of that header, or null
 * @param tls null for the Java runtime's
 * @param selection the tables, columns and kinds of change that this sink gets
 * @param sources by name, each with its standbys. No row is read from them
 * @param backfills the tables of each that the spec has, by its name
 * @param copiesAll whether the stream begins with a snapshot
 */
public record OpenSearchSettings(
        OpenSearchSpec spec,
        String destination,
        @Nullable String namespace,
        @Nullable String authorization,
        @Nullable SSLContext tls,
        ChangeSelection selection,
        Map<String, List<Endpoint>> sources,
        Map<String, TableFilter> backfills,
        boolean copiesAll) {
    private static final int MAX_NAME_BYTES = 200;

    /** Only the index's name is of the user's choosing, so the copy of the table can itself be that index. */
    static boolean isPlain(IndexSpec index) {
        return index.id().isEmpty() && index.fields().isEmpty() && index.joins().isEmpty();
    }

    static Stream<String> tablesOf(IndexSpec index) {
        return Stream.concat(Stream.of(index.table()), index.joins().stream().map(IndexSpec.Join::table));
    }

    boolean severalSources() {
        return sources.size() > 1;
    }

    Index.Owner owner() {
        return new Index.Owner(
                destination,
                namespace,
                severalSources() ? "" : sources.keySet().iterator().next());
    }

    /** The indexes that are made from hidden copies of their tables. */
    List<IndexSpec> views() {
        return spec.indexes().stream().filter(index -> isHidden(index.table())).toList();
    }

    /** @param table as schema.table */
    boolean isHidden(String table) {
        List<IndexSpec> using = using(table);
        return using.size() > 1 || (using.size() == 1 && !isPlain(using.getFirst()));
    }

    /** Whether the table's index shows the column, or any view shows or compares it. */
    boolean needs(TableName table, String column) {
        String name = table.toString();
        return !isHidden(name)
                || using(name).stream()
                        .anyMatch(index -> (index.table().equalsIgnoreCase(name)
                                        && (isAmong(column, index.id().stream())
                                                || partNeeds(index, null, index.fields(), true, column)))
                                || index.joins().stream()
                                        .anyMatch(join -> join.table().equalsIgnoreCase(name)
                                                && (isAmong(
                                                                column,
                                                                join.match().stream()
                                                                        .map(IndexSpec.Match::column))
                                                        || partNeeds(
                                                                index,
                                                                join.name(),
                                                                join.fields(),
                                                                join.embed() != IndexSpec.Embed.NONE,
                                                                column))));
    }

    /** @param table as schema.table */
    boolean isBackfilled(String table) {
        int dot = table.indexOf('.');
        return !backfillsOf(new TableName(table.substring(0, dot), table.substring(dot + 1)))
                .isEmpty();
    }

    Set<String> backfillsOf(TableName table) {
        return Set.copyOf(
                Maps.filterValues(backfills, tables -> tables.accepts(table)).keySet());
    }

    /** The index that has a document for each of the table's rows. */
    String copyOf(String table, String streamId) {
        List<IndexSpec> using = using(table);
        if (using.isEmpty()) {
            return legal(Objects.requireNonNullElse(spec.indexPrefix(), "") + table);
        }
        return isHidden(table)
                ? legal(ownPrefix("rows", streamId) + table)
                : using.getFirst().name();
    }

    /** What the names of one stream's hidden indexes or aliases begin with. */
    String ownPrefix(String use, String streamId) {
        return spec.stateIndex() + "." + use + "." + DocumentIds.hash(streamId).substring(0, 12) + ".";
    }

    /** Matches at least the default indexes of a database's tables. */
    String patternOf(String database) {
        return legal(Objects.requireNonNullElse(spec.indexPrefix(), "") + database + ".") + "*";
    }

    Optional<String> letterIndex() {
        return Optional.ofNullable(spec.deadLetters()).map(letters -> letters.toOr(OpenSearchSpec.LETTER_INDEX));
    }

    @Override
    public String toString() {
        return spec.url();
    }

    private static boolean partNeeds(
            IndexSpec index, @Nullable String join, List<IndexSpec.Field> fields, boolean shown, String column) {
        Stream<String> matched = index.joins().stream()
                .filter(child -> Objects.equals(child.parent(), join))
                .flatMap(child -> child.match().stream().map(IndexSpec.Match::parentColumn));
        return (shown && fields.isEmpty())
                || isAmong(column, Stream.concat(fields.stream().map(IndexSpec.Field::column), matched));
    }

    private static boolean isAmong(String column, Stream<String> names) {
        return names.anyMatch(column::equalsIgnoreCase);
    }

    private List<IndexSpec> using(String table) {
        return spec.indexes().stream()
                .filter(index -> tablesOf(index).anyMatch(table::equalsIgnoreCase))
                .toList();
    }

    private static String legal(String text) {
        String name = text.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}\\p{M}_.$-]", "_");
        // These may not come first.
        name = "_-.".indexOf(name.charAt(0)) < 0 ? name : "x" + name;
        return Utf8.encodedLength(name) <= MAX_NAME_BYTES
                ? name
                : name.substring(0, name.offsetByCodePoints(0, MAX_NAME_BYTES / 5)) + "-" + DocumentIds.hash(name);
    }
}

package canal.worker.sink.mysql;

import static java.util.stream.Collectors.toSet;
import canal.worker.mysql.QueryRunner;
import canal.worker.schema.UniqueIndex;
import canal.worker.mysql.Endpoint;
import canal.worker.mysql.MysqlConnection;
import canal.worker.problem.Problem;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * Finds a target whose unique keys can take two rows of the source for one, by a key of its own or by another collation. REPLACE
 * would silently drop one of the two.
 */
record UniqueKeys(MysqlSettings settings, TargetConnection target) {
    private record Part(String column, String prefix, String collation) {}

    /** The columns of each of the source's unique keys, or empty if the target's keys refuse nothing that those allow. */
    Optional<List<List<String>>> ofSourceIfTargetIsStricter(TargetTable table) {
        var primary = new HashSet<Part>();
        table.keyColumns().forEach(column -> primary.add(new Part(column.toLowerCase(Locale.ROOT), "", "")));
        List<Set<Part>> inDoubt = read(table.name(), (sql, action) -> target.rows(sql).forEach(action)).stream()
                .filter(key -> key.stream().allMatch(part -> table.isFed(part.column())))
                .filter(key -> primary.isEmpty() || !key.containsAll(primary))
                .toList();
        if (inDoubt.isEmpty()) {
            return Optional.empty();
        }
        Collection<Set<Part>> ofSource =
                ofSource(table.name()).orElse(primary.isEmpty() ? List.of() : List.of(primary));
        if (inDoubt.stream().allMatch(key -> ofSource.stream().anyMatch(key::containsAll))) {
            return Optional.empty();
        }
        return Optional.of(ofSource.stream()
                .map(key -> key.stream().map(Part::column).toList())
                .toList());
    }

    private Optional<Collection<Set<Part>>> ofSource(QualifiedName table) {
        for (QualifiedName name : settings.sourcesOf(table)) {
            for (Endpoint source : settings.sources()) {
                try (MysqlConnection connection = MysqlConnection.open(source)) {
                    return Optional.of(read(name, connection));
                } catch (Problem _) {
                    // Another server or name may do. If none does, the primary key alone is safe.
                }
            }
        }
        return Optional.empty();
    }

    private static Collection<Set<Part>> read(QualifiedName table, QueryRunner server) {
        return UniqueIndex.readAll(server, DdlRewriter.quoted(table)).stream()
                .map(index -> index.parts().stream()
                        .map(part -> new Part(part.column().toLowerCase(Locale.ROOT), part.prefix(), part.collation()))
                        .collect(toSet()))
                .toList();
    }
}

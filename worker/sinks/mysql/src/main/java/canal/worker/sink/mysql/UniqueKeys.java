package canal.worker.sink.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import canal.worker.mysql.Endpoint;
import canal.worker.mysql.MysqlConnection;
import canal.worker.mysql.QueryRunner;
import canal.worker.problem.Problem;
import canal.worker.schema.UniqueIndex;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.shard.MergedTables;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a target whose unique keys can take two rows of the source for one, by a key of its own or by another collation. REPLACE
 * would silently drop one of the two.
 */
final class UniqueKeys {
    /** For how long a source's answer is used, if the target's keys stay the same and no DDL comes. */
    private static final long SOURCE_KEYS_TTL = Duration.ofMinutes(1).toNanos();

    private record Part(String column, String prefix, String collation) {}

    /** A source is asked again once the target's keys have changed, since its own have probably changed too. */
    private record TargetKeys(QualifiedName table, Set<Set<Part>> keys) {}

    private final MysqlSettings settings;
    private final @Nullable MergedTables merged;
    private final TargetConnection target;
    private final Map<TargetKeys, Set<Set<Part>>> sourceKeys = new HashMap<>();
    private long forgottenAt = System.nanoTime();

    UniqueKeys(MysqlSettings settings, @Nullable MergedTables merged, TargetConnection target) {
        this.merged = merged;
        this.settings = settings;
        this.target = target;
    }

    /** Call it after DDL. */
    void forget() {
        sourceKeys.clear();
        forgottenAt = System.nanoTime();
    }

    /** The columns of each of the source's unique keys, or empty if the target's keys refuse nothing that those allow. */
    Optional<List<List<String>>> ofSourceIfTargetIsStricter(TargetTable table) {
        var primary = new HashSet<Part>();
        table.keyColumns().forEach(column -> primary.add(new Part(column.toLowerCase(Locale.ROOT), "", "")));
        boolean shared = merged != null && merged.isMerged(table.name());
        Optional<Part> origin = settings.renames()
                .originColumn(table.source())
                .map(column -> new Part(column.toLowerCase(Locale.ROOT), "", ""));
        Set<Set<Part>> ofTarget = read(
                        table.name(), (sql, action) -> target.rows(sql).forEach(action))
                .stream()
                .map(key -> key.stream()
                        .map(part -> origin.filter(own -> own.column().equals(part.column())
                                        && part.prefix().isEmpty())
                                .orElse(part))
                        .collect(toSet()))
                .collect(toSet());
        List<Set<Part>> maybeStricter = ofTarget.stream()
                .filter(key -> shared || key.stream().allMatch(part -> table.receives(part.column())))
                .filter(key -> primary.isEmpty() || !key.containsAll(primary))
                .toList();
        if (maybeStricter.isEmpty()) {
            return Optional.empty();
        }
        if (merged != null && shared && origin.isEmpty()) {
            // Only the row under the very same key is known to be this shard's.
            List<String> key = table.hasKey()
                    ? table.keyColumns()
                    : merged.keyOf(table.shape().server(), table.shape().sourceTable());
            return Optional.of(key.isEmpty() ? List.of() : List.of(key));
        }
        // A key of the source no longer tells rows apart once a mask has blurred one of its columns.
        List<Set<Part>> ofSource = ofSource(new TargetKeys(table.name(), ofTarget), table.shape())
                .orElse(primary.isEmpty() ? Set.of() : Set.of(primary))
                .stream()
                .map(key -> origin.isEmpty() ? key : ofShard(key, origin.get(), table.shape()))
                .filter(key -> key.stream().noneMatch(part -> table.isBlurred(part.column())))
                .toList();
        if (maybeStricter.stream().allMatch(key -> ofSource.stream().anyMatch(key::containsAll))) {
            return Optional.empty();
        }
        return Optional.of(ofSource.stream()
                .map(key -> key.stream().map(Part::column).toList())
                .toList());
    }

    /** A shard's key holds only among its own rows. */
    private Set<Part> ofShard(Set<Part> key, Part origin, TableShape shape) {
        return Stream.concat(
                        key.stream()
                                .map(part -> new Part(
                                        requireNonNull(merged)
                                                .columnOf(shape.server(), shape.sourceTable(), part.column())
                                                .toLowerCase(Locale.ROOT),
                                        part.prefix(),
                                        part.collation())),
                        Stream.of(origin))
                .collect(toSet());
    }

    private Optional<Set<Set<Part>>> ofSource(TargetKeys ofTarget, TableShape shape) {
        if (System.nanoTime() - forgottenAt > SOURCE_KEYS_TTL) {
            forget();
        }
        return Optional.ofNullable(sourceKeys.get(ofTarget)).or(() -> {
            Optional<Set<Set<Part>>> answer = askSource(shape);
            answer.ifPresent(keys -> sourceKeys.put(ofTarget, keys));
            return answer;
        });
    }

    private Optional<Set<Set<Part>>> askSource(TableShape shape) {
        List<Endpoint> servers = settings.sources()
                .getOrDefault(
                        shape.server(), settings.sources().values().iterator().next());
        for (Endpoint source : servers) {
            try (MysqlConnection connection = MysqlConnection.open(source)) {
                return Optional.of(read(shape.source(), connection));
            } catch (Problem _) {
                // A standby may do. If none does, the primary key alone is safe.
            }
        }
        return Optional.empty();
    }

    private static Set<Set<Part>> read(QualifiedName table, QueryRunner server) {
        return UniqueIndex.readAll(server, DdlRewriter.quoted(table)).stream()
                .map(index -> index.parts().stream()
                        .map(part -> new Part(part.column().toLowerCase(Locale.ROOT), part.prefix(), part.collation()))
                        .collect(toSet()))
                .collect(toSet());
    }
}

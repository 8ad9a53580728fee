package canal.worker.verify.copy.postgresql;

import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TargetColumn;
import canal.worker.sink.postgresql.mapping.TargetNames;
import canal.worker.sink.postgresql.server.TargetTable;
import canal.worker.verify.copy.Target;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The part of a table in PostgreSQL that holds the rows of a source's table.
 *
 * @param columns one for each that is compared
 */
record PostgresqlLayout(
        TargetTable table,
        List<TargetColumn> columns,
        Target.@Nullable Origin origin,
        boolean softDeletes,
        boolean history) {

    /** Whether a deleted row stays. The sink adds that column when it first writes to the table. */
    boolean keepsDeleted() {
        return softDeletes && table.column(TargetNames.DELETED_AT).isPresent();
    }

    Optional<TargetColumn> originColumn() {
        return Optional.ofNullable(origin).map(own -> table.require(own.column()));
    }

    /** Empty, or a condition and AND. It takes in the rows that are kept as deleted. */
    String scope() {
        return origin == null
                ? ""
                : table.require(origin.column()).quoted() + " = " + Sql.literal(origin.value()) + " AND ";
    }

    /** As {@link #scope}, without those rows. */
    String live() {
        return scope() + (keepsDeleted() ? TargetNames.DELETED_AT + " IS NULL AND " : "");
    }

    boolean hasOwnColumns() {
        return table.columns().stream()
                .anyMatch(column -> !columns.contains(column)
                        && !column.generated()
                        && !column.name().equals(TargetNames.DELETED_AT)
                        && !originColumn().equals(Optional.of(column)));
    }

    /** The columns of a unique index on the origin and the key, without the origin. Empty if there is none. */
    List<String> indexOfKey(int keyLength) {
        List<String> key =
                columns.subList(0, keyLength).stream().map(TargetColumn::name).toList();
        List<String> first = originColumn().map(TargetColumn::name).stream().toList();
        return table.indexes().stream()
                .filter(index -> index.unique() && index.columns().size() == first.size() + keyLength)
                .map(TargetTable.Index::columns)
                .filter(names -> names.subList(0, first.size()).equals(first) && names.containsAll(key))
                .filter(_ -> columns.subList(0, keyLength).stream().allMatch(TargetColumn::notNull))
                .map(names -> names.subList(first.size(), names.size()))
                .findFirst()
                .orElse(List.of());
    }
}

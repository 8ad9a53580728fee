package canal.worker.sink.postgresql;

import canal.api.PostgresqlSpec;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.TableRenames;
import canal.worker.sink.postgresql.ddl.DdlPolicy;
import canal.worker.sink.postgresql.rows.RowApplier;
import canal.worker.sink.postgresql.server.TargetSettings;
import java.util.Optional;

/** What to apply, and where. */
public record PostgresqlSettings(
        String destination, PostgresqlSpec spec, TargetSettings target, DdlPolicy ddl, RowApplier.Policy rows) {
    private static final String DEFAULT_LETTER_TABLE = "dead_letters";

    QualifiedName bookmarkTable() {
        return ddl.bookmarkTable();
    }

    Optional<QualifiedName> letterTable() {
        return Optional.ofNullable(spec.deadLetters())
                .map(letters ->
                        TableRenames.parse(letters.toOr(bookmarkTable().schema() + "." + DEFAULT_LETTER_TABLE)));
    }
}

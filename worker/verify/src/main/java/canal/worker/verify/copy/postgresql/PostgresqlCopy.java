package canal.worker.verify.copy.postgresql;

import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.postgresql.PostgresqlSettings;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.TargetNames;
import canal.worker.verify.copy.Copy;
import canal.worker.verify.copy.Target;
import java.util.List;
import java.util.Optional;

/** The target of a PostgreSQL sink. */
public final class PostgresqlCopy implements Copy {
    private final PostgresqlSettings settings;
    private final Mapping mapping;

    public PostgresqlCopy(PostgresqlSettings settings) {
        this.settings = settings;
        Mapping sinks = Mapping.of(settings.spec());
        // The sink has told of each name that it changes.
        this.mapping = new Mapping(
                new TargetNames(settings.spec().rename(), (_, _) -> {}),
                sinks.values(),
                sinks.softDeletes(),
                sinks.history());
    }

    @Override
    public QualifiedName nameOf(TableName source) {
        return mapping.names().table(source);
    }

    @Override
    public Optional<String> originColumnOf(TableName source) {
        return mapping.names().renames().originColumn(new QualifiedName(source.schema(), source.table()));
    }

    @Override
    public boolean isLeftOut(TableName source, List<String> columns) {
        return nameOf(source).equals(settings.ddl().bookmarkTable());
    }

    @Override
    public Target connect() {
        return new PostgresqlTarget(settings.target(), settings.ddl().bookmarkTable(), mapping);
    }

    @Override
    public String toString() {
        return "PostgreSQL at " + settings.target();
    }
}

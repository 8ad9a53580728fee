package canal.worker.verify.copy.mysql;

import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.mysql.MysqlSettings;
import canal.worker.sink.mysql.OwnTables;
import canal.worker.verify.copy.Copy;
import canal.worker.verify.copy.Target;
import java.util.List;
import java.util.Optional;

/** The target of a MySQL sink. */
public record MysqlCopy(MysqlSettings settings) implements Copy {

    @Override
    public QualifiedName nameOf(TableName source) {
        return settings.renames().apply(new QualifiedName(source.schema(), source.table()));
    }

    @Override
    public Optional<String> originColumnOf(TableName source) {
        return settings.renames().originColumn(new QualifiedName(source.schema(), source.table()));
    }

    @Override
    public boolean isLeftOut(TableName source, List<String> columns) {
        return settings.isOwn(nameOf(source)) || OwnTables.hasColumnsOfOne(columns);
    }

    @Override
    public Target connect() {
        return new MysqlTarget(settings);
    }

    @Override
    public String toString() {
        return settings.target().address();
    }
}

package canal.worker.config;

import static java.util.stream.Collectors.toMap;

import canal.api.ChangesSpec;
import canal.api.DestinationSpec;
import canal.api.MysqlSinkSpec;
import canal.worker.manifest.Manifest;
import canal.worker.sink.Sink;
import canal.worker.sink.TableRenames;
import canal.worker.sink.mysql.MysqlSettings;
import canal.worker.sink.mysql.MysqlSink;

/** Builds the MySQL sink and its settings from a manifest. */
final class MysqlSinkFactory {
    private MysqlSinkFactory() {}

    static Sink of(Manifest manifest, MysqlSinkSpec mysql) {
        return new MysqlSink(settings(manifest, mysql));
    }

    private static MysqlSettings settings(Manifest manifest, MysqlSinkSpec mysql) {
        DestinationSpec spec = manifest.spec();
        boolean ddl = mysql.ddl() == MysqlSinkSpec.Ddl.APPLY;
        return new MysqlSettings(
                manifest.name(),
                DestinationFactory.tables(manifest),
                DestinationFactory.endpoint(mysql, manifest.secrets()),
                new TableRenames(mysql.rename().stream()
                        .collect(
                                toMap(rule -> TableRenames.parse(rule.from()), rule -> TableRenames.parse(rule.to())))),
                ddl && spec.changes().tableDdl(),
                ddl && spec.changes().databaseDdl(),
                TableRenames.parse(mysql.bookmarkTable()),
                spec.changes().unloggedRows() == ChangesSpec.Unlogged.ALLOW,
                spec.changes().unloggedCascades() == ChangesSpec.Unlogged.ALLOW,
                spec.changes().deletes(),
                spec.sources().size() > 1,
                spec.sources().stream()
                        .flatMap(source -> SourceConfigFactory.endpoints(source, manifest.secrets()))
                        .toList());
    }
}

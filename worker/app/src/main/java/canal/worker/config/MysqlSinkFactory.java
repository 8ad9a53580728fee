package canal.worker.config;

import static java.util.stream.Collectors.toMap;

import canal.api.ChangesSpec;
import canal.api.ConflictsSpec;
import canal.api.DeadLettersSpec;
import canal.api.DestinationSpec;
import canal.api.MysqlSinkSpec;
import canal.api.SourceSpec;
import canal.worker.manifest.Manifest;
import canal.worker.sink.Sink;
import canal.worker.sink.TableRenames;
import canal.worker.sink.mysql.ConflictRule;
import canal.worker.sink.mysql.MysqlSettings;
import canal.worker.sink.mysql.MysqlSink;
import java.util.LinkedHashMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Builds the MySQL sink and its settings from a manifest. */
final class MysqlSinkFactory {
    private MysqlSinkFactory() {}

    static Sink of(Manifest manifest, MysqlSinkSpec mysql) {
        return new MysqlSink(settings(manifest, mysql), mysql.conflicts() != null);
    }

    static MysqlSettings settings(Manifest manifest, MysqlSinkSpec mysql) {
        DestinationSpec spec = manifest.spec();
        DeadLettersSpec letters = mysql.deadLetters();
        boolean ddl = mysql.ddl() == MysqlSinkSpec.Ddl.APPLY;
        return new MysqlSettings(
                manifest.name(),
                DestinationFactory.tables(manifest),
                DestinationFactory.endpoint(mysql, manifest.secrets()),
                new TableRenames(mysql.rename().stream()
                        .map(rule -> new TableRenames.Rule(rule.from(), rule.pattern(), rule.to(), rule.originColumn()))
                        .toList()),
                ddl && spec.changes().tableDdl(),
                ddl && spec.changes().databaseDdl(),
                TableRenames.parse(mysql.bookmarkTable()),
                spec.changes().unloggedRows() == ChangesSpec.Unlogged.ALLOW,
                spec.changes().unloggedCascades() == ChangesSpec.Unlogged.ALLOW,
                spec.changes().deletes(),
                spec.sources().stream()
                        .collect(toMap(
                                SourceSpec::name,
                                source -> SourceConfigFactory.endpoints(source, manifest.secrets())
                                        .toList(),
                                (first, _) -> first,
                                LinkedHashMap::new)),
                TableRulesFactory.of(spec.tables(), manifest.secrets()),
                mysql.connections(),
                letters == null
                        ? null
                        : new MysqlSettings.Letters(TableRenames.parse(mysql.deadLetterTable()), letters.limit()),
                spec.changes().inserts()
                        && spec.changes().updates()
                        && spec.changes().deletes(),
                ruleOf(mysql.conflicts()));
    }

    private static ConflictRule ruleOf(@Nullable ConflictsSpec conflicts) {
        return conflicts == null
                ? ConflictRule.STOP
                : new ConflictRule(
                        ConflictRule.Resolve.valueOf(conflicts.resolve().name()),
                        Objects.requireNonNullElse(conflicts.column(), ""));
    }
}

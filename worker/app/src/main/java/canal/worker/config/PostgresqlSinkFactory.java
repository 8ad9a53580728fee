package canal.worker.config;

import canal.api.ChangesSpec;
import canal.api.DestinationSpec;
import canal.api.PostgresqlSpec;
import canal.api.SecretKeyRef;
import canal.api.SourceSpec;
import canal.worker.manifest.Manifest;
import canal.worker.sink.Sink;
import canal.worker.sink.TableRenames;
import canal.worker.sink.postgresql.PostgresqlSettings;
import canal.worker.sink.postgresql.PostgresqlSink;
import canal.worker.sink.postgresql.ddl.DdlPolicy;
import canal.worker.sink.postgresql.rows.RowApplier;
import canal.worker.sink.postgresql.server.TargetSettings;

/** Builds the PostgreSQL sink and its settings from a manifest. */
final class PostgresqlSinkFactory {
    private PostgresqlSinkFactory() {}

    static Sink of(Manifest manifest, PostgresqlSpec postgresql) {
        return new PostgresqlSink(settings(manifest, postgresql));
    }

    static PostgresqlSettings settings(Manifest manifest, PostgresqlSpec postgresql) {
        DestinationSpec spec = manifest.spec();
        ChangesSpec changes = spec.changes();
        SecretKeyRef password = postgresql.passwordSecretRef();
        return new PostgresqlSettings(
                manifest.name(),
                postgresql,
                new TargetSettings(
                        postgresql.hostName(),
                        postgresql.portNumber(),
                        postgresql.database(),
                        postgresql.username(),
                        password == null ? "" : manifest.secrets().value(password),
                        DestinationFactory.tls(postgresql.tls(), manifest.secrets())),
                new DdlPolicy(
                        DestinationFactory.selection(manifest),
                        changes,
                        spec.sources().stream().map(SourceSpec::name).toList(),
                        TableRenames.parse(postgresql.bookmarkTable())),
                new RowApplier.Policy(
                        spec.sources().stream()
                                .flatMap(source -> SourceConfigFactory.endpoints(source, manifest.secrets()))
                                .toList(),
                        changes.unloggedCascades() == ChangesSpec.Unlogged.ALLOW,
                        changes.inserts() && changes.updates() && changes.deletes()));
    }
}

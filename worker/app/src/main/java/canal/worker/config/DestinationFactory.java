package canal.worker.config;

import canal.api.ChangesSpec;
import canal.api.DestinationSpec;
import canal.api.MysqlAccount;
import canal.api.OperationSpec;
import canal.api.SecretKeyRef;
import canal.api.SecretRef;
import canal.api.SourceTls;
import canal.api.TablesSpec;
import canal.worker.bytes.MemoryBudget;
import canal.worker.capture.CaptureSettings;
import canal.worker.destination.DestinationConfig;
import canal.worker.destination.Operation;
import canal.worker.engine.Destination;
import canal.worker.engine.Timeouts;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.filter.ColumnFilter;
import canal.worker.filter.TableFilter;
import canal.worker.manifest.Manifest;
import canal.worker.manifest.Secrets;
import canal.worker.mysql.Endpoint;
import canal.worker.mysql.Password;
import canal.worker.mysql.TlsSettings;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.SinkRequirements;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns a manifest into a {@link Destination}, sized for the memory and the processors that it is given. */
public final class DestinationFactory {
    private static final long MIB = 1024 * 1024;
    private static final int MAX_ENCODER_THREADS = 8;

    private DestinationFactory() {}

    /** For a tool that reads the sources, has the process to itself, and feeds no sink. */
    public static Destination of(Manifest manifest) {
        return of(manifest, Resources.wholeProcess(), SinkRequirements.NONE);
    }

    public static Destination of(Manifest manifest, Resources resources, SinkRequirements sink) {
        return of(manifest, resources, sink, 1);
    }

    /**
     * For one of that many sinks. They divide all that is held for long. The largest event stays what it is for one, so
     * that another sink stops no stream: the heap is asked before each large allocation.
     */
    public static Destination of(Manifest manifest, Resources resources, SinkRequirements sink, int sinks) {
        DestinationSpec spec = manifest.spec();

        MemoryBudget memory = resources.memory();
        long maxEventBytes = memory.maxEventBytes();
        int encoderThreads = Math.clamp(resources.processors() - 1L, 1, MAX_ENCODER_THREADS);
        Set<Kind> kinds = sink.kinds(kinds(spec.changes()));
        var config = new DestinationConfig(
                spec.sources().stream()
                        .map(source -> SourceConfigFactory.of(source, manifest.secrets(), maxEventBytes))
                        .toList(),
                spec.operations().stream()
                        .map(operation -> operation(operation, manifest, sinks))
                        .toList(),
                capture(manifest, kinds, memory.holdBytes() / spec.sources().size() / sinks)
                        .with(sink.marks(), sink.requiredTables()),
                Duration.ofHours(spec.rewindHours()));
        return new Destination(
                config,
                SnapshotSettingsFactory.of(spec, config.capture(), maxEventBytes, sink),
                spec.ordering() == DestinationSpec.Ordering.COMMIT_TIME,
                memory,
                bufferBytes(spec.bufferMiB(), memory) / sinks,
                Math.clamp(memory.maxEncoderThreads() / sinks, 1, encoderThreads),
                memory.applyTo(resources.threads()),
                Timeouts.DEFAULT);
    }

    /** What the spec asks for, before a sink has added to it. */
    static ChangeSelection selection(Manifest manifest) {
        return capture(manifest, kinds(manifest.spec().changes()), 0).selection();
    }

    /** The tables that are captured for the manifest's sink. */
    static TableFilter tables(Manifest manifest) {
        TablesSpec tables = manifest.spec().tables();
        return TableFilter.of(tables.include(), tables.exclude())
                .narrowedTo(manifest.spec().sink().ownTables().include());
    }

    /** A transaction that stops one sink may be fine for the others, which must not lose it by an oversight. */
    private static Operation operation(OperationSpec spec, Manifest manifest, int sinks) {
        if (spec.verify() != null) {
            return VerifyOperation.of(spec.name(), spec.verify(), manifest);
        }
        return spec.skipTransaction() != null && spec.sink() == null && sinks > 1
                ? new Operation.Unclear(
                        spec.name(),
                        "Set sink to the one that is to lose the transaction, and give the operation a new name.")
                : SourceConfigFactory.operation(spec);
    }

    private static long bufferBytes(int bufferMiB, MemoryBudget memory) {
        if (bufferMiB * MIB > memory.maxRingBytes()) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "spec.bufferMiB is %d, more than half of this worker's heap of %d MiB. Lower it, or give the worker more memory."
                            .formatted(bufferMiB, memory.bytes() / MIB));
        }
        return bufferMiB * MIB;
    }

    static Endpoint endpoint(MysqlAccount account, Secrets secrets) {
        return new Endpoint(
                account.hostName(),
                account.portNumber(),
                account.username(),
                account.awsIam() != null
                        ? TokenLoginFactory.rds(account.awsIam())
                        : new Password.Fixed(
                                Objects.requireNonNullElse(valueOf(account.passwordSecretRef(), secrets), "")),
                tls(account.tls(), secrets));
    }

    static TlsSettings tls(SourceTls tls, Secrets secrets) {
        SecretRef client = tls.clientCertificateSecretRef();
        return new TlsSettings(
                TlsSettings.Mode.valueOf(tls.mode().name()),
                valueOf(tls.caSecretRef(), secrets),
                client == null ? null : secrets.value(client.certificate()),
                client == null ? null : secrets.value(client.privateKey()));
    }

    private static @Nullable String valueOf(@Nullable SecretKeyRef ref, Secrets secrets) {
        return ref == null ? null : secrets.value(ref);
    }

    private static CaptureSettings capture(Manifest manifest, Set<Kind> kinds, long holdBytes) {
        TablesSpec tables = manifest.spec().tables();
        ColumnFilter columns = TableRulesFactory.of(tables, manifest.secrets());
        return new CaptureSettings(
                new ChangeSelection(tables(manifest), columns, kinds),
                tables.definitions().stream()
                        .map(given ->
                                new CaptureSettings.GivenDefinition(given.table(), given.at(), given.createTable()))
                        .toList(),
                holdBytes);
    }

    private static Set<Kind> kinds(ChangesSpec changes) {
        Set<Kind> kinds = EnumSet.allOf(Kind.class);
        kinds.removeIf(kind -> !switch (kind) {
            case INSERTS -> changes.inserts();
            case UPDATES -> changes.updates();
            case DELETES -> changes.deletes();
            case TRANSACTION_MARKERS -> changes.transactionMarkers();
            case TABLE_DDL -> changes.tableDdl();
            case DATABASE_DDL -> changes.databaseDdl();
            case OTHER_DDL -> changes.otherDdl();
            case STATEMENTS -> changes.statements();
            case UNLOGGED_ROWS, CASCADE_PLANS, EMPTY_TABLES, PROVENANCE -> false;
            case ALLOW_UNLOGGED_ROWS -> changes.unloggedRows() == ChangesSpec.Unlogged.ALLOW;
            case ALLOW_UNLOGGED_CASCADES -> changes.unloggedCascades() == ChangesSpec.Unlogged.ALLOW;
            case GTID_FIELDS -> changes.gtid();
        });
        return kinds;
    }
}

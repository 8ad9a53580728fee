package canal.worker.config;

import canal.api.DestinationSpec;
import canal.api.MysqlSinkSpec;
import canal.api.PostgresqlSpec;
import canal.api.SnapshotSpec;
import canal.worker.bytes.MemoryBudget;
import canal.worker.manifest.Manifest;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.verify.VerifySettings;
import canal.worker.verify.compare.CompareSettings;
import canal.worker.verify.copy.Copy;
import canal.worker.verify.copy.mysql.MysqlCopy;
import canal.worker.verify.copy.postgresql.PostgresqlCopy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Builds the settings of a comparison from a manifest. */
public final class VerifySettingsFactory {

    /** @param tables patterns, of which none stands for all captured tables */
    public record Request(
            List<String> tables,
            boolean repair,
            Duration patience,
            @Nullable Integer rowsPerSecond) {}

    private VerifySettingsFactory() {}

    /**
     * For a command, which knows nothing of the stream.
     *
     * @param sink the manifest as one of {@code all} sinks sees it
     */
    public static VerifySettings of(Manifest sink, List<Manifest> all, Request request) {
        MemoryBudget memory = Resources.wholeProcess().memory();
        List<VerifySettings.SourceSettings> sources = sink.spec().sources().stream()
                .map(source -> SourceConfigFactory.of(source, sink.secrets(), memory.maxEventBytes()))
                .map(source -> new VerifySettings.SourceSettings(source.name(), source.servers(), null))
                .toList();
        long neighbours = all.stream()
                .filter(other -> bookmarksOf(other).equals(bookmarksOf(sink)))
                .count();
        return of(sink, request, sources, "", (int) neighbours, memory.holdBytes());
    }

    static VerifySettings of(
            Manifest manifest,
            Request request,
            List<VerifySettings.SourceSettings> sources,
            String stream,
            int sinksOnTarget,
            long memoryBytes) {
        DestinationSpec spec = manifest.spec();
        Integer rate = request.rowsPerSecond() == null ? spec.snapshot().rowsPerSecond() : request.rowsPerSecond();
        return new VerifySettings(
                sources,
                DestinationFactory.selection(manifest),
                request.tables(),
                spec.sink().name() != null,
                copyOf(manifest),
                new CompareSettings(
                        manifest.name(),
                        stream,
                        sinksOnTarget,
                        spec.snapshot().mode() == SnapshotSpec.Mode.INITIAL,
                        !spec.changes().deletes(),
                        request.repair(),
                        request.patience(),
                        memoryBytes),
                rate == null ? OptionalInt.empty() : OptionalInt.of(rate));
    }

    /** Empty if its sink can be compared. */
    public static Optional<String> objection(Manifest manifest) {
        return bookmarksOf(manifest).isEmpty()
                ? Optional.of("Only mysql and postgresql sinks can be verified, and this one is %s."
                        .formatted(manifest.spec().sink().kind()))
                : Optional.empty();
    }

    private static Copy copyOf(Manifest manifest) {
        return switch (manifest.spec().sink().chosen()) {
            case MysqlSinkSpec mysql -> new MysqlCopy(MysqlSinkFactory.settings(manifest, mysql));
            case PostgresqlSpec postgresql -> new PostgresqlCopy(PostgresqlSinkFactory.settings(manifest, postgresql));
            default ->
                throw new Problem(Reason.INVALID_SPEC, objection(manifest).orElseThrow());
        };
    }

    /** Equal for two sinks that keep their bookmarks in one table. Empty for a sink that is no database. */
    private static List<Object> bookmarksOf(Manifest manifest) {
        return switch (manifest.spec().sink().chosen()) {
            case MysqlSinkSpec mysql -> List.of(mysql.hostName(), mysql.portNumber(), mysql.bookmarkTable());
            case PostgresqlSpec postgresql ->
                List.of(
                        postgresql.hostName(),
                        postgresql.portNumber(),
                        postgresql.database(),
                        postgresql.bookmarkTable());
            default -> List.of();
        };
    }
}

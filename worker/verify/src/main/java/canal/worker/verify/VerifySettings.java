package canal.worker.verify;

import canal.worker.filter.ChangeSelection;
import canal.worker.schema.SchemaCatalog;
import canal.worker.source.BinlogSource;
import canal.worker.verify.compare.CompareSettings;
import canal.worker.verify.copy.Copy;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What to compare, and how.
 *
 * @param selection what the spec asks for
 * @param tables patterns, of which none stands for all captured tables
 * @param oneOfSeveral whether a pattern may be meant for the tables of another sink
 */
public record VerifySettings(
        List<SourceSettings> sources,
        ChangeSelection selection,
        List<String> tables,
        boolean oneOfSeveral,
        Copy copy,
        CompareSettings comparison,
        OptionalInt rowsPerSecond) {

    /**
     * @param servers the source, and then its standbys
     * @param history the stream's catalog, which knows the former names that rules follow. Null outside a worker
     */
    public record SourceSettings(
            String name,
            List<BinlogSource> servers,
            @Nullable Supplier<SchemaCatalog> history) {}
}

package canal.worker.source;

import canal.worker.mysql.DumpRequest;
import canal.worker.mysql.SemiSyncAcknowledger;
import org.jspecify.annotations.Nullable;

/** Starts the dump with which a reader follows a log. */
@FunctionalInterface
public interface DumpStarter {
    DumpStarter OWN_CONNECTION = (_, checked, request, semiSync) -> checked.dump(request, semiSync);

    /** @param checked leads to a server that is known to have the log. It is closed with the dump, or earlier */
    SourceConnection.Dump start(
            BinlogSource source,
            SourceConnection checked,
            DumpRequest request,
            @Nullable SemiSyncAcknowledger semiSync);
}

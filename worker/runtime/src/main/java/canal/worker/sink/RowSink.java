package canal.worker.sink;

import canal.worker.filter.ChangeSelection.Kind;
import java.util.EnumSet;
import java.util.Set;

/**
 * A sink that applies rows to a copy of the tables, such as another database. It commits a bookmark together with the
 * rows, so each change is applied exactly once.
 *
 * <p>Its encoder turns each change into bytes of the sink's own choosing, on the pipeline's threads. Its
 * {@link RowWriter} reads those bytes back and applies them, one batch at a time.
 */
public interface RowSink extends PushSink {
    @Override
    RowWriter connect(SinkTerm term) throws InterruptedException;

    @Override
    default RunnerSettings runnerSettings() {
        return new RunnerSettings(
                "row-sink", RunnerSettings.Blocking.INTERRUPTIBLE, 1024 * 1024, 1, RunnerSettings.Retry.ROW_BY_ROW);
    }

    /**
     * Whatever the spec says, it must see where transactions end, and all DDL. It gets no statement's text beside the
     * rows. The stream stops at rows and cascades that the log lacks, unless a sink adds the kinds that hand them to it.
     */
    @Override
    default Set<Kind> kinds(Set<Kind> chosen) {
        Set<Kind> kinds = EnumSet.of(Kind.TRANSACTION_MARKERS, Kind.TABLE_DDL, Kind.DATABASE_DDL, Kind.OTHER_DDL);
        chosen.stream()
                .filter(kind -> kind != Kind.STATEMENTS && kind != Kind.GTID_FIELDS)
                .forEach(kinds::add);
        return kinds;
    }
}

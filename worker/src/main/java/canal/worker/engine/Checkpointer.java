package canal.worker.engine;

import canal.worker.binlog.GtidSet;
import canal.worker.checkpoint.Checkpoint;
import canal.worker.checkpoint.CheckpointFormat;
import canal.worker.delivery.Progress;
import canal.worker.schema.SchemaHistory;
import canal.worker.state.Term;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** Writes one term's checkpoints: new schema chunks first, then the checkpoint, and only then drops old chunks. */
final class Checkpointer {
    private final Term term;
    private final String source;
    private final GtidSet leftOut;
    private final SchemaHistory history;
    private byte[] stored;
    private Set<String> retained = Set.of();

    Checkpointer(Term term, String source, GtidSet leftOut, SchemaHistory history) {
        this.term = term;
        this.source = source;
        this.leftOut = leftOut;
        this.history = history;
        this.stored = term.inheritedCheckpoint().orElse(new byte[0]);
    }

    /** The history has already followed the log past this progress, so what it writes now covers every cursor. */
    void storeIfChanged(Progress progress) {
        List<String> chunks = history.persist(progress.oldest().position().order(), term.chunks()::put);
        byte[] checkpoint = CheckpointFormat.write(new Checkpoint(source, leftOut, chunks, progress));
        if (!Arrays.equals(checkpoint, stored)) {
            // A write that fails may still have landed, so afterwards nothing is known to be stored.
            stored = new byte[0];
            term.store(checkpoint);
            stored = checkpoint;
        }
        Set<String> named = Set.copyOf(chunks);
        if (!named.containsAll(retained) || retained.isEmpty()) {
            term.chunks().retainOnly(named);
        }
        retained = named;
    }
}

package canal.worker.sink.stdout;

import canal.worker.change.Encoder;
import canal.worker.change.StreamMarks;
import canal.worker.filter.ChangeSelection;
import canal.worker.format.FlatJsonEncoder;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.sink.PushSink;
import canal.worker.sink.RunnerSettings;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkConnection;
import canal.worker.sink.SinkReport;
import canal.worker.sink.SinkRequirements;
import canal.worker.sink.SinkTerm;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Prints the encoder's bytes straight from the change buffer. It has no topics or keys, so it needs no messages. */
public final class StdoutSink implements PushSink {
    private static final RunnerSettings RUNNER = new RunnerSettings(
            "stdout", RunnerSettings.Blocking.UNINTERRUPTIBLE, 256 * 1024, 1, RunnerSettings.Retry.NEVER);

    /** A stream first copies all that one call writes into native memory. */
    private static final int MAX_WRITE_BYTES = 1024 * 1024;

    private final OutputStream out;
    private final Supplier<Encoder> encoders;
    private final SinkRequirements requirements;
    private final Consumer<Problem> onClosed;

    /** Prints to the stream, and calls back if that fails, since a closed pipe never opens again. */
    public StdoutSink(OutputStream out, ZoneId zone, Consumer<Problem> onClosed) {
        this(out, () -> new FlatJsonEncoder(zone), SinkRequirements.NONE, onClosed);
    }

    /** @param encoders of another format than Canal's flat JSON, which end each message with a line break */
    public StdoutSink(
            OutputStream out, Supplier<Encoder> encoders, SinkRequirements requirements, Consumer<Problem> onClosed) {
        this.out = out;
        this.encoders = encoders;
        this.requirements = requirements;
        this.onClosed = onClosed;
    }

    @Override
    public Encoder newEncoder() {
        return encoders.get();
    }

    @Override
    public Set<ChangeSelection.Kind> kinds(Set<ChangeSelection.Kind> chosen) {
        return requirements.kinds(chosen);
    }

    @Override
    public StreamMarks marks() {
        return requirements.marks();
    }

    @Override
    public RunnerSettings runnerSettings() {
        return RUNNER;
    }

    @Override
    public SinkConnection connect(SinkTerm term) {
        return new SinkConnection() {
            @Override
            public CompletableFuture<?> write(SinkBatch batch) {
                print(out, batch);
                return CompletableFuture.completedFuture(true);
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void check(Map<TableName, List<String>> tables, SinkReport report) {
        report.ok("Standard output needs nothing.");
    }

    @Override
    public void onFatal(Problem problem) {
        onClosed.accept(problem);
    }

    @Override
    public String toString() {
        return "Standard output";
    }

    /** Another sink, or the thread of an earlier term, may be in a write, and lines must not mix. */
    private static synchronized void print(OutputStream out, SinkBatch batch) {
        try {
            for (ByteBuffer bytes : batch.buffers()) {
                for (int at = bytes.position(); at < bytes.limit(); at += MAX_WRITE_BYTES) {
                    out.write(bytes.array(), bytes.arrayOffset() + at, Math.min(MAX_WRITE_BYTES, bytes.limit() - at));
                }
            }
            out.flush();
        } catch (IOException e) {
            throw new Problem(
                    Reason.SINK_FAILED,
                    "Cannot write to standard output (%s). Run again to continue after the last batch that was written."
                            .formatted(e.getMessage()));
        }
    }
}

package canal.worker.engine;

import canal.worker.buffer.ChangeBuffer;
import canal.worker.capture.BinlogStreamReader;
import canal.worker.checkpoint.CheckpointFormat;
import canal.worker.destination.DestinationConfig;
import canal.worker.destination.DestinationState;
import canal.worker.destination.SourceConfig;
import canal.worker.pipeline.Pipeline;
import canal.worker.pipeline.SourceMerger;
import canal.worker.problem.Threads;
import canal.worker.problem.Warnings;
import canal.worker.rules.RuleEncoder;
import canal.worker.sink.Sink;
import canal.worker.source.StartPosition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the code that starts a term, without storing or delivering anything. A cold JVM spends most of a handover
 * loading classes, and a standby has the time to do that beforehand.
 */
public final class Warmup implements BinlogStreamReader.Observer {
    private static final Logger LOG = LoggerFactory.getLogger(Warmup.class);
    private static final int TRANSACTIONS = 20;

    private final Destination destination;
    private final Sink sink;
    private int transactions;

    private Warmup(Destination destination, Sink sink) {
        this.destination = destination;
        this.sink = sink;
    }

    /** Never fails: whatever is wrong, a real term will meet it too, and report it. */
    public static void hold(Destination destination, Sink sink, Duration longest) throws InterruptedException {
        Thread thread = Threads.start(
                destination.threads(),
                "warm-up",
                new Warmup(destination, sink)::run,
                (_, end) -> LOG.debug("The warm-up has ended", end));
        try {
            thread.join(longest);
        } finally {
            Threads.stop(thread);
        }
    }

    private void run() {
        try {
            read();
        } catch (RuntimeException end) {
            LOG.debug("The warm-up has stopped reading", end);
        }
        if (!Thread.currentThread().isInterrupted()) {
            sink.warmUp();
        }
    }

    private void read() {
        DestinationConfig real = destination.config();
        SourceConfig first = real.sources().getFirst();
        var fromNow = new SourceConfig(first.name(), first.servers(), new StartPosition.Latest(), 1, null, "", false);
        var config = new DestinationConfig(List.of(fromNow), List.of(), real.capture(), real.rewindPeriod());
        var chunks = new ArrayList<byte[]>();
        byte[] checkpoint =
                CheckpointFormat.write(DestinationState.begin(config).persist(chunk -> {
                    chunks.add(chunk);
                    return Integer.toString(chunks.size() - 1);
                }));
        DestinationState destinationState = DestinationState.resume(
                config, CheckpointFormat.read(checkpoint), name -> chunks.get(Integer.parseInt(name)));
        var changeBuffer = new ChangeBuffer(destinationState.progress(), destination.bufferBytes(), 0, () -> false);
        try (var pipeline = new Pipeline(
                () -> new RuleEncoder(sink.newEncoder()),
                1,
                destination.memory(),
                destination.threads(),
                changeBuffer)) {
            SourceMerger.Lane lane =
                    new SourceMerger(pipeline, destinationState.progress().start(), false).lane(0);
            new BinlogStreamReader(
                            destinationState.sourceContexts().getFirst().input(),
                            config.capture(),
                            lane.passedOn(),
                            lane,
                            new Warnings(),
                            this)
                    .run();
        }
    }

    @Override
    public void onTransaction(long epochSeconds) {
        if (++transactions == TRANSACTIONS) {
            throw new CancellationException();
        }
    }

    @Override
    public void onCaughtUp() {
        throw new CancellationException();
    }
}

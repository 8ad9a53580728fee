package canal.worker.engine;

import canal.worker.binlog.Cursor;
import canal.worker.binlog.Position;
import canal.worker.capture.Capture;
import canal.worker.checkpoint.Checkpoint;
import canal.worker.checkpoint.CheckpointFormat;
import canal.worker.delivery.Delivery;
import canal.worker.delivery.Progress;
import canal.worker.format.Encoder;
import canal.worker.pipeline.Pipeline;
import canal.worker.problem.Threads;
import canal.worker.problem.Warnings;
import canal.worker.schema.SchemaHistory;
import canal.worker.source.Locator;
import canal.worker.source.SchemaWitness;
import canal.worker.source.Start;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Goes through the start of a term with nothing stored and nothing delivered. A cold JVM spends most of a handover
 * loading classes, and a standby has the time to do that beforehand.
 */
public final class Rehearsal implements Capture.Observer {
    private static final Logger LOG = LoggerFactory.getLogger(Rehearsal.class);
    private static final int TRANSACTIONS = 20;

    private final Destination destination;
    private final Supplier<Encoder> encoders;
    private int transactions;

    private Rehearsal(Destination destination, Supplier<Encoder> encoders) {
        this.destination = destination;
        this.encoders = encoders;
    }

    /** Never fails: whatever is wrong, a real term will meet it too, and report it. */
    public static void hold(Destination destination, Supplier<Encoder> encoders, Duration longest)
            throws InterruptedException {
        Thread thread = Thread.ofPlatform()
                .name("rehearsal")
                .daemon()
                .uncaughtExceptionHandler((_, end) -> LOG.debug("The rehearsal has ended", end))
                .start(new Rehearsal(destination, encoders)::run);
        try {
            thread.join(longest);
        } finally {
            Threads.stop(thread);
        }
    }

    private void run() {
        Locator.Found latest = new Locator(destination.source()).find(new Start.Latest(), 0);
        Position start = latest.position();
        var chunks = new ArrayList<byte[]>();
        List<String> names = SchemaHistory.first(
                        new SchemaWitness(destination.source(), start).catalogAt(start.order()), start.order())
                .persist(start.order(), chunk -> {
                    chunks.add(chunk);
                    return Integer.toString(chunks.size() - 1);
                });
        var progress = new Progress("", Cursor.at(start), List.of());
        Checkpoint checkpoint = CheckpointFormat.read(
                CheckpointFormat.write(new Checkpoint(destination.sourceName(), latest.leftOut(), names, progress)));
        SchemaHistory history = SchemaHistory.restore(names, name -> chunks.get(Integer.parseInt(name)));
        var delivery = new Delivery(checkpoint.progress(), destination.bufferBytes(), 0, () -> false);
        try (var pipeline = new Pipeline(encoders, 1, delivery)) {
            var input = new Capture.Input(destination.source(), history, latest.leftOut());
            new Capture(input, destination.capture(), progress.start(), pipeline, new Warnings(), this).run();
        }
    }

    @Override
    public void onConnected() {}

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

package canal.e2e.sink.pulsar;

import canal.e2e.Manifest;
import canal.e2e.sink.ReplayedCopy;
import canal.testbed.broker.PulsarServer;
import java.util.List;
import java.util.Map;

/** A topic on a broker of its own, which gets rows by their key. Its partitions are read one after another. */
final class TopicCopy extends ReplayedCopy {
    private static final int PARTITIONS = 3;

    private final PulsarServer pulsar;
    private final Console console;

    TopicCopy(String host) {
        pulsar = new PulsarServer(host);
        console = new Console(pulsar);
        console.onTopic("PUT", "copy/partitions", Integer.toString(PARTITIONS));
    }

    @Override
    public Manifest addressedBy(Manifest manifest) {
        return console.addressed(manifest, "copy")
                .with("sink/pulsar/maxMessageBytes", PulsarServer.MAX_MESSAGE_BYTES - 100_000)
                .with("sink/pulsar/partitioning", Map.of("count", PARTITIONS, "rules", List.of(Map.of())));
    }

    @Override
    protected void catchUp() {
        for (int partition = 0; partition < PARTITIONS; partition++) {
            console.take("copy-partition-" + partition).forEach(message -> applyFlat(message.getData()));
        }
    }

    @Override
    public void close() {
        console.close();
        pulsar.close();
    }
}

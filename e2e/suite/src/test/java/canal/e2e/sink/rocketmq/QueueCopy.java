package canal.e2e.sink.rocketmq;

import canal.e2e.Manifest;
import canal.e2e.sink.ReplayedCopy;
import canal.testbed.broker.RocketServer;
import org.apache.rocketmq.common.message.MessageExt;

/** A queue on a broker of its own. */
final class QueueCopy extends ReplayedCopy {
    private static final String TOPIC = "copy";

    private final RocketServer rocket;
    private final Console console;
    private long offset;

    QueueCopy(String host) {
        rocket = new RocketServer(host);
        console = new Console(rocket);
    }

    @Override
    public Manifest addressedBy(Manifest manifest) {
        return console.addressed(manifest, TOPIC);
    }

    @Override
    protected void catchUp() {
        console.awaitDispatch();
        for (MessageExt message : console.messagesFrom(offset, TOPIC, RocketServer.BROKER, 0)) {
            applyFlat(message.getBody());
            offset = message.getQueueOffset() + 1;
        }
    }

    @Override
    public void close() {
        console.close();
        rocket.close();
    }
}

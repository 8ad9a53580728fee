package canal.e2e.sink.rabbitmq;

import canal.e2e.Manifest;
import canal.e2e.sink.ReplayedCopy;
import canal.testbed.broker.RabbitServer;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/** A queue on a broker of its own. */
final class QueueCopy extends ReplayedCopy {
    private static final String QUEUE = "copy";

    private final RabbitServer rabbit;
    private final String host;
    private final Channel channel;

    QueueCopy(String host) {
        this.host = host;
        rabbit = new RabbitServer(host);
        var connections = new ConnectionFactory();
        connections.setHost(host);
        connections.setPort(rabbit.port());
        connections.setUsername(RabbitServer.USER);
        connections.setPassword(RabbitServer.PASSWORD);
        try {
            channel = connections.newConnection().createChannel();
            channel.queueDeclare(QUEUE, true, false, false, null);
        } catch (IOException | TimeoutException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public Manifest addressedBy(Manifest manifest) {
        return manifest.with(
                        "sink", Map.of("rabbitmq", Map.of("addresses", host + ":" + rabbit.port(), "topic", QUEUE)))
                .with("sink/rabbitmq/credentialsSecretRef/name", "login")
                .withSecret("login", Map.of("username", RabbitServer.USER, "password", RabbitServer.PASSWORD));
    }

    @Override
    protected void catchUp() {
        try {
            for (GetResponse got = channel.basicGet(QUEUE, true); got != null; got = channel.basicGet(QUEUE, true)) {
                applyFlat(got.getBody());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        channel.getConnection().abort();
        rabbit.close();
    }
}

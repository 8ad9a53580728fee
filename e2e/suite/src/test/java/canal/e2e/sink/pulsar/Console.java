package canal.e2e.sink.pulsar;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

import canal.e2e.Manifest;
import canal.e2e.sink.Flat;
import canal.testbed.broker.PulsarServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.AuthenticationFactory;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Reader;

/** Reads and administers the namespace public/default. */
final class Console implements AutoCloseable {
    private final PulsarServer pulsar;
    private final PulsarClient client;
    private final Map<String, Reader<byte[]>> readers = new HashMap<>();
    private final Map<String, List<Message<byte[]>>> seen = new HashMap<>();

    Console(PulsarServer pulsar) {
        this.pulsar = pulsar;
        try {
            client = PulsarClient.builder()
                    .serviceUrl(pulsar.serviceUrl())
                    .authentication(AuthenticationFactory.token(PulsarServer.token(PulsarServer.ADMIN)))
                    .build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The token ends with a line break, as one from a file does. */
    Manifest addressed(Manifest manifest, String topic) {
        return manifest.with("sink", Map.of("pulsar", Map.of("serviceUrl", pulsar.serviceUrl(), "topic", topic)))
                .with("sink/pulsar/tokenSecretRef", Map.of("name", "login", "key", "token"))
                .withSecret("login", Map.of("token", PulsarServer.token(PulsarServer.ADMIN) + "\n"));
    }

    void create(String topic) {
        onTopic("PUT", topic, "");
    }

    String onTopic(String method, String path, String json) {
        return pulsar.admin(method, "persistent/public/default/" + path, json);
    }

    /** What has arrived since the last call. */
    List<Message<byte[]>> take(String topic) {
        try {
            if (!readers.containsKey(topic)) {
                readers.put(
                        topic,
                        client.newReader()
                                .topic(topic)
                                .startMessageId(MessageId.earliest)
                                .create());
            }
            var messages = new ArrayList<Message<byte[]>>();
            Reader<byte[]> reader = readers.get(topic);
            while (reader.hasMessageAvailable()) {
                messages.add(requireNonNull(reader.readNext(1, MINUTES)));
            }
            return messages;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<Message<byte[]>> messages(String topic) {
        List<Message<byte[]>> all = seen.computeIfAbsent(topic, _ -> new ArrayList<>());
        all.addAll(take(topic));
        return List.copyOf(all);
    }

    List<Integer> ids(String topic) {
        return messages(topic).stream()
                .flatMap(message -> Flat.ids(message.getData()).stream())
                .toList();
    }

    /** The next reading of each topic starts from its beginning. */
    void forget() {
        readers.values().forEach(reader -> reader.closeAsync().join());
        readers.clear();
        seen.clear();
    }

    @Override
    public void close() {
        try {
            client.shutdown();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

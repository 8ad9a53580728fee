package canal.e2e.sink.rocketmq;

import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.sink.Flat;
import canal.testbed.broker.RocketServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.client.consumer.DefaultMQPullConsumer;
import org.apache.rocketmq.client.consumer.PullResult;
import org.apache.rocketmq.client.consumer.PullStatus;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.common.TopicConfig;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.common.topic.TopicValidator;
import org.apache.rocketmq.remoting.protocol.route.QueueData;

/** Reads and administers a RocketMQ cluster. */
@SuppressWarnings("deprecation") // No other consumer reads a queue from a given offset without joining a group.
final class Console implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(1);

    private final RocketServer rocket;
    private final DefaultMQPullConsumer consumer = new DefaultMQPullConsumer(
            "test", new AclClientRPCHook(new SessionCredentials(RocketServer.USER, RocketServer.PASSWORD)));

    Console(RocketServer rocket) {
        this.rocket = rocket;
        consumer.setNamesrvAddr(rocket.nameServerAddress());
        try {
            consumer.start();
        } catch (MQClientException e) {
            throw new IllegalStateException(e);
        }
    }

    Manifest addressed(Manifest manifest, String topic) {
        var sink = Map.of("nameServers", rocket.nameServerAddress(), "topic", topic, "createTopics", true);
        return manifest.with("sink", Map.of("rocketmq", sink))
                .with("sink/rocketmq/credentialsSecretRef/name", "login")
                .withSecret("login", Map.of("username", RocketServer.USER, "password", RocketServer.PASSWORD));
    }

    MQClientAPIImpl admin() {
        return consumer.getDefaultMQPullConsumerImpl()
                .getRebalanceImpl()
                .getmQClientFactory()
                .getMQClientAPIImpl();
    }

    /** On the first broker. Returns once the name server has heard of it. */
    void define(String topic, int queues, int permissions) throws Exception {
        admin().createTopic(
                        rocket.brokerAddress(),
                        TopicValidator.AUTO_CREATE_TOPIC_KEY_TOPIC,
                        new TopicConfig(topic, queues, queues, permissions),
                        PATIENCE.toMillis());
        await().atMost(PATIENCE)
                .ignoreExceptions()
                .until(
                        () -> route(topic).getFirst(),
                        share -> share.getWriteQueueNums() == queues && share.getPerm() == permissions);
    }

    List<QueueData> route(String topic) throws Exception {
        return admin().getTopicRouteInfoFromNameServer(topic, PATIENCE.toMillis())
                .getQueueDatas();
    }

    List<String> brokersOf(String topic) throws Exception {
        return route(topic).stream().map(QueueData::getBrokerName).toList();
    }

    List<Integer> ids(String topic, String broker, int queue) {
        return messages(topic, broker, queue).stream()
                .flatMap(message -> Flat.ids(message.getBody()).stream())
                .toList();
    }

    /** A message is confirmed once it is in the first broker's log, and reaches its queue a moment later. */
    void awaitDispatch() {
        await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .until(() -> admin().getBrokerRuntimeInfo(rocket.brokerAddress(), PATIENCE.toMillis())
                        .getTable()
                        .get("dispatchBehindBytes")
                        .equals("0"));
    }

    /** A broker that has just started has no route for a moment. */
    List<MessageExt> messages(String topic, String broker, int queue) {
        return messagesFrom(0, topic, broker, queue);
    }

    List<MessageExt> messagesFrom(long offset, String topic, String broker, int queue) {
        var place = new MessageQueue(topic, broker, queue);
        return await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .ignoreExceptions()
                .until(() -> pullAll(place, offset), _ -> true);
    }

    @Override
    public void close() {
        consumer.shutdown();
    }

    private List<MessageExt> pullAll(MessageQueue queue, long offset) throws Exception {
        var messages = new ArrayList<MessageExt>();
        PullResult pulled = consumer.pull(queue, "*", offset, 100);
        while (pulled.getPullStatus() == PullStatus.FOUND) {
            messages.addAll(pulled.getMsgFoundList());
            pulled = consumer.pull(queue, "*", pulled.getNextBeginOffset(), 100);
        }
        return messages;
    }
}

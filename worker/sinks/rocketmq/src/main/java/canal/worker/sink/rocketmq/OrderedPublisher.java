package canal.worker.sink.rocketmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import canal.api.RocketMqSpec;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.broker.Publisher;
import canal.worker.sink.broker.TopicLayouts;
import canal.worker.sink.rocketmq.QueueSelector.Queue;
import canal.worker.sink.route.BrokerMessage;
import com.google.common.base.Utf8;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.rocketmq.common.message.MessageBatch;
import org.apache.rocketmq.common.message.MessageClientIDSetter;
import org.apache.rocketmq.common.message.MessageDecoder;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.topic.TopicValidator;
import org.apache.rocketmq.remoting.protocol.NamespaceUtil;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.header.SendMessageRequestHeader;
import org.apache.rocketmq.remoting.protocol.header.SendMessageRequestHeaderV2;

/** Sends each queue's messages in requests that follow one another, and different queues side by side. */
final class OrderedPublisher implements Publisher {
    /** The broker's limit on a message holds for a request too, and counts this much more for each message in it. */
    private static final int MESSAGE_OVERHEAD_BYTES = 1024;

    private static final int MAX_KEY_CHARACTERS = 255;

    private final RocketMqSpec spec;
    private final RocketMqClient client;
    private final QueueSelector queues;
    private final TopicLayouts layouts;
    private final Map<Queue, CompletableFuture<?>> lastRequests = new HashMap<>();
    private volatile boolean closed;

    OrderedPublisher(RocketMqSpec spec, RocketMqClient client, QueueSelector queues, TopicLayouts layouts) {
        this.layouts = layouts;
        this.spec = spec;
        this.client = client;
        this.queues = queues;
    }

    @Override
    public CompletableFuture<?> publish(List<BrokerMessage> messages, SinkBookmark end) throws InterruptedException {
        var byQueue = new HashMap<Queue, List<BrokerMessage>>();
        for (BrokerMessage message : messages) {
            byQueue.computeIfAbsent(queues.of(message.topic(), partitionOf(message), layouts), _ -> new ArrayList<>())
                    .add(message);
        }
        layouts.store();
        var addresses = new HashMap<Queue, String>();
        for (Queue queue : byQueue.keySet()) {
            addresses.put(queue, queues.addressOf(queue));
        }
        return CompletableFuture.allOf(byQueue.entrySet().stream()
                .map(share -> send(share.getKey(), requireNonNull(addresses.get(share.getKey())), share.getValue()))
                .toArray(CompletableFuture[]::new));
    }

    @Override
    public void close() {
        closed = true;
        client.close();
    }

    /** For an outbox, RocketMQ's own SelectMessageQueueByHash gives a key the same queue. */
    private static int partitionOf(BrokerMessage message) {
        return BrokerMessage.isFromOutbox(message.partition()) ? keyOf(message).hashCode() : message.partition();
    }

    private static String keyOf(BrokerMessage message) {
        return message.key() == null ? "" : new String(message.key(), UTF_8);
    }

    private CompletableFuture<?> send(Queue queue, String address, List<BrokerMessage> messages) {
        CompletableFuture<?> last = lastRequests.getOrDefault(queue, CompletableFuture.completedFuture(true));
        for (int from = 0, to; from < messages.size(); from = to) {
            to = endOfRequest(messages, from);
            RemotingCommand request = request(queue, messages.subList(from, to));
            last = last.thenCompose(
                    _ -> closed ? new CompletableFuture<>() : client.send(address, request, queue.topic()));
        }
        lastRequests.put(queue, last);
        return last;
    }

    private int endOfRequest(List<BrokerMessage> messages, int from) {
        long size = 0;
        for (int next = from; next < messages.size(); next++) {
            size += messages.get(next).body().length + MESSAGE_OVERHEAD_BYTES;
            for (Map.Entry<String, String> header : messages.get(next).headers().entrySet()) {
                size += Utf8.encodedLength(header.getKey()) + Utf8.encodedLength(header.getValue());
            }
            if (size > spec.maxMessageBytes() && next > from) {
                return next;
            }
        }
        return messages.size();
    }

    private RemotingCommand request(Queue queue, List<BrokerMessage> messages) {
        var batch = MessageBatch.generateFromList(
                messages.stream().map(message -> message(queue, message)).toList());
        var header = new SendMessageRequestHeader();
        header.setProducerGroup(
                NamespaceUtil.wrapNamespace(requireNonNullElse(spec.namespace(), ""), spec.producerGroup()));
        header.setTopic(queue.topic());
        header.setDefaultTopic(TopicValidator.AUTO_CREATE_TOPIC_KEY_TOPIC);
        header.setDefaultTopicQueueNums(1);
        header.setBrokerName(queue.broker());
        header.setQueueId(queue.number());
        header.setSysFlag(0);
        header.setFlag(0);
        header.setBornTimestamp(System.currentTimeMillis());
        header.setProperties(MessageDecoder.messageProperties2String(batch.getProperties()));
        header.setBatch(true);
        var request = RemotingCommand.createRequestCommand(
                RequestCode.SEND_BATCH_MESSAGE, SendMessageRequestHeaderV2.createSendMessageRequestHeaderV2(header));
        request.setBody(batch.encode());
        return request;
    }

    private MessageExt message(Queue queue, BrokerMessage content) {
        var message = new MessageExt();
        message.setTopic(queue.topic());
        message.setBody(content.body());
        content.headers().forEach(message::putUserProperty);
        String key = keyOf(content);
        // A control character would end the property, and let the rest of the key pass for others.
        if (!key.isEmpty() && key.length() <= MAX_KEY_CHARACTERS && key.chars().noneMatch(Character::isISOControl)) {
            message.setKeys(key);
        }
        message.setWaitStoreMsgOK(true);
        if (spec.tag() != null) {
            message.setTags(spec.tag());
        }
        MessageClientIDSetter.setUniqID(message);
        return message;
    }
}

package canal.worker.sink.rocketmq;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import canal.api.RocketMqSpec;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.route.Routes;
import com.google.common.collect.Sets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.rocketmq.common.MixAll;
import org.apache.rocketmq.common.TopicFilterType;
import org.apache.rocketmq.common.constant.PermName;
import org.apache.rocketmq.common.topic.TopicValidator;
import org.apache.rocketmq.remoting.protocol.NamespaceUtil;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.apache.rocketmq.remoting.protocol.body.ClusterInfo;
import org.apache.rocketmq.remoting.protocol.header.CreateTopicRequestHeader;
import org.apache.rocketmq.remoting.protocol.header.namesrv.GetRouteInfoRequestHeader;
import org.apache.rocketmq.remoting.protocol.route.BrokerData;
import org.apache.rocketmq.remoting.protocol.route.QueueData;
import org.apache.rocketmq.remoting.protocol.route.TopicRouteData;

/** Finds the queue of a partition as Canal does: modulo the topic's writable queues, by broker name and then by number. */
final class Queues {
    private static final int ROUTE_CHECKS = 50;
    private static final Duration ROUTE_PAUSE = Duration.ofMillis(100);

    /** @param topic with its namespace */
    record Queue(String topic, String broker, String address, int number) {}

    private final RocketMqSpec spec;
    private final Routes routes;
    private final Remoting remoting;
    private final Map<String, Set<String>> brokersByTopic;
    private final Map<String, List<Queue>> byTopic = new HashMap<>();

    /** @param brokersByTopic those that earlier connections have used */
    Queues(RocketMqSpec spec, Routes routes, Remoting remoting, Map<String, Set<String>> brokersByTopic) {
        this.spec = spec;
        this.routes = routes;
        this.remoting = remoting;
        this.brokersByTopic = brokersByTopic;
    }

    Queue of(String topic, int partition) throws InterruptedException {
        List<Queue> queues = byTopic.get(topic);
        if (queues == null) {
            queues = find(inNamespace(topic), routes.partitionsOf(topic));
            byTopic.put(topic, queues);
        }
        return queues.get(partition % queues.size());
    }

    /** What the user must mend, if the topic is missing and may not be created. */
    Optional<Problem> lack(String topic) throws InterruptedException {
        return route(inNamespace(topic)).isEmpty() && !spec.createTopics()
                ? Optional.of(missing(inNamespace(topic), routes.partitionsOf(topic)))
                : Optional.empty();
    }

    private String inNamespace(String topic) {
        return NamespaceUtil.wrapNamespace(requireNonNullElse(spec.namespace(), ""), topic);
    }

    private Problem missing(String topic, int partitions) {
        return remoting.problem(
                Reason.TOPIC_MISSING,
                "has no broker that takes messages for topic %s. Create it with a queue count of %d, or set createTopics."
                        .formatted(topic, partitions));
    }

    private List<Queue> find(String topic, int partitions) throws InterruptedException {
        List<Queue> queues = route(topic);
        Set<String> gone = Sets.difference(brokersByTopic.getOrDefault(topic, Set.of()), brokersOf(queues));
        if (!gone.isEmpty()) {
            // Going on with fewer queues would move keys, and their changes could overtake each other.
            throw remoting.problem(
                    Reason.SINK_UNREACHABLE,
                    "no longer lists %s for topic %s. Bring that back, or restart the workers if it is gone for good."
                            .formatted(gone, topic));
        }
        if (queues.isEmpty() && spec.createTopics()) {
            queues = create(topic, partitions);
        }
        if (queues.isEmpty()) {
            throw missing(topic, partitions);
        }
        brokersByTopic.put(topic, brokersOf(queues));
        return queues;
    }

    private List<Queue> route(String topic) throws InterruptedException {
        var header = new GetRouteInfoRequestHeader();
        header.setTopic(topic);
        RemotingCommand response =
                remoting.call(null, RemotingCommand.createRequestCommand(RequestCode.GET_ROUTEINFO_BY_TOPIC, header));
        if (response.getCode() == ResponseCode.TOPIC_NOT_EXIST) {
            return List.of();
        }
        var route = TopicRouteData.decode(
                remoting.successful(response, "to find topic " + topic).getBody(), TopicRouteData.class);
        Map<String, String> masters = masters(route.getBrokerDatas());
        var queues = new ArrayList<Queue>();
        for (QueueData share : route.getQueueDatas().stream().sorted().toList()) {
            String address = masters.get(share.getBrokerName());
            if (address != null && PermName.isWriteable(share.getPerm())) {
                for (int number = 0; number < share.getWriteQueueNums(); number++) {
                    queues.add(new Queue(topic, share.getBrokerName(), address, number));
                }
            }
        }
        return queues;
    }

    /** Spreads the queues over all masters, and waits until the name server has heard from each. */
    private List<Queue> create(String topic, int partitions) throws InterruptedException {
        RemotingCommand cluster =
                remoting.call(null, RemotingCommand.createRequestCommand(RequestCode.GET_BROKER_CLUSTER_INFO, null));
        Map<String, String> masters = masters(ClusterInfo.decode(
                        remoting.successful(cluster, "to list its brokers").getBody(), ClusterInfo.class)
                .getBrokerAddrTable()
                .values());
        for (String address : masters.values()) {
            RemotingCommand response =
                    remoting.call(address, creation(topic, Math.ceilDiv(partitions, masters.size())));
            remoting.successful(response, "to create topic " + topic);
        }
        for (int check = 0; check < ROUTE_CHECKS && !masters.isEmpty(); check++) {
            List<Queue> queues = route(topic);
            if (brokersOf(queues).containsAll(masters.keySet())) {
                return queues;
            }
            Thread.sleep(ROUTE_PAUSE);
        }
        throw remoting.problem(
                Reason.SINK_UNREACHABLE,
                "does not list its brokers for the new topic %s. Check that they run.".formatted(topic));
    }

    private static RemotingCommand creation(String topic, int queues) {
        var header = new CreateTopicRequestHeader();
        header.setTopic(topic);
        header.setDefaultTopic(TopicValidator.AUTO_CREATE_TOPIC_KEY_TOPIC);
        header.setReadQueueNums(queues);
        header.setWriteQueueNums(queues);
        header.setPerm(PermName.PERM_READ | PermName.PERM_WRITE);
        header.setTopicFilterType(TopicFilterType.SINGLE_TAG.name());
        return RemotingCommand.createRequestCommand(RequestCode.UPDATE_AND_CREATE_TOPIC, header);
    }

    private static Map<String, String> masters(Collection<BrokerData> brokers) {
        var addresses = new HashMap<String, String>();
        for (BrokerData broker : brokers) {
            String master = broker.getBrokerAddrs().get(MixAll.MASTER_ID);
            if (master != null) {
                addresses.put(broker.getBrokerName(), master);
            }
        }
        return addresses;
    }

    private static Set<String> brokersOf(List<Queue> queues) {
        return queues.stream().map(Queue::broker).collect(toSet());
    }
}

package canal.worker.sink.kafka.producer;

import canal.worker.problem.Threads;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.ClientResponse;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.DisconnectException;
import org.apache.kafka.common.errors.InvalidMetadataException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AbstractResponse;
import org.jspecify.annotations.Nullable;

/** The thread that sends batches to their partitions' leaders until they are confirmed, and stops at the first that cannot be. */
final class BatchSender {
    /** How soon it looks again at work that waits for a leader, a connection or the end of a back-off. */
    private static final long BUSY_MILLIS = 10;

    private static final long IDLE_MILLIS = 60_000;

    /** @param broker null for any */
    private record Call(
            @Nullable Node broker, AbstractRequest.Builder<?> request, CompletableFuture<AbstractResponse> response) {}

    private final ClusterConnection cluster;
    private final ProducerSettings settings;
    private final Queue<Runnable> inbox = new ConcurrentLinkedQueue<>();
    private final Set<CompletableFuture<?>> promised = ConcurrentHashMap.newKeySet();
    private final Map<String, Integer> loweredLimits = new ConcurrentHashMap<>();
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    private volatile @Nullable Throwable failure;
    private volatile boolean closing;

    // Only for its own thread.
    private final Map<TopicPartition, PartitionQueue> queues = new HashMap<>();
    private final Map<TopicPartition, PartitionQueue> busy = new LinkedHashMap<>();
    private final List<Call> unsentCalls = new ArrayList<>();

    /** The network client only logs what a response's handler throws, so responses are read after it has returned. */
    private final Queue<Runnable> responses = new ArrayDeque<>();

    BatchSender(ClusterConnection cluster, ProducerSettings settings, ThreadFactory threads) {
        this.cluster = cluster;
        this.settings = settings;
        var _ = Threads.start(threads, "kafka-sender", this::run);
    }

    /** Completes once all are confirmed, and fails if the sender stops before. */
    CompletableFuture<?> send(List<PartitionBatch> batches) {
        var confirmed = new CompletableFuture<Boolean>();
        var _ = CompletableFuture.allOf(
                        batches.stream().map(PartitionBatch::confirmed).toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> confirmed.complete(true));
        submit(confirmed, () -> batches.forEach(this::enqueue));
        return confirmed;
    }

    /** Makes one attempt at a request, to that broker or to any. */
    CompletableFuture<AbstractResponse> call(@Nullable Node broker, AbstractRequest.Builder<?> request) {
        var call = new Call(broker, request, new CompletableFuture<>());
        submit(call.response(), () -> unsentCalls.add(call));
        return call.response();
    }

    /** {@code batch.size}, or less if the topic has refused a batch for its size. */
    int maxBatchBytes(String topic) {
        Integer lowered = loweredLimits.get(topic);
        return lowered == null ? settings.maxBatchBytes() : lowered;
    }

    boolean hasFailed() {
        return failure != null;
    }

    /** Drops what is unconfirmed. The result completes when the thread has let go of every batch. */
    CompletableFuture<?> stop() {
        closing = true;
        cluster.wakeUp();
        return stopped;
    }

    @SuppressWarnings("UndefinedEquals") // A future is equal only to itself.
    private void submit(CompletableFuture<?> result, Runnable task) {
        promised.add(result);
        var _ = result.whenComplete((_, _) -> promised.remove(result));
        // The thread sets this before it fails what was promised, so one of us fails the result.
        Throwable earlier = failure;
        if (earlier != null) {
            result.completeExceptionally(earlier);
        } else {
            inbox.add(task);
            cluster.wakeUp();
        }
    }

    private void run() {
        Throwable cause = new KafkaException("The producer was closed");
        try (cluster) {
            while (!closing) {
                runAll(inbox);
                boolean working = !busy.isEmpty() || !unsentCalls.isEmpty();
                if (working) {
                    cluster.requireAccess();
                    unsentCalls.removeIf(this::trySend);
                    sendBatches();
                }
                cluster.poll(working ? BUSY_MILLIS : IDLE_MILLIS);
                runAll(responses);
            }
        } catch (RuntimeException | Error e) {
            cause = e;
        }
        failure = cause;
        for (CompletableFuture<?> result : promised) {
            result.completeExceptionally(cause);
        }
        stopped.complete(true);
    }

    private static void runAll(Queue<Runnable> tasks) {
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            task.run();
        }
    }

    private void enqueue(PartitionBatch batch) {
        PartitionQueue queue = queueOf(batch.partition());
        queue.add(batch, now());
        busy.put(batch.partition(), queue);
    }

    private PartitionQueue queueOf(TopicPartition partition) {
        return queues.computeIfAbsent(partition, _ -> new PartitionQueue(settings));
    }

    /** A connection takes one request at a time to write, and the poll returns when it has written that. */
    private void sendBatches() {
        long now = now();
        Map<Node, ProduceCall> calls = new HashMap<>();
        busy.forEach((partition, queue) -> {
            queue.requireInTime(now);
            Node leader = cluster.leaderOf(partition);
            if (leader == null) {
                return;
            }
            PartitionBatch batch = queue.next(leader.id(), now);
            if (batch != null
                    && cluster.isReady(leader)
                    && calls.computeIfAbsent(leader, _ -> new ProduceCall(settings))
                            .add(batch, cluster.idOf(partition.topic()))) {
                queue.onSent(leader.id());
            }
        });
        calls.forEach((leader, call) -> cluster.send(
                leader,
                call.request(),
                settings.requestTimeoutMillis(),
                response -> responses.add(() -> call.read(response, this::onAnswer))));
    }

    private void onAnswer(PartitionBatch batch, Errors error, @Nullable String detail) {
        if (error.exception() instanceof InvalidMetadataException) {
            cluster.refreshMetadata();
        } else if (error == Errors.MESSAGE_TOO_LARGE) {
            loweredLimits.merge(batch.partition().topic(), batch.plainBytes() / 2, Math::min);
        }
        PartitionQueue queue = queueOf(batch.partition());
        queue.onAnswer(batch, error, detail, now());
        if (queue.isEmpty()) {
            busy.remove(batch.partition());
        }
    }

    /** Returns whether the call has been sent or has failed. */
    private boolean trySend(Call call) {
        Node broker = call.broker() != null ? call.broker() : cluster.anyBroker();
        if (broker == null) {
            return false;
        }
        if (cluster.isReady(broker)) {
            cluster.send(broker, call.request(), settings.requestTimeoutMillis(), response -> complete(call, response));
            return true;
        }
        KafkaException refusal = cluster.failureOf(broker);
        return refusal != null && call.response().completeExceptionally(refusal);
    }

    private static void complete(Call call, ClientResponse response) {
        if (response.hasResponse()) {
            call.response().complete(response.responseBody());
        } else if (response.versionMismatch() != null) {
            call.response().completeExceptionally(response.versionMismatch());
        } else {
            call.response()
                    .completeExceptionally(
                            new DisconnectException("broker " + response.destination() + " gave no answer"));
        }
    }

    private static long now() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }
}

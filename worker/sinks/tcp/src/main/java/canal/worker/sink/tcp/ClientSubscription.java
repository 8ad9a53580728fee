package canal.worker.sink.tcp;

import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.Subscription;
import canal.worker.buffer.Subscription.Receipt;
import canal.worker.filter.TableFilter;
import canal.worker.problem.Problem;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** Applies one connection's requests to the change buffer. While another connection holds the client id's lock, they do nothing. */
final class ClientSubscription {
    /** Far below what protobuf libraries refuse to parse, and far above what gains any speed. */
    private static final long MAX_BATCH_BYTES = 32L << 20;

    private static final int MAX_AWAITED_IDS = 8;

    private final ChangeBuffer changeBuffer;
    private final TcpSettings settings;
    private final ClientIdLocks clientIdLocks;
    private final ClientIdLocks.Holder self;
    /** By client id, the filters that apply once this connection gets the lock. */
    private final Map<String, String> awaited = new HashMap<>();
    /** The client ids whose outstanding batches are all ours. */
    private final Set<String> consuming = new HashSet<>();

    ClientSubscription(
            ChangeBuffer changeBuffer, TcpSettings settings, ClientIdLocks clientIdLocks, ClientIdLocks.Holder self) {
        this.changeBuffer = changeBuffer;
        this.settings = settings;
        this.clientIdLocks = clientIdLocks;
        this.self = self;
    }

    /** Completes once the subscription is stored, and the client may get its reply. */
    CompletableFuture<Void> subscribe(ClientRequest.Subscribe request) throws RequestRefusal {
        String id = idOf(request.client());
        if (clientIdLocks.claim(id, self)) {
            return subscribe(id, request.filter());
        }
        if (awaited.size() >= MAX_AWAITED_IDS && !awaited.containsKey(id)) {
            throw new RequestRefusal(
                    "A connection may wait its turn for %d client ids at most.".formatted(MAX_AWAITED_IDS));
        }
        try {
            // Parsed only so that a bad filter is refused now, and not when the connection gets the lock.
            TableFilter.ofClient(request.filter());
        } catch (Problem problem) {
            throw new RequestRefusal(problem.getMessage());
        }
        awaited.put(id, request.filter());
        return CompletableFuture.completedFuture(null);
    }

    void unsubscribe(ClientRequest.Unsubscribe request) throws RequestRefusal {
        String id = idOf(request.client());
        awaited.remove(id);
        if (!clientIdLocks.isHeldByAnother(id, self)) {
            changeBuffer.unsubscribe(id);
            consuming.remove(id);
            clientIdLocks.release(id, self);
        }
    }

    /** The next batch, if this connection holds the lock and there is one. */
    Optional<ClientReply> take(ClientRequest.Get request, boolean onlyIfFull) throws RequestRefusal {
        String id = idOf(request.client());
        if (!awaited.containsKey(id)) {
            requireSubscription(id);
        }
        if (!clientIdLocks.claim(id, self)) {
            return Optional.empty();
        }
        String filter = awaited.get(id);
        if (filter != null) {
            // The id's cursor is stored already, so there is nothing to wait for.
            var _ = subscribe(id, filter);
        }
        Subscription subscription = requireSubscription(id);
        if (consuming.add(id)) {
            // This client has never seen what an earlier connection left outstanding.
            subscription.rollback();
        }
        long bytes = Math.min(request.sizeKib() * 1024L, MAX_BATCH_BYTES);
        return onlyIfFull && !subscription.hasFullBatch(bytes)
                ? Optional.empty()
                : subscription
                        .take(new Subscription.Shape(bytes, settings.isolateDdl()))
                        .map(batch -> ClientReply.of(batch, () -> subscription.recycle(batch)));
    }

    Receipt ack(ClientRequest.Ack request) {
        return settle(request.client(), (id, subscription) -> {
            Receipt receipt = subscription.ack(request.batchId());
            if (receipt == Receipt.ACCEPTED) {
                clientIdLocks.onAck(id);
            }
            return receipt;
        });
    }

    Receipt rollback(ClientRequest.Rollback request) {
        return settle(request.client(), (_, subscription) -> {
            if (request.batchId() != 0) {
                return subscription.rollback(request.batchId());
            }
            subscription.rollback();
            return Receipt.ACCEPTED;
        });
    }

    boolean owesAcks() {
        return consuming.stream()
                .flatMap(id -> changeBuffer.subscription(id).stream())
                .anyMatch(subscription -> subscription.outstandingBatches() > 0);
    }

    void leave() {
        clientIdLocks.releaseAll(self);
    }

    /** Clients roll back before they subscribe and wait for no answer, so what does not apply is only stale. */
    private Receipt settle(ClientRequest.Client client, BiFunction<String, Subscription, Receipt> action) {
        try {
            String id = idOf(client);
            return clientIdLocks.isHeldByAnother(id, self) ? Receipt.STALE : action.apply(id, requireSubscription(id));
        } catch (RequestRefusal _) {
            return Receipt.STALE;
        }
    }

    private CompletableFuture<Void> subscribe(String id, String filter) throws RequestRefusal {
        try {
            CompletableFuture<Void> stored = changeBuffer.subscribe(id, filter);
            awaited.remove(id);
            return stored;
        } catch (Problem problem) {
            if (!consuming.contains(id)) {
                clientIdLocks.release(id, self);
            }
            throw new RequestRefusal(problem.getMessage());
        }
    }

    private Subscription requireSubscription(String id) throws RequestRefusal {
        return changeBuffer
                .subscription(id)
                .orElseThrow(() -> new RequestRefusal("Client %s is not subscribed. Subscribe first.".formatted(id)));
    }

    private String idOf(ClientRequest.Client client) throws RequestRefusal {
        if (client.destination().isEmpty() || client.id().isEmpty()) {
            throw new RequestRefusal(RequestRefusal.NO_CLIENT, "A request needs a destination and a client id.");
        }
        if (!client.destination().equals(settings.destination())) {
            throw new RequestRefusal("The only destination at this address is %s.".formatted(settings.destination()));
        }
        try {
            return Short.toString(Short.parseShort(client.id()));
        } catch (NumberFormatException _) {
            throw new RequestRefusal("A client id is a number from -32768 to 32767.");
        }
    }
}

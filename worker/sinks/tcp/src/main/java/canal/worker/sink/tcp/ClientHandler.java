package canal.worker.sink.tcp;

import canal.worker.buffer.Subscription.Receipt;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Answers a logged-in client's requests in order, one reply at a time.
 *
 * <p>Acks and rollbacks do not queue behind a get that waits: it may be waiting for the room that they free.
 */
final class ClientHandler extends SimpleChannelInboundHandler<ClientRequest> implements ClientIdLocks.Holder {
    static final int MAX_UNANSWERED = 64;

    /**
     * A get that asks for whatever is there still waits this long for something to be there. A client that polls in a
     * loop then hears of a change at once, without burning a core on each side.
     */
    private static final long BRIEF_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** The state of the oldest request that needs a reply. */
    private enum Stage {
        NEW,
        WAITING,
        DUE,
        /** Its reply is on the way, and the next request waits until the socket has taken all of it. */
        REPLYING,
        ENDED
    }

    private final TcpSession session;
    private final Channel socket;
    private final Duration idleLimit;
    private final ClientSubscription consumer;
    private final ArrayDeque<ClientRequest.Question> questions = new ArrayDeque<>();
    private Stage stage = Stage.NEW;
    private @Nullable Future<?> timeout;
    private long lastActive = System.nanoTime();
    private long askedAt;

    ClientHandler(TcpSession session, Channel socket, Duration idleLimit) {
        this.session = session;
        this.socket = socket;
        this.idleLimit = idleLimit;
        this.consumer = session.join(this);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ClientRequest request) {
        lastActive = System.nanoTime();
        switch (request) {
            case ClientRequest.Ack ack ->
                settled(ack.batchId() == ClientReply.NO_BATCH ? null : "CLIENTACK", consumer.ack(ack));
            case ClientRequest.Rollback rollback -> settled("CLIENTROLLBACK", consumer.rollback(rollback));
            case ClientRequest.Question _
            when questions.size() == MAX_UNANSWERED ->
                Sockets.hangUp(socket, "it is more than %d replies behind".formatted(MAX_UNANSWERED));
            case ClientRequest.Question question -> questions.add(question);
        }
        advance();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        Sockets.fail(socket, cause);
    }

    /** Follows both a close and a hang-up. */
    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        enter(Stage.ENDED);
        consumer.leave();
        session.leave(this);
    }

    @Override
    public Duration silence() {
        return stage == Stage.WAITING ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - lastActive);
    }

    @Override
    public void dismiss() {
        Sockets.hangUp(
                socket,
                "it was silent for %d s while another waited its turn"
                        .formatted(silence().toSeconds()));
    }

    void endIfIdle() {
        if (silence().compareTo(idleLimit) > 0) {
            Sockets.hangUp(socket, "it was idle for longer than the timeout that it logged in with");
        }
    }

    boolean owesAcks() {
        return consumer.owesAcks();
    }

    /** Ends the wait of a get, so that its client goes on to ack what it has. */
    void hurry() {
        if (questions.peek() instanceof ClientRequest.Get) {
            becomeDue();
        }
    }

    /** Answers the oldest request, if it can be answered by now. */
    void advance() {
        if (stage == Stage.REPLYING || stage == Stage.ENDED || questions.isEmpty()) {
            return;
        }
        if (!session.isLeading()) {
            Sockets.hangUp(socket);
            return;
        }
        if (stage == Stage.NEW) {
            askedAt = System.nanoTime();
        }
        try {
            answer(questions.getFirst()).ifPresent(this::send);
        } catch (RequestRefusal refusal) {
            session.traffic().onError(refusal.code());
            send(refusal.reply());
        }
    }

    private Optional<ClientReply> answer(ClientRequest.Question question) throws RequestRefusal {
        return switch (question) {
            case ClientRequest.Get get -> get(get);
            case ClientRequest.Subscribe subscribe -> subscribe(subscribe);
            case ClientRequest.Unsubscribe unsubscribe -> {
                consumer.unsubscribe(unsubscribe);
                yield Optional.of(ClientReply.success());
            }
            case ClientRequest.LogIn _ -> throw new RequestRefusal("This connection is logged in already.");
            case ClientRequest.Unknown(int type) ->
                throw new RequestRefusal("Packet type %d is not supported.".formatted(type));
        };
    }

    private Optional<ClientReply> subscribe(ClientRequest.Subscribe request) throws RequestRefusal {
        if (stage == Stage.NEW) {
            var _ = consumer.subscribe(request).thenRunAsync(this::becomeDue, socket.eventLoop());
            enter(Stage.WAITING);
        }
        return stage == Stage.DUE ? Optional.of(ClientReply.success()) : Optional.empty();
    }

    private Optional<ClientReply> get(ClientRequest.Get request) throws RequestRefusal {
        boolean patient = request.waitsForFullBatch() && !session.isHandingOver();
        Optional<ClientReply> batch = take(request, patient && stage != Stage.DUE);
        if (batch.isPresent() || stage == Stage.DUE) {
            return Optional.of(batch.orElseGet(ClientReply::noBatch));
        }
        if (stage == Stage.NEW) {
            enter(Stage.WAITING);
            long nanos = patient ? request.timeoutNanos() : BRIEF_WAIT_NANOS;
            timeout = socket.eventLoop().schedule(this::becomeDue, nanos, TimeUnit.NANOSECONDS);
        }
        // Entries that came between the first look and this would wake nobody, so look once more.
        return session.wakeOnEntries() ? take(request, patient) : Optional.empty();
    }

    private Optional<ClientReply> take(ClientRequest.Get request, boolean onlyIfFull) throws RequestRefusal {
        return session.isHandingOver() ? Optional.empty() : consumer.take(request, onlyIfFull);
    }

    private void settled(@Nullable String packetType, Receipt receipt) {
        if (packetType != null) {
            session.traffic().onRequest(packetType, 0, System.nanoTime() - lastActive);
        }
        if (receipt == Receipt.OUT_OF_ORDER) {
            // An error packet would be taken for the reply to the next request.
            Sockets.hangUp(socket, "it acknowledged or rolled back a batch out of order");
        }
        session.endIfSettled();
    }

    private void becomeDue() {
        if (stage == Stage.WAITING) {
            enter(Stage.DUE);
            advance();
        }
    }

    private void send(ClientReply reply) {
        count(questions.removeFirst(), reply);
        enter(Stage.REPLYING);
        socket.writeAndFlush(reply).addListener(written -> {
            if (!written.isSuccess()) {
                Sockets.fail(socket, written.cause());
            } else if (stage == Stage.REPLYING) {
                enter(Stage.NEW);
                advance();
            }
        });
    }

    private void count(ClientRequest.Question question, ClientReply reply) {
        if (reply.isNoBatch()) {
            session.traffic().onEmptyBatch(reply.length());
            return;
        }
        String packetType = switch (question) {
            case ClientRequest.Get _ -> "GET";
            case ClientRequest.Subscribe _ -> "SUBSCRIPTION";
            case ClientRequest.Unsubscribe _ -> "UNSUBSCRIPTION";
            case ClientRequest.LogIn _, ClientRequest.Unknown _ -> "UNKNOWN";
        };
        session.traffic().onRequest(packetType, reply.length(), System.nanoTime() - askedAt);
    }

    private void enter(Stage next) {
        stage = next;
        lastActive = System.nanoTime();
        if (timeout != null) {
            timeout.cancel(false);
            timeout = null;
        }
    }
}

package canal.worker.sink.tcp;

import canal.worker.delivery.Batch;
import canal.worker.delivery.Subscription.Receipt;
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
 * Answers a logged-in client's questions in order, one reply at a time.
 *
 * <p>Acks and rollbacks do not queue behind a question that waits: it may be waiting for the room that they free.
 */
final class Conversation extends SimpleChannelInboundHandler<Request> implements Turns.Holder {
    static final int MAX_UNANSWERED = 64;

    /**
     * A get that asks for whatever is there still waits this long for something to be there. A client that polls in a
     * loop then hears of a change at once, without burning a core on each side.
     */
    private static final long BRIEF_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** Where the oldest question stands. */
    private enum Stage {
        NEW,
        WAITING,
        DUE,
        /** Its reply is on the way, and the next question waits until the socket has taken all of it. */
        REPLYING,
        ENDED
    }

    private final TcpSession session;
    private final Channel socket;
    private final Duration idleLimit;
    private final Consumer consumer;
    private final ArrayDeque<Request.Question> questions = new ArrayDeque<>();
    private Stage stage = Stage.NEW;
    private @Nullable Future<?> timeout;
    private long lastActive = System.nanoTime();
    private long askedAt;

    Conversation(TcpSession session, Channel socket, Duration idleLimit) {
        this.session = session;
        this.socket = socket;
        this.idleLimit = idleLimit;
        this.consumer = session.join(this);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Request request) {
        lastActive = System.nanoTime();
        switch (request) {
            case Request.Ack ack -> settled(ack.batchId() == Reply.NO_BATCH ? null : "CLIENTACK", consumer.ack(ack));
            case Request.Rollback rollback -> settled("CLIENTROLLBACK", consumer.rollback(rollback));
            case Request.Question _
            when questions.size() == MAX_UNANSWERED ->
                Sockets.hangUp(socket, "it is more than %d replies behind".formatted(MAX_UNANSWERED));
            case Request.Question question -> questions.add(question);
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
        if (questions.peek() instanceof Request.Get) {
            becomeDue();
        }
    }

    /** Answers the oldest question, if it can be answered by now. */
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
        } catch (Refusal refusal) {
            session.traffic().onError(refusal.code());
            send(refusal.reply());
        }
    }

    private Optional<Reply> answer(Request.Question question) throws Refusal {
        return switch (question) {
            case Request.Get get -> get(get);
            case Request.Subscribe subscribe -> subscribe(subscribe);
            case Request.Unsubscribe unsubscribe -> {
                consumer.unsubscribe(unsubscribe);
                yield Optional.of(Reply.success());
            }
            case Request.LogIn _ -> throw new Refusal("This connection is logged in already.");
            case Request.Unknown(int type) -> throw new Refusal("Packet type %d is not supported.".formatted(type));
        };
    }

    private Optional<Reply> subscribe(Request.Subscribe request) throws Refusal {
        if (stage == Stage.NEW) {
            var _ = consumer.subscribe(request).thenRunAsync(this::becomeDue, socket.eventLoop());
            enter(Stage.WAITING);
        }
        return stage == Stage.DUE ? Optional.of(Reply.success()) : Optional.empty();
    }

    private Optional<Reply> get(Request.Get request) throws Refusal {
        boolean patient = request.waitsForFullBatch() && !session.isHandingOver();
        Optional<Batch> batch = take(request, patient && stage != Stage.DUE);
        if (batch.isPresent() || stage == Stage.DUE) {
            return Optional.of(batch.map(Reply::of).orElseGet(Reply::noBatch));
        }
        if (stage == Stage.NEW) {
            enter(Stage.WAITING);
            long nanos = patient ? request.timeoutNanos() : BRIEF_WAIT_NANOS;
            timeout = socket.eventLoop().schedule(this::becomeDue, nanos, TimeUnit.NANOSECONDS);
        }
        // Entries that came between the first look and this would wake nobody, so look once more.
        return session.wakeOnEntries() ? take(request, patient).map(Reply::of) : Optional.empty();
    }

    private Optional<Batch> take(Request.Get request, boolean onlyIfFull) throws Refusal {
        return session.isHandingOver() ? Optional.empty() : consumer.take(request, onlyIfFull);
    }

    private void settled(@Nullable String packetType, Receipt receipt) {
        if (packetType != null) {
            session.traffic().onRequest(packetType, 0, System.nanoTime() - lastActive);
        }
        if (receipt == Receipt.OUT_OF_ORDER) {
            // An error packet would be taken for the reply to the next question.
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

    private void send(Reply reply) {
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

    private void count(Request.Question question, Reply reply) {
        if (reply.isNoBatch()) {
            session.traffic().onEmptyBatch(reply.length());
            return;
        }
        String packetType = switch (question) {
            case Request.Get _ -> "GET";
            case Request.Subscribe _ -> "SUBSCRIPTION";
            case Request.Unsubscribe _ -> "UNSUBSCRIPTION";
            case Request.LogIn _, Request.Unknown _ -> "UNKNOWN";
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

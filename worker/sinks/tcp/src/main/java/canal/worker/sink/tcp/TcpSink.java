package canal.worker.sink.tcp;

import canal.worker.buffer.ChangeBuffer;
import canal.worker.change.Encoder;
import canal.worker.format.EntryEncoder;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.Sink;
import canal.worker.sink.SinkThreads;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The listener, which outlives every term. It hands each new connection to the session, or else to the leader. */
public final class TcpSink implements Sink {
    private static final Logger LOG = LoggerFactory.getLogger(TcpSink.class);

    private final TcpSettings settings;
    private final Supplier<Optional<String>> leaderHost;
    private final ClientLimits limits;
    private final EventLoopGroup loop =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("tcp", true), Sockets.ioHandlers());
    private boolean listening;
    private int connections;
    private @Nullable TcpSession session;

    TcpSink(TcpSettings settings, Supplier<Optional<String>> leaderHost, ClientLimits limits) {
        this.settings = settings;
        this.leaderHost = leaderHost;
        this.limits = limits;
    }

    /**
     * Listens at once, and relays while this worker stands by.
     *
     * @param leaderHost where another worker leads, if one does. It must not block.
     * @throws Problem if the address cannot be bound
     */
    public static TcpSink relaying(TcpSettings settings, Supplier<Optional<String>> leaderHost) {
        var sink = new TcpSink(settings, leaderHost, ClientLimits.DEFAULT);
        try {
            sink.listen();
        } catch (Problem problem) {
            sink.close();
            throw problem;
        }
        return sink;
    }

    /** Listens from its first term, so that a standby on the same machine leaves the port to the leader. */
    public static TcpSink onceLeading(TcpSettings settings) {
        return new TcpSink(settings, Optional::empty, ClientLimits.DEFAULT);
    }

    @Override
    public Encoder newEncoder() {
        return new EntryEncoder(settings.zone());
    }

    @Override
    public Session open(ChangeBuffer changeBuffer, SinkThreads threads) {
        var opened = new TcpSession(changeBuffer, settings, limits, loop.next());
        loop.submit(() -> session = opened).syncUninterruptibly();
        // A standby must not keep its last term's change buffer.
        opened.onEnd(() -> session = opened.equals(session) ? null : session);
        try {
            listen();
        } catch (Problem problem) {
            opened.close();
            throw problem;
        }
        return opened;
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    }

    private void listen() {
        if (listening) {
            return;
        }
        ChannelFuture bound = new ServerBootstrap()
                .group(loop)
                .channelFactory(Sockets::newListener)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel socket) {
                        accept(socket);
                    }
                })
                .bind(settings.bind())
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new Problem(
                    Reason.SINK_FAILED,
                    "Cannot listen on %s:%d (%s). Free that port, or change sink.tcp.port."
                            .formatted(
                                    settings.bind().getHostString(),
                                    settings.bind().getPort(),
                                    bound.cause().getMessage()),
                    bound.cause());
        }
        listening = true;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing more can be done about a socket that fails to close.
    private void accept(SocketChannel socket) {
        socket.closeFuture().addListener(_ -> connections--);
        if (++connections > limits.connections()) {
            LOG.warn("Refusing {}: {} connections are the limit.", socket.remoteAddress(), limits.connections());
            socket.close();
            return;
        }
        Sockets.tune(socket);
        if (session != null && session.isLeading() && !session.isHandingOver()) {
            session.serve(socket);
        } else {
            leaderHost
                    .get()
                    .map(host -> new InetSocketAddress(host, settings.bind().getPort()))
                    .ifPresentOrElse(leader -> LeaderRelay.start(socket, leader), socket::close);
        }
    }
}

package canal.testbed;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** A long link between two ports of loopback: each byte arrives half a round trip late. It loses nothing. */
public final class DelayingRelay implements AutoCloseable {
    private static final int BUFFER_BYTES = 64 * 1024;

    /** Together 6 MiB, the most that Linux lets one connection have under way by default. */
    private static final int BUFFERS = 96;

    /** @param bytes empty at the end of the stream */
    private record Delayed(ByteBuffer bytes, long dueNanos) {}

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ServerSocketChannel listener = ServerSocketChannel.open();
    private final long delayNanos;

    public DelayingRelay(int targetPort, Duration roundTrip) throws IOException {
        delayNanos = roundTrip.toNanos() / 2;
        listener.bind(loopback(0));
        start(() -> {
            while (true) {
                SocketChannel near = listener.accept();
                SocketChannel far = SocketChannel.open(loopback(targetPort));
                forward(near, far);
                forward(far, near);
            }
        });
    }

    public int port() {
        return listener.socket().getLocalPort();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private void forward(SocketChannel from, SocketChannel to) throws IOException {
        to.setOption(StandardSocketOptions.TCP_NODELAY, true);
        BlockingQueue<Delayed> underWay = new LinkedBlockingQueue<>();
        BlockingDeque<ByteBuffer> free = new LinkedBlockingDeque<>();
        start(() -> {
            try {
                for (int made = 0; ; ) {
                    boolean grows = free.isEmpty() && made < BUFFERS;
                    made += grows ? 1 : 0;
                    ByteBuffer buffer = grows ? ByteBuffer.allocateDirect(BUFFER_BYTES) : free.takeFirst();
                    if (from.read(buffer.clear()) < 0) {
                        return;
                    }
                    underWay.add(new Delayed(buffer.flip(), System.nanoTime() + delayNanos));
                    // A pause gathers the server's small writes, whose wake-ups would take CPU that no real link takes.
                    if (buffer.limit() < BUFFER_BYTES) {
                        LockSupport.parkNanos(delayNanos / 20);
                    }
                }
            } finally {
                underWay.add(new Delayed(ByteBuffer.allocate(0), System.nanoTime() + delayNanos));
            }
        });
        start(() -> {
            try (to) {
                while (true) {
                    Delayed next = underWay.take();
                    Thread.sleep(Duration.ofNanos(next.dueNanos() - System.nanoTime()));
                    if (!next.bytes().hasRemaining()) {
                        return;
                    }
                    to.write(next.bytes());
                    free.addFirst(next.bytes());
                }
            }
        });
    }

    private void start(Task task) {
        threads.execute(() -> {
            try {
                task.run();
            } catch (IOException | InterruptedException _) {
                // One end has hung up, or the relay is closed.
            }
        });
    }

    private static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    private interface Task {
        void run() throws IOException, InterruptedException;
    }
}

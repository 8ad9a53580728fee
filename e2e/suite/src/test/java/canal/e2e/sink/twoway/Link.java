package canal.e2e.sink.twoway;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A way to a server on loopback that can fail: it falls silent, or breaks its connections. */
final class Link implements AutoCloseable {
    private final ServerSocket listener;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private volatile boolean silent;

    Link(int port) {
        try {
            listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket near = listener.accept();
                    var far = new Socket(InetAddress.getLoopbackAddress(), port);
                    forward(near, far);
                    forward(far, near);
                }
            } catch (IOException _) {
                // Closed.
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Holds every byte back, or lets them go on. */
    void silence(boolean on) {
        silent = on;
    }

    /** What was held back is lost. */
    void breakConnections() {
        sockets.forEach(this::close);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        breakConnections();
        silent = false;
    }

    private void forward(Socket from, Socket to) throws IOException {
        sockets.add(from);
        to.setTcpNoDelay(true);
        Thread.startVirtualThread(() -> {
            byte[] bytes = new byte[32 * 1024];
            try {
                for (int count = 0; count >= 0; count = from.getInputStream().read(bytes)) {
                    while (silent) {
                        Thread.sleep(10);
                    }
                    to.getOutputStream().write(bytes, 0, count);
                }
            } catch (IOException | InterruptedException _) {
                // One end has hung up.
            }
            close(from);
            close(to);
        });
    }

    private void close(Socket socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException _) {
            // It is gone either way.
        }
    }
}

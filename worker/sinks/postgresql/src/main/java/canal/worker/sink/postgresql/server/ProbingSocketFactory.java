package canal.worker.sink.postgresql.server;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;
import jdk.net.ExtendedSocketOptions;

/**
 * Makes sockets that notice within a minute that the server is gone. A time limit would not do, since one statement may
 * rightly take hours. The driver makes it by name, and connects the sockets itself.
 */
public final class ProbingSocketFactory extends SocketFactory {
    private static final int PROBE_SECONDS = 10;
    private static final int PROBES = 3;

    @Override
    public Socket createSocket() throws IOException {
        return new Socket()
                .setOption(ExtendedSocketOptions.TCP_KEEPIDLE, PROBE_SECONDS)
                .setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, PROBE_SECONDS)
                .setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, PROBES);
    }

    @Override
    public Socket createSocket(String host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress local, int localPort) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
        throw new UnsupportedOperationException();
    }
}

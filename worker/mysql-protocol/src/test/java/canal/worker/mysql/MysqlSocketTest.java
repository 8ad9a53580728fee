package canal.worker.mysql;

import static canal.worker.mysql.Connections.PLAIN;
import static canal.worker.mysql.Connections.assertProblem;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.testbed.Ports;
import canal.worker.problem.Reason;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What no healthy server does, played by a socket of the test's own. */
class MysqlSocketTest {
    private static final Duration PATIENT = Duration.ofMinutes(1);

    @AutoClose
    private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());

    private final Endpoint endpoint = new Endpoint("127.0.0.1", listener.getLocalPort(), "canal", "", PLAIN);

    MysqlSocketTest() throws IOException {}

    @Test
    void aClosedPortIsUnreachable() {
        var closed = new Endpoint("127.0.0.1", Ports.free(), "canal", "", PLAIN);

        assertProblem(Reason.SOURCE_UNREACHABLE, () -> MysqlConnection.open(closed))
                .contains(closed.address(), "refused");
    }

    @Test
    void aServerThatNeverGreetsIsUnreachableAndFindsTheConnectionReset() throws IOException {
        assertProblem(Reason.SOURCE_UNREACHABLE, () -> MysqlConnection.open(endpoint, Duration.ofSeconds(1), PATIENT))
                .contains("in 1 s");

        try (Socket late = listener.accept()) {
            assertThatThrownBy(() -> late.getInputStream().read()).hasMessageContaining("reset");
        }
    }

    @Test
    void anotherProtocolIsNamedAtOnce() throws Exception {
        var peer = new FutureTask<>(() -> {
            try (Socket socket = listener.accept()) {
                socket.getOutputStream().write("SSH-2.0-OpenSSH_9.2\r\n".getBytes(US_ASCII));
                return socket.getInputStream().read();
            }
        });
        new Thread(peer).start();

        assertProblem(Reason.SOURCE_ERROR, () -> MysqlConnection.open(endpoint)).contains("not MySQL's protocol");
        assertThat(peer.get()).as("the socket is closed, with nothing sent").isEqualTo(-1);
    }

    @Test
    void anotherLoginPluginIsRefusedByName() throws IOException {
        try (var link = MysqlSocket.connect(endpoint, PATIENT);
                Socket socket = listener.accept()) {
            byte[] greeting =
                    new PacketBuilder().text("\n10.11.0-MariaDB").zeros(46).toBytes();
            var switchPlugin =
                    new PacketBuilder().integer(1, 0xFE).text("client_unknown").zeros(33);
            var wire = new PacketBuilder()
                    .integer(3, greeting.length)
                    .integer(1, 0)
                    .bytes(greeting);
            wire.integer(3, 48).integer(1, 2).bytes(switchPlugin.toBytes());
            socket.getOutputStream().write(wire.toBytes());

            assertProblem(
                            Reason.LOGIN_REFUSED,
                            () -> new LoginExchange(link, "", PATIENT, TlsSettings.Mode.DISABLED, false).perform())
                    .contains("client_unknown", "mysql_native_password");
        }
    }

    @Test
    void framingThatArrivesByteByByteIsStrippedAndEventsPrecedeAnError() throws IOException {
        byte[] wire = "\4\0\0\1\0abc\3\0\0\2\0de\7\0\0\3\377\35\4stop".getBytes(ISO_8859_1);
        try (var link = MysqlSocket.connect(endpoint, PATIENT);
                Socket socket = listener.accept()) {
            socket.setTcpNoDelay(true);
            var dump = new BinlogDumpStream(link, new PacketChannel(link, PATIENT), "canal@%", false, null);
            byte[] events = new byte[16];
            int length = 0;
            for (int i = 0; i < 14; i++) {
                socket.getOutputStream().write(wire[i]);
                assertThat(link.next(PATIENT)).isNotNull();
                length += dump.read(events, length, events.length - length, Duration.ZERO);
            }
            socket.getOutputStream().write(wire, 14, wire.length - 14);
            length += dump.read(events, length, events.length - length, PATIENT);

            assertThat(new String(events, 0, length, US_ASCII)).isEqualTo("abcde");
            assertProblem(Reason.SOURCE_UNREACHABLE, () -> dump.read(events, 0, 1, PATIENT))
                    .contains("error 1053: stop");
        }
    }

    @Test
    void aReplicaIdDiffersBetweenConnectionsAndFromTheServers() {
        long usual = ReplicaSession.id(7, 1);

        assertThat(usual).isNotEqualTo(ReplicaSession.id(8, 1)).isBetween(1L << 31, 0xFFFF_FFFFL);
        assertThat(ReplicaSession.id(7, usual)).isNotEqualTo(usual).isBetween(1L << 31, 0xFFFF_FFFFL);
    }
}

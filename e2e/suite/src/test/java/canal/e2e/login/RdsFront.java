package canal.e2e.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.testbed.MysqlServer;
import canal.testbed.Scratch;
import canal.testbed.kubernetes.SelfSigned;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/**
 * Makes a MySQL 5.7 look like RDS. Of our servers only that one has a plugin that asks for a clear-text password, and
 * its TLS is too old. So this ends TLS, and swaps a token that is for this port for the account's password. The rest of
 * the login is the server's own.
 */
final class RdsFront implements AutoCloseable {
    static final String USER = "iam";

    private static final String PASSWORD = "behind-the-front";
    private static final int SSL_FLAG = 0x08;
    private static final byte SWITCH_PLUGIN = (byte) 0xFE;

    private final Scratch folder = new Scratch("rds");
    private final SelfSigned identity = SelfSigned.in(folder, "rds");
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final SSLContext tls = SSLContext.getInstance("TLS");
    private final List<String> tokens = new CopyOnWriteArrayList<>();
    private final List<Socket> connections = new CopyOnWriteArrayList<>();
    private final MysqlServer server;

    RdsFront(MysqlServer server) throws IOException, GeneralSecurityException {
        this.server = server;
        server.runScript("""
                SET sql_log_bin = 0;
                INSTALL PLUGIN cleartext_plugin_server SONAME 'auth_test_plugin.so';
                CREATE USER %s IDENTIFIED WITH cleartext_plugin_server AS '%s';
                GRANT ALL ON *.* TO %s;
                """.formatted(USER, PASSWORD, USER));
        folder.run(List.of(
                "openssl pkcs12 -export -in rds.crt -inkey rds.key -out rds.p12 -passout pass:p".split(" ", -1)));
        var keys = KeyManagerFactory.getInstance("PKIX");
        char[] password = {'p'};
        keys.init(KeyStore.getInstance(folder.resolve("rds.p12").toFile(), password), password);
        tls.init(keys.getKeyManagers(), null, null);
        Thread.startVirtualThread(this::accept);
    }

    int port() {
        return listener.getLocalPort();
    }

    String certificate() {
        return folder.read(identity.certificate().toString());
    }

    /** One for each login that came as far as to show one. */
    List<String> tokens() {
        return List.copyOf(tokens);
    }

    void cutConnections() throws IOException {
        for (Socket connection : connections) {
            connection.close();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cutConnections();
        folder.close();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                connections.add(client);
                Thread.startVirtualThread(() -> serve(client));
            }
        } catch (IOException _) {
            // It has been closed.
        }
    }

    /** Behind the front, the packets of a login are numbered without the client's request for TLS. */
    private void serve(Socket plain) {
        try (plain;
                var backend = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            plain.setTcpNoDelay(true);
            backend.setTcpNoDelay(true);
            byte[] greeting = read(backend);
            int versionEnd = 1;
            while (greeting[versionEnd] != 0) {
                versionEnd++;
            }
            // The connection's id, a part of the nonce and a filler lie before the flags.
            int flags = versionEnd + 15;
            greeting[flags] = (byte) (greeting[flags] | SSL_FLAG);
            write(plain, 0, greeting);
            read(plain);
            Socket client = tls.getSocketFactory().createSocket(plain, null, true);
            byte[] introduction = read(client);
            introduction[1] = (byte) (introduction[1] & ~SSL_FLAG);
            write(backend, 1, introduction);
            byte[] reply = read(backend);
            write(client, 3, reply);
            if (reply[0] == SWITCH_PLUGIN) {
                write(backend, 3, (passwordFor(new String(read(client), UTF_8)) + "\0").getBytes(UTF_8));
                write(client, 5, read(backend));
            }
            Thread.startVirtualThread(() -> pass(backend, client));
            pass(client, backend);
        } catch (IOException _) {
            // One side has hung up.
        }
    }

    private String passwordFor(String token) {
        tokens.add(token);
        String form =
                "127\\.0\\.0\\.1:%d/\\?Action=connect&DBUser=%s&.*%%2Feu-west-1%%2Frds-db%%2F.*=\\p{XDigit}{64}\0";
        return token.matches(form.formatted(port(), USER)) ? PASSWORD : "wrong";
    }

    private static void pass(Socket from, Socket to) {
        try (to) {
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException _) {
            // One side has hung up.
        }
    }

    private static byte[] read(Socket from) throws IOException {
        byte[] header = from.getInputStream().readNBytes(4);
        if (header.length < 4) {
            throw new EOFException();
        }
        return from.getInputStream().readNBytes((header[0] & 0xFF) | ((header[1] & 0xFF) << 8));
    }

    private static void write(Socket to, int sequence, byte[] payload) throws IOException {
        to.getOutputStream()
                .write(new byte[] {(byte) payload.length, (byte) (payload.length >> 8), 0, (byte) sequence});
        to.getOutputStream().write(payload);
    }
}

package canal.worker.sink.redis.client;

import static java.util.Objects.requireNonNullElse;

import canal.worker.problem.Problem;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;

/** A connection to one server. Commands go straight to its socket, since they are encoded already, and Jedis reads the replies. */
public final class Node implements AutoCloseable {
    private static final int CONNECT_MILLIS = 3000;
    private static final int SILENCE_SECONDS = 15;
    private static final int BUFFER_BYTES = 128 * 1024;
    private static final int SLOWEST_BYTES_PER_SECOND = 256 * 1024;
    private static final String KEYS_PER_SCAN = "2000";

    private final HostAndPort address;
    /** A channel's, so that an interrupt ends its calls on any thread. */
    private final Socket plain;

    private final OutputStream out;
    private final Connection connection;
    private final Map<String, String> hello;

    /** @param name what CLIENT LIST shows */
    Node(HostAndPort address, @Nullable SSLContext tls, Access.Login login, String name) {
        this.address = address;
        try {
            plain = SocketChannel.open().socket();
        } catch (IOException e) {
            throw Failures.ofConnection(address, e);
        }
        try {
            plain.setTcpNoDelay(true);
            plain.setSoTimeout(SILENCE_SECONDS * 1000);
            plain.connect(new InetSocketAddress(address.getHost(), address.getPort()), CONNECT_MILLIS);
            Socket socket = tls == null ? plain : secured(tls);
            out = new BufferedOutputStream(socket.getOutputStream(), BUFFER_BYTES);
            connection = new Connection(() -> socket);
            connection.connect();
            hello = Raw.pairs(call(hello(login, name)));
        } catch (IOException | JedisConnectionException e) {
            close();
            throw Failures.ofConnection(address, e);
        } catch (Problem problem) {
            close();
            throw problem;
        }
    }

    public HostAndPort address() {
        return address;
    }

    /** Such as "valkey 9.1.0". */
    public String product() {
        return hello.get("server") + " " + hello.get("version");
    }

    /** One of standalone, cluster and sentinel. */
    String mode() {
        return hello.getOrDefault("mode", "standalone");
    }

    boolean isPrimary() {
        return !"replica".equals(Raw.pairs(call("HELLO", "2")).get("role"));
    }

    /** Whether it may drop any key when its memory is full. A user who may not ask has to expect that. */
    public boolean mayEvict() {
        Object info = attempt(Commands.of("INFO", "memory"));
        List<String> lines = Raw.ofReply(info).lines().toList();
        return info instanceof JedisDataException
                || (!lines.contains("maxmemory:0")
                        && lines.stream().anyMatch(line -> line.startsWith("maxmemory_policy:allkeys")));
    }

    public @Nullable Object call(String... words) {
        return call(Commands.of(words));
    }

    /** The reply to one command, which may be a {@link JedisDataException}. */
    public @Nullable Object attempt(Commands command) {
        send(List.of(command));
        return reply();
    }

    /** Gives the keys that match, a page at a time. A key may come twice. */
    void scan(String glob, @Nullable String type, Consumer<List<String>> pages) {
        String cursor = "0";
        do {
            var words = new ArrayList<>(List.of("SCAN", cursor, "MATCH", glob, "COUNT", KEYS_PER_SCAN));
            if (type != null) {
                words.addAll(List.of("TYPE", type));
            }
            List<?> reply = Raw.elements(call(Commands.of(words)));
            cursor = Raw.ofReply(reply.getFirst());
            pages.accept(Raw.strings(reply.getLast()));
        } while (!cursor.equals("0"));
    }

    void send(List<Commands> all) {
        long bytes = 0;
        for (Commands commands : all) {
            bytes += commands.length();
        }
        // A write has no timeout, and blocks for good if a server freezes with its socket's buffer full.
        Future<?> deadline = bytes < BUFFER_BYTES
                ? null
                : ForkJoinPool.commonPool()
                        .schedule(this::close, SILENCE_SECONDS + bytes / SLOWEST_BYTES_PER_SECOND, TimeUnit.SECONDS);
        try {
            for (Commands commands : all) {
                out.write(commands.array(), commands.from(), commands.length());
            }
            out.flush();
        } catch (IOException e) {
            throw Failures.ofConnection(address, e);
        } finally {
            if (deadline != null) {
                deadline.cancel(false);
            }
        }
    }

    /** The next one. An error is returned as a {@link JedisDataException}, so that the replies after it can be read. */
    @Nullable
    Object reply() {
        try {
            return connection.getUnflushedObject();
        } catch (JedisDataException e) {
            return e;
        } catch (JedisConnectionException e) {
            throw Failures.ofConnection(address, e);
        }
    }

    /** Returns a reply that is no error. */
    @Nullable
    Object require(@Nullable Object reply) {
        if (reply instanceof JedisDataException error) {
            throw Failures.ofReply(address, error);
        }
        return reply;
    }

    /** It may be called from any thread. */
    @Override
    public void close() {
        try {
            plain.close();
        } catch (IOException _) {
            // Nothing more is wanted of it.
        }
    }

    private @Nullable Object call(Commands command) {
        return require(attempt(command));
    }

    private Socket secured(SSLContext tls) throws IOException {
        var socket = (SSLSocket) tls.getSocketFactory().createSocket(plain, address.getHost(), address.getPort(), true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        return socket;
    }

    /** It needs no grant, and tells what the server is. */
    private static Commands hello(Access.Login login, String name) {
        var words = new ArrayList<>(List.of("HELLO", "2"));
        if (login.username() != null || login.password() != null) {
            words.addAll(List.of("AUTH", Raw.of(login.toString()), Raw.of(requireNonNullElse(login.password(), ""))));
        }
        words.addAll(List.of("SETNAME", name));
        return Commands.of(words);
    }
}

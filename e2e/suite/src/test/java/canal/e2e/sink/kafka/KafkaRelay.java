package canal.e2e.sink.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import canal.testbed.broker.KafkaServer;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.protocol.ApiKeys;

/** Stands between clients and one broker, which it passes off as itself. It counts requests, and can lose some. */
final class KafkaRelay implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    enum Fate {
        ANSWERED,
        /** The connection is cut before the broker has the request. */
        LOST,
        /** The connection is cut after the broker has done what was asked. */
        ANSWER_LOST
    }

    @FunctionalInterface
    interface Faults {
        /** @param nth counts the requests of that kind, from 1 */
        Fate of(ApiKeys request, int nth);
    }

    private final ServerSocket server = new ServerSocket(0, 0, LOOPBACK);
    private final Map<ApiKeys, AtomicInteger> requests = new ConcurrentHashMap<>();
    private final int brokerPort;
    private final Faults faults;

    KafkaRelay(KafkaServer kafka, Faults faults) throws IOException {
        this.brokerPort = Integer.parseInt(kafka.address().replaceFirst(".*:", ""));
        this.faults = faults;
        Thread.startVirtualThread(this::accept);
    }

    String address() {
        return LOOPBACK.getHostAddress() + ":" + server.getLocalPort();
    }

    int count(ApiKeys request) {
        return counter(request).get();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    private AtomicInteger counter(ApiKeys request) {
        return requests.computeIfAbsent(request, _ -> new AtomicInteger());
    }

    private void accept() {
        try {
            while (true) {
                Socket client = server.accept();
                Thread.startVirtualThread(() -> passRequests(client));
            }
        } catch (IOException _) {
            // Closed.
        }
    }

    private void passRequests(Socket client) {
        try (client;
                var broker = new Socket(LOOPBACK, brokerPort)) {
            Set<Integer> unanswered = ConcurrentHashMap.newKeySet();
            Thread.startVirtualThread(() -> passAnswers(broker, client, unanswered));
            while (true) {
                byte[] request = read(client);
                ByteBuffer header = ByteBuffer.wrap(request);
                ApiKeys kind = ApiKeys.forId(header.getShort(0));
                Fate fate = faults.of(kind, counter(kind).incrementAndGet());
                if (fate == Fate.LOST) {
                    return;
                }
                if (fate == Fate.ANSWER_LOST) {
                    unanswered.add(header.getInt(Integer.BYTES));
                }
                write(request, broker);
            }
        } catch (IOException _) {
            // One side has hung up.
        }
    }

    private void passAnswers(Socket broker, Socket client, Set<Integer> unanswered) {
        try (client) {
            while (true) {
                byte[] answer = read(broker);
                if (unanswered.contains(ByteBuffer.wrap(answer).getInt())) {
                    return;
                }
                write(
                        new String(answer, ISO_8859_1)
                                .replace(endpoint(brokerPort), endpoint(server.getLocalPort()))
                                .getBytes(ISO_8859_1),
                        client);
            }
        } catch (IOException _) {
            // One side has hung up.
        }
    }

    /** A broker's host and port, as every response has them. */
    private static String endpoint(int port) {
        return LOOPBACK.getHostAddress()
                + new String(ByteBuffer.allocate(Integer.BYTES).putInt(port).array(), ISO_8859_1);
    }

    private static byte[] read(Socket from) throws IOException {
        var in = new DataInputStream(from.getInputStream());
        byte[] frame = new byte[in.readInt()];
        in.readFully(frame);
        return frame;
    }

    private static void write(byte[] frame, Socket to) throws IOException {
        to.getOutputStream()
                .write(ByteBuffer.allocate(Integer.BYTES + frame.length)
                        .putInt(frame.length)
                        .put(frame)
                        .array());
    }
}

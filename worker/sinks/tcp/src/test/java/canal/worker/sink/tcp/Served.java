package canal.worker.sink.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.Ports;
import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.Timeline;
import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.ConsumerProgress;
import canal.worker.buffer.EncodedChange;
import canal.worker.buffer.GroupCursor;
import canal.worker.change.ChangeKind;
import canal.worker.schema.TableName;
import canal.worker.sink.Sink;
import canal.worker.sink.SinkThreads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** A TCP sink that leads, on a real change buffer. The test puts words into the buffer as entries. */
final class Served implements AutoCloseable {
    static final int RING_BYTES = 64 * 1024;
    static final Duration NEVER = Duration.ofHours(1);
    static final ClientLimits PATIENT = new ClientLimits(256, NEVER, NEVER, NEVER);

    private static final LogFile FILE = new LogFile(new Timeline(0, false, "server"), "binlog.000001", 0);

    final InetSocketAddress address;
    final ChangeBuffer changeBuffer;
    final Sink.Session session;
    volatile boolean leading = true;

    private final TcpSink sink;
    private final ScheduledExecutorService store = Executors.newSingleThreadScheduledExecutor();
    private final List<RawClient> clients = new ArrayList<>();
    private int entries;

    Served() {
        this(PATIENT);
    }

    Served(ClientLimits limits) {
        this(settings("127.0.0.1", Ports.free(), null), limits);
    }

    Served(TcpSettings settings, ClientLimits limits) {
        address = settings.bind();
        changeBuffer = new ChangeBuffer(
                new ConsumerProgress("life", GroupCursor.of("main", after(0)), List.of()),
                RING_BYTES,
                1,
                () -> leading);
        sink = new TcpSink(settings, Optional::empty, limits);
        session = sink.open(changeBuffer, SinkThreads.wholeProcess());
        var _ = store.scheduleWithFixedDelay(
                () -> changeBuffer.storeRequests().answer().run(), 0, 5, TimeUnit.MILLISECONDS);
    }

    static TcpSettings settings(String host, int port, ClientCredentials credentials) {
        var bind = new InetSocketAddress(host, port);
        return new TcpSettings(RawClient.DESTINATION, bind, credentials, false, NEVER, ZoneOffset.UTC, null);
    }

    RawClient connect() throws IOException {
        return connect(address, "1001");
    }

    RawClient connect(InetSocketAddress to, String id) throws IOException {
        clients.add(new RawClient(to, id));
        return clients.getLast();
    }

    RawClient subscriber() throws IOException {
        return subscriber(address, "1001");
    }

    /** Does what the stock client does on connecting. */
    RawClient subscriber(InetSocketAddress to, String id) throws IOException {
        RawClient client = connect(to, id).logIn();
        client.rollback(0);
        assertThat(client.subscribe("")).isEmpty();
        return client;
    }

    /** Each word is an entry of just over 1 KiB, in a table of that name. */
    void put(String... words) throws InterruptedException {
        for (String word : words) {
            put(word, 1024);
        }
    }

    void put(String word, int length) throws InterruptedException {
        byte[] bytes = RawClient.message(Map.of(2, word + " ".repeat(length - word.length())))
                .toByteArray();
        var tables = List.of(new TableName("shop", word));
        changeBuffer.put(
                List.of(new EncodedChange(0, ChangeKind.DATA, tables, after(++entries), 0, 1, bytes, 0, bytes.length)));
    }

    /** How many entries the only subscriber has confirmed. */
    long acked() {
        return changeBuffer
                .consumerStatuses()
                .getFirst()
                .acked()
                .cursor(0)
                .position()
                .offset();
    }

    void stopStoring() {
        store.close();
    }

    @Override
    public void close() throws IOException {
        stopStoring();
        for (RawClient client : clients) {
            client.close();
        }
        sink.close();
    }

    private static Cursor after(int entries) {
        return Cursor.at(new BinlogPosition(FILE, entries, GtidSet.parse("", false), 0));
    }
}

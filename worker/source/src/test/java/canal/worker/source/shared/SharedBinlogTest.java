package canal.worker.source.shared;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import canal.worker.binlog.DumpInput;
import canal.worker.binlog.EventReader;
import canal.worker.binlog.EventType;
import canal.worker.mysql.DumpRequest;
import canal.worker.mysql.EventBytes;
import canal.worker.source.BinlogSource;
import canal.worker.source.SourceConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ThreadFactory;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(120)
class SharedBinlogTest {
    private static final ThreadFactory THREADS = Thread.ofPlatform().daemon().factory();
    private static final int WINDOW_BYTES = 128 * 1024;
    private static final int EVENTS = 1000;
    private static final Duration NO_PATIENCE = Duration.ZERO;
    private static final Duration ENDLESS = Duration.ofHours(1);

    private final SharedBinlog log = new SharedBinlog(WINDOW_BYTES, THREADS);
    private final List<Reader> readers = new ArrayList<>();

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("canal.seeds", 4));
    }

    @AfterEach
    void closeTheReaders() {
        readers.forEach(reader -> reader.events.close());
    }

    /** One thread takes turns at the readers, so each that is left behind is dropped wherever it stands. */
    @ParameterizedTest
    @MethodSource("seeds")
    void readersThatFallBackAndRejoinAtRandomGetEachEventOnceAndEndOnOneConnection(int seed) {
        var server = new MadeUpServer(seed, EVENTS);
        var random = new Random(seed);
        IntStream.range(0, 3).forEach(_ -> new Reader(server, random.nextInt(30), NO_PATIENCE));

        while (readers.stream().anyMatch(reader -> reader.next < EVENTS)) {
            Reader reader = readers.get(random.nextInt(readers.size()));
            reader.readUpTo(Math.min(EVENTS, reader.next + 1 + random.nextInt(random.nextBoolean() ? 10 : 250)));
        }

        assertThat(server.dumpsStarted).hasValueGreaterThan(1);
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .pollInSameThread()
                .untilAsserted(() -> {
                    readers.forEach(reader -> assertThat(reader.idles()).isTrue());
                    assertThat(server.dumpsOpen).hasValue(1);
                });
        assertThat(readers).allMatch(reader -> reader.member.isSharing());
    }

    @Test
    void readersThatKeepUpUseOneConnectionAlsoIfOneComesLate() throws InterruptedException {
        var server = new MadeUpServer(7, EVENTS);
        SharedBinlog.Member late = log.newMember(new Patience(ENDLESS));
        late.expect();
        var first = new Reader(server, 0, ENDLESS);
        Thread ahead = Thread.ofPlatform().daemon().start(() -> first.readUpTo(EVENTS));
        await().until(() -> first.next > 0);

        new Reader(server, 0, late).readUpTo(EVENTS);
        ahead.join();

        assertThat(first.next).isEqualTo(EVENTS);
        assertThat(server.dumpsStarted).hasValue(1);
    }

    @Test
    void aReaderThatIsDownHoldsNobodyUpAndHasNoConnection() {
        var server = new MadeUpServer(8, EVENTS);
        var down = new Reader(server, 0, Duration.ofMillis(30));

        new Reader(server, 0, ENDLESS).readUpTo(EVENTS);

        assertThat(server.dumpsStarted).hasValue(1);
        assertThat(down.member.isSharing()).isFalse();
        down.readUpTo(EVENTS);
        assertThat(server.dumpsStarted).hasValue(2);
    }

    @Test
    void aReaderDoesNotFallBackToAnotherServerAtTheSameAddress() {
        var server = new MadeUpServer(9, EVENTS);
        Reader behind = leftBehind(server);
        server.identity = "second";

        assertThatThrownBy(() -> behind.readUpTo(EVENTS)).hasMessageContaining("two different servers");
    }

    @Test
    void aReaderDoesNotFallBackToAnotherFileOfTheSameName() {
        var server = new MadeUpServer(9, EVENTS);
        Reader behind = leftBehind(server);
        server.createdSeconds = 2000;

        assertThatThrownBy(() -> behind.readUpTo(EVENTS)).hasMessageContaining("has changed on made-up");
    }

    @Test
    void aReaderDoesNotJoinTheConnectionToAnotherServerAtTheSameAddress() {
        var server = new MadeUpServer(9, EVENTS);
        var first = new Reader(server, 0, ENDLESS);
        server.identity = "second";

        new Reader(server, 0, ENDLESS);

        assertThat(first.member.isSharing()).isFalse();
        assertThat(server.dumpsStarted).hasValue(2);
    }

    private Reader leftBehind(MadeUpServer server) {
        var behind = new Reader(server, 0, NO_PATIENCE);
        behind.readUpTo(10);
        new Reader(server, 10, NO_PATIENCE).readUpTo(EVENTS);
        return behind;
    }

    /** Leaves a reader in the middle of a block, whose array must then not be used again. */
    private record Sips(EventBytes bytes) implements EventBytes {
        @Override
        public int read(byte[] into, int offset, int length, Duration wait) {
            return bytes.read(into, offset, Math.min(length, 1024), wait);
        }

        @Override
        public void close() {
            bytes.close();
        }
    }

    /** Reads through the real {@link EventReader}, which verifies checksums and continuity. */
    private final class Reader {
        final SharedBinlog.Member member;
        final EventReader events;
        volatile int next;

        private final MadeUpServer server;
        private final SourceConnection.Dump dump;

        Reader(MadeUpServer server, int first, Duration patience) {
            this(server, first, log.newMember(new Patience(patience)));
        }

        Reader(MadeUpServer server, int first, SharedBinlog.Member member) {
            this.server = server;
            this.member = member;
            next = first;
            var from = new DumpRequest.From.Offset(
                    server.event(first).file(), server.event(first).offset());
            BinlogSource source = server.source();
            dump = member.start(source, source.connect(), new DumpRequest(from, Duration.ofMinutes(1), false), null);
            events = new EventReader(
                    new DumpInput(new Sips(dump.bytes()), ENDLESS, DumpInput.Listener.NONE),
                    dump.checksummed(),
                    1 << 20);
            events.startAt(from.file(), from.offset());
            readers.add(this);
            assertThat(events.next()).isTrue();
            assertThat(events.type()).isEqualTo(EventType.FORMAT_DESCRIPTION);
        }

        /** It leaves the rest of a large event unread, so that it may be dropped in the middle of one. */
        void readUpTo(int end) {
            for (int number = next; number < end; ) {
                if (events.next() && events.type() == MadeUpServer.NUMBERED) {
                    assertThat(events.head().u32()).isEqualTo(number);
                    assertThat(events.file()).isEqualTo(server.event(number).file());
                    assertThat(events.offset()).isEqualTo(server.event(number).offset());
                    next = ++number;
                }
            }
        }

        boolean idles() {
            return dump.bytes().read(new byte[1 << 20], 0, 1 << 20, Duration.ZERO) == 0;
        }
    }
}

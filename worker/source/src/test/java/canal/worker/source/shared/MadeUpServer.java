package canal.worker.source.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.binlog.EventType;
import canal.worker.mysql.DumpRequest;
import canal.worker.mysql.EventBytes;
import canal.worker.mysql.SemiSyncAcknowledger;
import canal.worker.mysql.ServerVersion;
import canal.worker.source.BinlogSource;
import canal.worker.source.SourceConnection;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** A log of numbered events of random sizes, which it dumps as MySQL does, in random pieces and with heartbeats. */
final class MadeUpServer {
    static final int NUMBERED = EventType.IGNORABLE;

    private static final int ARTIFICIAL = 0x20;
    private static final int FRAME_BYTES = 23;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Event(String file, long offset, byte[] bytes) {}

    final AtomicInteger dumpsStarted = new AtomicInteger();
    final AtomicInteger dumpsOpen = new AtomicInteger();
    volatile String identity = "first";
    volatile int createdSeconds = 1000;

    private final long seed;
    private final List<Event> events = new ArrayList<>();
    private final List<Event> numbered = new ArrayList<>();
    private String file = name(1);
    private long offset = 4;

    MadeUpServer(long seed, int count) {
        this.seed = seed;
        var random = new Random(seed);
        append(EventType.FORMAT_DESCRIPTION, description());
        for (int files = 1; numbered.size() < count; ) {
            int size = random.nextInt(200) == 0 ? random.nextInt(300_000) : random.nextInt(2000);
            numbered.add(
                    append(NUMBERED, buffer(4 + size).putInt(numbered.size()).array()));
            if (random.nextInt(150) == 0) {
                // A server that has crashed leaves no rotate event.
                if (random.nextBoolean()) {
                    append(EventType.ROTATE, rotation(name(files + 1), 4));
                }
                file = name(++files);
                offset = 4;
                append(EventType.FORMAT_DESCRIPTION, description());
            }
        }
    }

    Event event(int number) {
        return numbered.get(number);
    }

    BinlogSource source() {
        return new BinlogSource("made-up", Connection::new, Duration.ofMinutes(1), 1 << 20);
    }

    private static String name(int number) {
        return "binlog.%06d".formatted(number);
    }

    private Event append(int type, byte[] body) {
        var event = new Event(file, offset, frame(type, body, offset + FRAME_BYTES + body.length, 0));
        events.add(event);
        offset += event.bytes().length;
        return event;
    }

    private byte[] frame(int type, byte[] body, long end, int flags) {
        byte[] bytes = new byte[FRAME_BYTES + body.length];
        ByteBuffer event = ByteBuffer.wrap(bytes)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(createdSeconds)
                .put((byte) type)
                .putInt(1);
        event.putInt(event.capacity()).putInt((int) end).putShort((short) flags).put(body);
        var crc = new CRC32();
        crc.update(bytes, 0, event.position());
        event.putInt((int) crc.getValue());
        return bytes;
    }

    private static byte[] description() {
        return buffer(100)
                .putShort((short) 4)
                .put("8.4.0".getBytes(UTF_8))
                .put(99, (byte) 1)
                .array();
    }

    private static byte[] rotation(String to, long first) {
        return buffer(8 + to.length()).putLong(first).put(to.getBytes(UTF_8)).array();
    }

    private static ByteBuffer buffer(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }

    private ByteBuffer dumpFrom(String first, long from, Random random) {
        var dump = new ByteArrayOutputStream();
        dump.writeBytes(frame(EventType.ROTATE, rotation(first, from), 0, ARTIFICIAL));
        if (from > 4) {
            dump.writeBytes(frame(EventType.FORMAT_DESCRIPTION, description(), 0, 0));
        }
        String at = first;
        for (Event event : events) {
            int byFile = event.file().compareTo(first);
            if (byFile > 0 || (byFile == 0 && event.offset() >= from)) {
                if (!event.file().equals(at)) {
                    at = event.file();
                    dump.writeBytes(frame(EventType.ROTATE, rotation(at, 4), 0, ARTIFICIAL));
                } else if (event.offset() > 4 && random.nextInt(20) == 0) {
                    dump.writeBytes(frame(EventType.HEARTBEAT, at.getBytes(UTF_8), event.offset(), 0));
                }
                dump.writeBytes(event.bytes());
            }
        }
        return ByteBuffer.wrap(dump.toByteArray());
    }

    private final class Connection implements SourceConnection {
        @Override
        public ServerVersion version() {
            return ServerVersion.parse("8.4.0");
        }

        @Override
        public boolean isEncrypted() {
            return false;
        }

        @Override
        public void forEachRow(String sql, Consumer<List<@Nullable String>> action) {
            action.accept(List.of("server_uuid", identity));
        }

        @Override
        public void forEachRawRow(String sql, int maxRowBytes, ObjIntConsumer<byte[]> action) {
            throw new UnsupportedOperationException("it holds no tables");
        }

        @Override
        public Dump dump(DumpRequest request, @Nullable SemiSyncAcknowledger semiSync) {
            var from = (DumpRequest.From.Offset) request.from();
            var random = new Random(seed + dumpsStarted.incrementAndGet());
            ByteBuffer unread = dumpFrom(from.file(), from.offset(), random);
            dumpsOpen.incrementAndGet();
            return new Dump(
                    new EventBytes() {
                        @Override
                        public int read(byte[] into, int at, int length, Duration wait) {
                            int piece = 1 + random.nextInt(random.nextBoolean() ? 30 : 20_000);
                            int count = Math.min(Math.min(length, piece), unread.remaining());
                            unread.get(into, at, count);
                            try {
                                Thread.sleep(count == 0 ? wait : Duration.ZERO);
                            } catch (InterruptedException _) {
                                throw new CancellationException();
                            }
                            return count;
                        }

                        @Override
                        public void close() {
                            dumpsOpen.decrementAndGet();
                        }
                    },
                    true);
        }

        @Override
        public void close() {}
    }
}

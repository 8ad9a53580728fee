package canal.worker.transaction;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.DumpInput;
import canal.worker.binlog.EventReader;
import canal.worker.mysql.DumpRequest;
import canal.worker.mysql.EventBytes;
import canal.worker.problem.Problem;
import canal.worker.source.BinlogSource;
import canal.worker.source.SourceConnection;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** The events of a real dump, which can be read again with any of them altered. */
record RecordedLog(BinlogPosition start, List<Event> events) {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** One event, from its header to its checksum. */
    record Event(ByteBuffer bytes) {
        static final int END_OFFSET = 13;
        static final int BODY = 19;

        int type() {
            return bytes.get(4) & 0xff;
        }

        int size() {
            return bytes.limit();
        }

        /** With a number added to the four bytes at that place, and a checksum that is right. */
        Event renumbered(int at, int by) {
            byte[] altered = new byte[size()];
            bytes.get(0, altered);
            ByteBuffer copy = little(altered);
            copy.putInt(at, copy.getInt(at) + by);
            var crc = new CRC32();
            crc.update(altered, 0, size() - Integer.BYTES);
            return new Event(copy.putInt(size() - Integer.BYTES, (int) crc.getValue()));
        }
    }

    /** The row events of the transactions that committed, and what stopped the reader, if anything did. */
    record Reading(List<String> rows, @Nullable Problem stop) {}

    static RecordedLog of(BinlogSource source, BinlogPosition start) {
        var all = new ByteArrayOutputStream();
        var from = new DumpRequest.From.Offset(start.file().name(), start.offset());
        try (SourceConnection connection = source.connect();
                EventBytes dump = connection
                        .dump(new DumpRequest(from, PATIENCE, true), null)
                        .bytes()) {
            byte[] part = new byte[1 << 16];
            for (int count = 0; count != EventBytes.END; count = dump.read(part, 0, part.length, PATIENCE)) {
                all.write(part, 0, count);
            }
        }
        var events = new ArrayList<Event>();
        for (ByteBuffer rest = little(all.toByteArray()); rest.hasRemaining(); ) {
            byte[] event = new byte[rest.getInt(rest.position() + 9)];
            rest.get(event);
            events.add(new Event(little(event)));
        }
        return new RecordedLog(start, events);
    }

    RecordedLog replacing(int index, List<Event> instead) {
        var altered = new ArrayList<>(events);
        altered.remove(index);
        altered.addAll(index, instead);
        return new RecordedLog(start, altered);
    }

    Reading read() {
        var rows = new ArrayList<String>();
        var stream = new EventReader(new DumpInput(bytes(), PATIENCE, DumpInput.Listener.NONE), true, 1 << 20);
        stream.startAt(start.file().name(), start.offset());
        try (var reader = new TransactionReader(stream, start, _ -> true)) {
            var steps = new ArrayList<TransactionEvent>();
            for (Transaction next = reader.next(steps::add); next != null; next = reader.next(steps::add)) {
                if (next.ending() instanceof Transaction.Ending.Commit) {
                    steps.forEach(step -> rows.add(describe(step)));
                }
                steps.clear();
            }
            return new Reading(rows, null);
        } catch (Problem stop) {
            return new Reading(rows, stop);
        }
    }

    private static String describe(TransactionEvent step) {
        return switch (step) {
            // The body begins with the table's id, which means nothing to a consumer.
            case TransactionEvent.Rows rows ->
                rows.table().name() + " " + HexFormat.of().formatHex(rows.body(), 6, rows.size());
            case TransactionEvent.Query query -> new String(query.event().sql(), UTF_8);
            case TransactionEvent.RowsQuery _, TransactionEvent.Setting _, TransactionEvent.Mark _ -> "a remark";
        };
    }

    private EventBytes bytes() {
        ByteBuffer unread =
                ByteBuffer.allocate(events.stream().mapToInt(Event::size).sum());
        events.forEach(event -> unread.put(event.bytes().duplicate()));
        unread.flip();
        return new EventBytes() {
            @Override
            public int read(byte[] into, int at, int length, Duration wait) {
                int count = Math.min(length, unread.remaining());
                unread.get(into, at, count);
                return count == 0 ? END : count;
            }

            @Override
            public void close() {}
        };
    }

    private static ByteBuffer little(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}

package canal.worker.recorded;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.testbed.Flavor;
import canal.testbed.Tools;
import canal.worker.binlog.LogFile;
import canal.worker.mysql.DumpRequest;
import canal.worker.mysql.EventBytes;
import canal.worker.mysql.SemiSyncAcknowledger;
import canal.worker.mysql.ServerVersion;
import canal.worker.source.BinlogSource;
import canal.worker.source.SourceConnection;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Plays a server from a folder that {@link Recorder} wrote: it answers queries as the server did, and sends dumps from
 * copies of its binlog files.
 */
final class RecordedServer {
    static final String ANSWERS = "answers.tsv";
    static final String SCHEMA = "schema.base64";
    static final String NULL = "\\N";

    private static final int FIRST = (int) LogFile.FIRST_OFFSET;
    private static final int SIZE_FIELD = 9;

    /** Ends a stream that has read all of the recording, where a server would keep it waiting. */
    static final class EndOfRecordingException extends RuntimeException {}

    private final Path folder;
    private final Map<String, List<List<@Nullable String>>> answers = new HashMap<>();
    private int dumps;

    RecordedServer(Path folder) {
        this.folder = folder;
        var rows = new ArrayList<List<@Nullable String>>();
        for (String line : lines(ANSWERS)) {
            if (line.startsWith("\t")) {
                rows.add(cells(line.substring(1)));
            } else {
                rows = new ArrayList<>();
                answers.put(line, rows);
            }
        }
    }

    /** The recording that is kept in the repository. */
    static RecordedServer of(Flavor flavor) {
        return new RecordedServer(recordings().resolve(flavor.label()));
    }

    static Path recordings() {
        return Tools.repository().resolve("worker/source/src/test/recorded");
    }

    BinlogSource source() {
        return new BinlogSource("recorded", Replay::new, Duration.ofMinutes(1), 1 << 20);
    }

    /** The stored schema history of the empty server, before the script ran. */
    List<String> firstSchema() {
        return lines(SCHEMA);
    }

    /** How many dumps have been started. */
    int dumps() {
        return dumps;
    }

    private static List<@Nullable String> cells(String line) {
        var cells = new ArrayList<@Nullable String>();
        for (String cell : line.split("\t", -1)) {
            cells.add(cell.equals(NULL) ? null : cell);
        }
        return cells;
    }

    private List<List<@Nullable String>> answer(String sql) {
        return Objects.requireNonNull(
                answers.get(sql), () -> "The recording has no answer to " + sql + ". Record again: see testing.md.");
    }

    /** As a server sends them: the file's format description, its events from the offset on, and all later files. */
    private ByteBuffer eventsFrom(DumpRequest.From.Offset from) {
        var events = new ByteArrayOutputStream();
        for (List<@Nullable String> listed : answer("SHOW BINARY LOGS")) {
            String name = Objects.requireNonNull(listed.getFirst());
            if (name.compareTo(from.file()) >= 0) {
                byte[] file = bytes(name);
                int formatEnd = FIRST
                        + ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(FIRST + SIZE_FIELD);
                int rest = name.equals(from.file()) ? Math.max(formatEnd, (int) from.offset()) : formatEnd;
                events.write(file, FIRST, formatEnd - FIRST);
                events.write(file, rest, file.length - rest);
            }
        }
        return ByteBuffer.wrap(events.toByteArray());
    }

    private List<String> lines(String name) {
        return new String(bytes(name), UTF_8).lines().toList();
    }

    private byte[] bytes(String name) {
        try {
            return Files.readAllBytes(folder.resolve(name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private final class Replay implements SourceConnection {
        @Override
        public ServerVersion version() {
            return ServerVersion.parse(
                    Objects.requireNonNull(answer("SELECT VERSION()").getFirst().getFirst()));
        }

        @Override
        public boolean isEncrypted() {
            return false;
        }

        @Override
        public void forEachRow(String sql, Consumer<List<@Nullable String>> action) {
            answer(sql).forEach(action);
        }

        @Override
        public void forEachRawRow(String sql, int maxRowBytes, ObjIntConsumer<byte[]> action) {
            throw new UnsupportedOperationException("a recording holds no tables");
        }

        @Override
        public Dump dump(DumpRequest request, @Nullable SemiSyncAcknowledger semiSync) {
            dumps++;
            ByteBuffer unread = eventsFrom((DumpRequest.From.Offset) request.from());
            var bytes = new EventBytes() {
                @Override
                public int read(byte[] into, int offset, int length, Duration wait) {
                    if (!unread.hasRemaining() && !request.stopAtEnd()) {
                        throw new EndOfRecordingException();
                    }
                    int count = Math.min(length, unread.remaining());
                    unread.get(into, offset, count);
                    return count == 0 ? END : count;
                }

                @Override
                public void close() {}
            };
            return new Dump(bytes, false);
        }

        @Override
        public void close() {}
    }
}

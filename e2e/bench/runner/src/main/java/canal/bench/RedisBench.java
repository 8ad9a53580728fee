package canal.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.e2e.Manifest;
import canal.testbed.RedisServer;
import canal.testbed.Scratch;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;

/** The Redis sink, which keeps each row as a hash, against {@code valkey-cli --pipe}. Every run gets a new server. */
final class RedisBench {
    private static final double SHARE_OF_BULK = 0.5;
    private static final String PREFIX = Changes.CAPTURED + ":t:";
    private static final int SCAN_COUNT = 10_000;

    private interface Loader {
        Contest.Run load(RedisServer server, Jedis client);
    }

    private RedisBench() {}

    static String measure(double size, int rounds) throws IOException, SQLException, InterruptedException {
        try (var backlog = Backlog.kept(Workload.BULK, size * SHARE_OF_BULK);
                var scratch = new Scratch("pipe")) {
            Path commands = scratch.resolve("commands");
            Contents source;
            try (var out = new PrintWriter(commands.toFile(), UTF_8)) {
                source = Contents.of(backlog.server().connect(), row -> writeHset(row, out));
            }
            String last = PREFIX + Changes.Row.LAST.id();
            return "%d rows%n%n".formatted(source.rows())
                    + new Contest()
                            .with(
                                    "valkey-cli --pipe, from a file",
                                    checked(source, (server, _) -> pipe(server, scratch, commands, source.rows())))
                            .with(
                                    SmallWorker.LABEL,
                                    checked(
                                            source,
                                            (server, client) -> SmallWorker.catchUp(
                                                    backlog,
                                                    manifest -> addressedBy(server, manifest),
                                                    SmallWorker.until(() -> client.exists(last)))))
                            .table(rounds);
        }
    }

    private static Contest.Writer checked(Contents source, Loader loader) {
        return () -> {
            try (var server = new RedisServer("127.0.0.1");
                    Jedis client = server.connect()) {
                Contest.Run run = loader.load(server, client);
                contents(client).mustEqual(source);
                return run;
            }
        };
    }

    private static Manifest addressedBy(RedisServer server, Manifest manifest) {
        return manifest.with("sink", Map.of("redis", Map.of("host", server.host(), "port", server.port())));
    }

    /** The values are ASCII, so their lengths are those in bytes. */
    private static void writeHset(List<String> row, PrintWriter out) {
        var words = new ArrayList<>(List.of("HSET", PREFIX + row.getFirst()));
        for (int column = 0; column < row.size(); column++) {
            words.add(Tally.COLUMNS.get(column));
            words.add(row.get(column));
        }
        out.print("*" + words.size() + "\r\n");
        words.forEach(word -> out.print("$" + word.length() + "\r\n" + word + "\r\n"));
    }

    private static Contest.Run pipe(RedisServer server, Scratch scratch, Path commands, long rows) {
        List<String> command = List.of(
                "sh",
                "-c",
                "exec \"$0\" -h \"$1\" -p \"$2\" --pipe <\"$3\"",
                RedisServer.program("valkey-cli").toString(),
                server.host(),
                Integer.toString(server.port()),
                commands.toString());
        long launched = System.nanoTime();
        scratch.run(command);
        return Contest.Run.since(launched, rows);
    }

    private static Contents contents(Jedis client) {
        var contents = new Contents();
        ScanParams rows = new ScanParams().match(PREFIX + "*").count(SCAN_COUNT);
        String[] fields = Tally.COLUMNS.toArray(String[]::new);
        // A scan may name a key twice.
        var seen = new HashSet<String>();
        String cursor = ScanParams.SCAN_POINTER_START;
        do {
            ScanResult<String> page = client.scan(cursor, rows);
            List<Response<List<String>>> hashes;
            try (Pipeline pipeline = client.pipelined()) {
                hashes = page.getResult().stream()
                        .filter(seen::add)
                        .map(key -> pipeline.hmget(key, fields))
                        .toList();
            }
            hashes.forEach(hash -> contents.add(hash.get()));
            cursor = page.getCursor();
        } while (!cursor.equals(ScanParams.SCAN_POINTER_START));
        return contents;
    }
}

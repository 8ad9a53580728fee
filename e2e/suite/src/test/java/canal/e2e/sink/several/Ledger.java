package canal.e2e.sink.several;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.sink.Flat;
import canal.e2e.sink.kafka.Topic;
import canal.testbed.MysqlServer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A table of numbered rows on a server that no other worker reads, and the sinks that it goes to. */
final class Ledger {
    static final Duration PATIENCE = Duration.ofMinutes(3);

    final String schema = "ledger_" + Long.toHexString(System.nanoTime());

    private MysqlServer source;
    private int written;

    Ledger(MysqlServer source) {
        this.source = source;
        source.execute(
                "CREATE DATABASE " + schema,
                "CREATE TABLE " + schema + ".t (id INT PRIMARY KEY, card CHAR(16), pad LONGTEXT)",
                "CREATE TABLE " + schema + ".other (id INT PRIMARY KEY)");
    }

    Manifest manifest() {
        return Manifest.of(schema.replace('_', '-'), source)
                .including(schema + "\\..*")
                .with("sources/0/heartbeatSeconds", 1)
                .withSecret("target", Map.of("password", MysqlServer.ADMIN_PASSWORD));
    }

    void continueAt(MysqlServer other) {
        source = other;
    }

    synchronized int written() {
        return written;
    }

    /** In transactions of up to a hundred. */
    synchronized void write(int rows, int bytesEach) {
        for (int end = written + rows; written < end; written = Math.min(end, written + 100)) {
            source.execute(IntStream.range(written, Math.min(end, written + 100))
                    .mapToObj(id -> "(%d, '4111111111111111', REPEAT('x', %d))".formatted(id, bytesEach))
                    .collect(Collectors.joining(",", "INSERT INTO " + schema + ".t (id, card, pad) VALUES ", "")));
        }
    }

    List<Integer> idsFrom(int first) {
        return IntStream.range(first, written()).boxed().toList();
    }

    static Map<String, Object> exactlyOnce(Topic topic) {
        return Map.of("bootstrapServers", topic.kafka().address(), "topic", topic.name(), "exactlyOnce", true);
    }

    /** Its table has no key on id, so a row that came twice would be stored twice. */
    Map<String, Object> mirrorIn(MysqlServer target, String suffix) {
        target.execute(
                "CREATE DATABASE " + schema + suffix,
                "CREATE TABLE " + schema + suffix
                        + ".t (arrival INT AUTO_INCREMENT PRIMARY KEY, id INT, card CHAR(16), pad LONGTEXT, KEY (id))");
        return Map.of(
                "host", target.host(),
                "port", target.port(),
                "username", MysqlServer.ADMIN_USER,
                "passwordSecretRef", Map.of("name", "target", "key", "password"),
                "rename", List.of(Map.of("from", schema, "to", schema + suffix)));
    }

    /** With more fields, as name and value. */
    static Map<String, Object> sink(String name, Object... more) {
        var sink = new HashMap<String, Object>(Map.of("name", name));
        for (int i = 0; i < more.length; i += 2) {
            sink.put((String) more[i], more[i + 1]);
        }
        return sink;
    }

    static List<Integer> idsIn(Topic topic) {
        return topic.texts().stream()
                .flatMap(text -> Flat.ids(text.getBytes(UTF_8)).stream())
                .toList();
    }

    List<Integer> idsIn(MysqlServer target, String suffix) {
        return target.rows("SELECT id FROM " + schema + suffix + ".t ORDER BY id").stream()
                .map(row -> Integer.valueOf(row.getFirst()))
                .toList();
    }

    static WorkerReport.Sink statusOf(WorkerReport report, String name) {
        return report.sinks().stream()
                .filter(sink -> sink.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    static void awaitSink(Worker worker, String name, String what, Predicate<WorkerReport.Sink> condition) {
        worker.awaitReport(
                "show that " + name + " " + what,
                report -> !report.sinks().isEmpty() && condition.test(statusOf(report, name)));
    }

    /** Waits until each has confirmed the whole log, and its copy. */
    void awaitCaughtUp(Worker worker, String... names) {
        awaitCaughtUp(source, worker, names);
    }

    static void awaitCaughtUp(MysqlServer source, Worker worker, String... names) {
        String end = source.position().file() + ":" + source.position().offset();
        for (String name : names) {
            awaitSink(
                    worker,
                    name,
                    "is at " + end,
                    sink -> sink.position() != null
                            && isAtOrAfter(sink.position(), end)
                            && (sink.snapshot() == null || sink.snapshot().complete()));
        }
    }

    /** A server notices that a dump was closed only when it next writes to it. */
    void awaitDumps(Worker worker, int count) {
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(dumps()).as(worker::log).hasSize(count));
    }

    List<String> dumps() {
        return source.rows("SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'").stream()
                .map(List::getFirst)
                .toList();
    }

    private static boolean isAtOrAfter(String position, String end) {
        String[] one = position.split(":", -1);
        String[] other = end.split(":", -1);
        return one[0].equals(other[0])
                ? Long.parseLong(one[1]) >= Long.parseLong(other[1])
                : one[0].compareTo(other[0]) > 0;
    }
}

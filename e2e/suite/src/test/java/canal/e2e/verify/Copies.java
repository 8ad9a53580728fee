package canal.e2e.verify;

import static org.assertj.core.api.Assertions.assertThat;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.e2e.sink.postgresql.PostgresqlTarget;
import canal.testbed.Child;
import canal.testbed.MysqlServer;
import canal.testbed.PostgresqlServer;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One schema of a source, and the sinks that copy it. */
final class Copies implements AutoCloseable {
    final MysqlServer source;
    final String schema;
    private final List<Map<String, Object>> sinks = new ArrayList<>();
    private final Map<String, MysqlServer> mysqlTargets = new LinkedHashMap<>();
    private final Map<String, String> passwords = new HashMap<>();
    private UnaryOperator<Manifest> settings = UnaryOperator.identity();
    private PostgresqlTarget postgresql;
    private Worker worker;

    Copies(MysqlServer source, String schema) {
        this.source = source;
        this.schema = schema;
        source.execute("CREATE DATABASE " + schema + " CHARACTER SET utf8mb4");
    }

    /** The schema is called {@code copy_} and its name there, and the sink has bookmarks of its own. */
    Copies into(String sink, MysqlServer target) {
        return into(sink, target, Map.of());
    }

    Copies into(String sink, MysqlServer target, Map<String, Object> more) {
        var mysql = new HashMap<String, Object>(Map.of(
                "host", target.host(),
                "port", target.port(),
                "username", MysqlServer.ADMIN_USER,
                "passwordSecretRef", Map.of("name", sink, "key", "password"),
                "bookmarkTable", schema + "_state.bookmarks",
                "rename", List.of(Map.of("from", schema, "to", "copy_" + schema))));
        mysql.putAll(more);
        sinks.add(Map.of("name", sink, "mysql", mysql));
        passwords.put(sink, MysqlServer.ADMIN_PASSWORD);
        mysqlTargets.put(sink, target);
        target.execute("CREATE DATABASE copy_" + schema + " CHARACTER SET utf8mb4");
        return this;
    }

    /** The sink is called {@code pg}. */
    Copies intoPostgresql(Map<String, Object> more) {
        postgresql = new PostgresqlTarget();
        Manifest alone = postgresql.addressedBy(Manifest.of("alone", source));
        for (Map.Entry<String, Object> setting : more.entrySet()) {
            alone = alone.with("sink/postgresql/" + setting.getKey(), setting.getValue());
        }
        sinks.add(Map.of("name", "pg", "postgresql", alone.at("sink/postgresql")));
        passwords.put("target", PostgresqlServer.PASSWORD);
        postgresql.execute("CREATE SCHEMA " + schema);
        return this;
    }

    Copies with(UnaryOperator<Manifest> more) {
        UnaryOperator<Manifest> earlier = settings;
        settings = manifest -> more.apply(earlier.apply(manifest));
        return this;
    }

    Manifest manifest() {
        Manifest manifest = Manifest.of(schema.replace('_', '-'), source)
                .including(schema + "\\..*")
                .with("snapshot/mode", "Initial")
                .withSinks(sinks);
        for (Map.Entry<String, String> password : passwords.entrySet()) {
            manifest = manifest.withSecret(password.getKey(), Map.of("password", password.getValue()));
        }
        return settings.apply(manifest);
    }

    /** Returns once every sink has its copy. */
    Worker start() {
        worker = Worker.streaming(manifest());
        worker.awaitReport("copy the tables", report -> {
            assertThat(worker.log()).doesNotContain("ChangeNotApplied", "BinlogDamaged", "InternalError");
            return report.sinks().stream()
                    .allMatch(sink -> sink.snapshot() != null && sink.snapshot().complete());
        });
        return worker;
    }

    /** For the last of the spec's operations. */
    static WorkerReport.Operation awaitDone(Worker worker) {
        int operations = worker.manifest().at("operations").size();
        return worker.awaitReport(
                        "end the operation",
                        report -> report.operations().size() == operations
                                && report.operations().getLast().outcome() != WorkerReport.Outcome.RUNNING)
                .operations()
                .getLast();
    }

    void inSource(String script) {
        source.runScript("SET NAMES utf8mb4, sql_mode = 'ALLOW_INVALID_DATES'; USE " + schema + ";\n" + script);
    }

    void inTarget(String sink, String script) {
        if (sink.equals("pg")) {
            postgresql.execute("SET search_path = " + schema + "; " + script);
        } else {
            mysqlTargets.get(sink).runScript("SET NAMES utf8mb4, sql_mode = ''; USE copy_" + schema + ";\n" + script);
        }
    }

    void inEachTarget(String script) {
        sinks.forEach(sink -> inTarget((String) sink.get("name"), script));
    }

    PostgresqlTarget postgresql() {
        return postgresql;
    }

    /** Its output has each table under the source's name alone, and one space between words. */
    Cli.Result verify(Object... options) {
        Cli.Result result = verify(manifest(), options);
        return new Cli.Result(result.code(), result.out().replace(schema + ".", ""), result.err());
    }

    /** With the heap that it has in a pod of 256 MiB. */
    static Cli.Result verify(Manifest manifest, Object... options) {
        try (var folder = new Scratch("verify")) {
            var builder = new ProcessBuilder(Stream.concat(
                                    Stream.of(
                                            Tools.repository().resolve("dist/bin/canal-worker"),
                                            "verify",
                                            "-f",
                                            folder.write("manifest.yaml", manifest.yaml())),
                                    Stream.of(options))
                            .map(Object::toString)
                            .toList())
                    .redirectOutput(folder.resolve("out").toFile())
                    .redirectError(folder.resolve("err").toFile());
            builder.environment().merge("JAVA_OPTS", "-Xmx128m", (inherited, own) -> inherited + " " + own);
            try (Child process = Child.start(builder)) {
                int code = process.awaitExit(Duration.ofMinutes(5));
                String out = folder.read("out")
                        .replaceAll(" -> \\w+\\.\\w+", "")
                        .replaceAll("(?m)^ +", "")
                        .replaceAll(" +", " ");
                return new Cli.Result(code, out, folder.read("err"));
            }
        }
    }

    /** Fails unless it exits with 1, and returns what it has printed. */
    String assertUnequal(Object... options) {
        Cli.Result result = verify(options);
        assertThat(result.code()).as(result::toString).isEqualTo(1);
        return result.out();
    }

    /** Fails unless it finds all equal, and returns what it has printed. */
    String assertEqual(Object... options) {
        Cli.Result result = verify(options);
        assertThat(result.code()).as(result::toString).isZero();
        return result.out();
    }

    /** The lines about one sink that do not say that a table is equal. */
    static List<String> findings(String output, String sink) {
        return output.lines()
                .dropWhile(line -> !line.contains(", sink " + sink + ","))
                .skip(1)
                .takeWhile(line -> !line.matches("(Destination|Equal:|NOT EQUAL:) .*"))
                .filter(line -> !line.startsWith("equal "))
                .toList();
    }

    @Override
    public void close() {
        if (worker != null) {
            worker.close();
        }
    }
}

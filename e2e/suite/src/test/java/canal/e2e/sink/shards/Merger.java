package canal.e2e.sink.shards;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.capture.Specs;
import canal.e2e.sink.mysql.Targets;
import canal.e2e.sink.postgresql.PostgresqlTarget;
import canal.e2e.snapshot.Copies;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionTimeoutException;
import org.awaitility.core.ThrowingRunnable;

/**
 * The databases {@code NAME_0}, {@code NAME_1} and so on of some sources, and one worker that merges their tables into the
 * schema {@code NAME} of both a MySQL and a PostgreSQL. A table {@code t_12} goes to {@code t}.
 */
final class Merger implements AutoCloseable {
    static final MysqlServer MYSQL = MysqlServer.shared(Flavor.MYSQL_8_4);
    static final List<String> SINKS = List.of("mysql", "postgresql");

    private final String name;
    private final List<MysqlServer> sources;
    private final MysqlServer mysql;
    private final PostgresqlTarget postgresql = new PostgresqlTarget();
    private final Map<String, Object> onlyPostgresql = new HashMap<>();
    private final MysqlServer.Position begun;
    private Worker worker;
    private int marks;

    /** The sources are named a, b and so on. */
    Merger(String name, int databases, MysqlServer... sources) {
        this(name, databases, List.of(sources), MYSQL);
    }

    Merger(String name, int databases, List<MysqlServer> sources, MysqlServer target) {
        this.name = name;
        this.sources = sources;
        this.mysql = target;
        for (MysqlServer source : sources) {
            IntStream.range(0, databases).forEach(number -> source.execute("CREATE DATABASE " + name + "_" + number));
            run(source, "CREATE TABLE mark_0 (n INT PRIMARY KEY)");
        }
        begun = target.position();
    }

    Merger inPostgresql(String field, Object value) {
        onlyPostgresql.put(field, value);
        return this;
    }

    /** Tables whose names begin with {@code bare} get no origin, and the others the column {@code origin}. */
    Manifest manifest() {
        Manifest base =
                Specs.group(Manifest.of("orders", sources.getFirst()), sources).including(name + "_\\d+\\..*");
        List<Map<String, String>> rename = List.of(
                Map.of("pattern", name + "_\\d+\\.(bare[a-z]*)_\\d+", "to", name + ".$1"),
                Map.of("pattern", name + "_\\d+\\.([a-z]+)_\\d+", "to", name + ".$1", "originColumn", "origin"),
                Map.of("pattern", name + "_(\\d+)", "to", name + "_own$1"));
        Manifest intoMysql = Targets.into(mysql, base)
                .with("sink/mysql/passwordSecretRef/name", "other")
                .with("sink/mysql/rename", rename)
                .with("sink/mysql/bookmarkTable", name + "_state.bookmarks")
                .with("sink/mysql/ddl", "Apply");
        Manifest intoPostgresql = postgresql.addressedBy(base).with("sink/postgresql/rename", rename);
        for (Map.Entry<String, Object> field : onlyPostgresql.entrySet()) {
            intoPostgresql = intoPostgresql.with("sink/postgresql/" + field.getKey(), field.getValue());
        }
        return Copies.initial(intoPostgresql)
                .withSecret("other", Map.of("password", MysqlServer.ADMIN_PASSWORD))
                .withSinks(List.of(
                        Map.of("name", "mysql", "mysql", intoMysql.at("sink/mysql")),
                        Map.of("name", "postgresql", "postgresql", intoPostgresql.at("sink/postgresql"))));
    }

    Worker start() {
        return start(manifest());
    }

    Worker start(Manifest manifest) {
        worker = Worker.start(manifest);
        return worker;
    }

    void awaitCopied() {
        worker.awaitReport("copy the shards", report -> {
            requireRunning(report);
            return report.sinks().size() == SINKS.size()
                    && report.sinks().stream()
                            .allMatch(sink ->
                                    sink.snapshot() != null && sink.snapshot().complete());
        });
    }

    void crash() {
        worker.kill();
        worker.restart();
    }

    void run(String script) {
        run(sources.getFirst(), script);
    }

    /** In the first database. {@code #} stands for the databases' name, as in {@code #_1.t_1}. */
    void run(MysqlServer source, String script) {
        source.execute("USE " + name + "_0", script.replace("#", name).strip());
    }

    /** Waits until both targets have all that the sources have logged. */
    void awaitApplied() {
        marks++;
        sources.forEach(source -> run(source, "INSERT INTO mark_0 VALUES (" + marks + ")"));
        eventually(
                () -> assertEach("SELECT COUNT(*) FROM #.mark WHERE n = " + marks, Integer.toString(sources.size())));
    }

    /** Waits until each of these merged tables has the columns and the rows of all its shards together. */
    void awaitEqual(String... tables) {
        awaitApplied();
        for (String table : tables) {
            List<String> columns = columnsOfShards(table);
            List<String> expected = rowsOfShards(table, columns);
            String select = "SELECT " + (table.startsWith("bare") ? "" : "origin, ") + String.join(", ", columns)
                    + " FROM #." + table;
            for (String sink : SINKS) {
                eventually(
                        () -> assertThat(query(sink, select).stream().sorted().toList())
                                .as("%s in %s", table, sink)
                                .isEqualTo(expected));
                assertThat(columnsIn(sink, table))
                        .as("the columns of %s in %s", table, sink)
                        .filteredOn(column -> !column.equals("origin"))
                        .containsExactlyInAnyOrderElementsOf(columns);
            }
        }
    }

    /** Gives each sink's message, once both have stopped for this reason. */
    Map<String, String> awaitStop(String reason, String words) {
        return worker
                .awaitReport(
                        "stop with " + words,
                        report -> report.sinks().size() == SINKS.size()
                                && report.sinks().stream()
                                        .allMatch(sink -> sink.problem() != null
                                                && sink.problem().reason().equals(reason)
                                                && sink.problem().message().contains(words.replace("#", name))))
                .sinks()
                .stream()
                .collect(toMap(WorkerReport.Sink::name, sink -> sink.problem().message()));
    }

    /** Runs the SQL that each message ends with, and waits until the sinks go on. */
    void followRemedies(Map<String, String> messages) {
        messages.forEach((sink, message) -> execute(sink, message.substring(message.lastIndexOf(": ") + 2)));
        awaitRunning();
    }

    void awaitRunning() {
        worker.awaitReport(
                "go on",
                report -> report.sinks().size() == SINKS.size()
                        && report.sinks().stream().allMatch(WorkerReport.Sink::streaming));
    }

    void assertEach(String query, String... rows) {
        SINKS.forEach(sink ->
                assertThat(query(sink, query)).as("%s in %s", query, sink).containsExactly(rows));
    }

    /** Each row as its cells between spaces. */
    List<String> query(String sink, String query) {
        String sql = query.replace("#", name);
        return sink.equals("mysql") ? joined(mysql.rows(sql)) : postgresql.query(sql);
    }

    void execute(String sink, String statement) {
        if (sink.equals("mysql")) {
            mysql.execute(statement.replace("#", name));
        } else {
            postgresql.execute(statement.replace("#", name));
        }
    }

    List<String> columnsIn(String sink, String table) {
        return query(
                sink,
                "SELECT column_name FROM information_schema.columns WHERE table_schema = '#' AND table_name = '" + table
                        + "' ORDER BY ordinal_position");
    }

    String definitionInMysql(String table) {
        return mysql.rows("SHOW CREATE TABLE " + name + "." + table).getFirst().get(1);
    }

    /** Those that the target has logged for a merged table. */
    List<String> altersInMysql(String table) {
        return mysql.rows("SHOW BINLOG EVENTS IN '%s' FROM %d".formatted(begun.file(), begun.offset())).stream()
                .map(List::getLast)
                .filter(info -> info.contains("ALTER TABLE `%s`.`%s`".formatted(name, table)))
                .toList();
    }

    void eventually(ThrowingRunnable assertion) {
        try {
            await().atMost(Duration.ofMinutes(2))
                    .pollInSameThread()
                    .ignoreExceptionsInstanceOf(IllegalStateException.class)
                    .failFast(() -> worker.report().ifPresent(this::requireRunning))
                    .untilAsserted(assertion);
        } catch (ConditionTimeoutException e) {
            throw new AssertionError(e.getMessage() + "\n" + worker.log(), e);
        }
    }

    private void requireRunning(WorkerReport report) {
        assertThat(report.sinks())
                .as(() ->
                        report.sinks().stream().map(WorkerReport.Sink::problem).toList() + "\n" + worker.log())
                .noneMatch(sink ->
                        sink.problem() != null && !sink.problem().reason().matches("Sink(Failed|Unreachable)"));
    }

    private List<String> columnsOfShards(String table) {
        return sources.stream()
                .flatMap(source ->
                        source
                                .rows("SELECT DISTINCT column_name FROM information_schema.columns" + shardsOf(table))
                                .stream())
                .map(List::getFirst)
                .distinct()
                .toList();
    }

    private List<String> rowsOfShards(String table, List<String> columns) {
        var rows = new ArrayList<String>();
        for (MysqlServer source : sources) {
            String selects = source
                    .rows("SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables"
                            + shardsOf(table))
                    .stream()
                    .map(List::getFirst)
                    .map(shard -> "SELECT %s%s FROM %s"
                            .formatted(
                                    table.startsWith("bare")
                                            ? ""
                                            : "'%c.%s', ".formatted('a' + sources.indexOf(source), shard),
                                    String.join(", ", columns),
                                    shard))
                    .collect(joining(" UNION ALL "));
            rows.addAll(selects.isEmpty() ? List.of() : joined(source.rows(selects)));
        }
        return rows.stream().sorted().toList();
    }

    private String shardsOf(String table) {
        return " WHERE table_schema REGEXP '^%s_[0-9]+$' AND table_name REGEXP '^%s_[0-9]+$'".formatted(name, table);
    }

    private static List<String> joined(List<List<String>> rows) {
        return rows.stream().map(row -> String.join(" ", row)).toList();
    }

    @Override
    public void close() {
        if (worker != null) {
            worker.close();
        }
    }
}

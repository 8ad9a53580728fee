package canal.e2e.cases;

import static canal.testbed.Flavor.MARIADB_10_11;
import static canal.testbed.Flavor.MYSQL_8_4;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.sink.Sources;
import canal.e2e.sink.TableCopy;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs the cases through a sink, and compares its target with the source after each. One worker serves all cases of a
 * source, unless a case stops it. The property {@code canal.case} picks the cases whose name holds a match of it.
 */
@Tag("server")
public abstract class SinkCases {
    private static final Set<String> FEW = Set.of(
            "01-columns-change-while-behind",
            "05-charset-per-column",
            "09-number-and-binary-edges",
            "12-primary-key-changes");
    private static final Set<String> OF_THE_MYSQL_SINK =
            Set.of("05-ddl-session-settings", "06-default-collation", "07-partition-maintenance");
    /** Their DDL changes stored rows, and the log does not show how. */
    private static final Set<String> REWRITING =
            Set.of("05-ddl-session-settings", "20-mariadb-random-default", "24-sink-system-time-zone");

    private static final String KILLED = "04-big-transaction";
    /** A busy machine causes these, and they pass. */
    private static final Set<String> PASSING = Set.of("SinkUnreachable", "SourceUnreachable");

    /** Starts or prepares a target that holds nothing of the databases {@code case_*} and {@code sink_*}. */
    protected abstract TableCopy startTarget();

    /** The cases at which this sink must stop, each with words from the problem's reason or message. */
    protected Map<String, String> stops() {
        return Map.of();
    }

    /** The tables that this sink refuses, as patterns for {@code tables.exclude}. */
    protected List<String> refusedTables() {
        return List.of();
    }

    /** Whether the target follows DDL that rewrites stored rows. If not, such a case compares only their number. */
    protected abstract boolean followsDdl();

    /** The target for the cases that need another source than MySQL. */
    protected TableCopy targetFor(Flavor source, TableCopy previous) {
        return previous;
    }

    /** Called with each worker once it streams. */
    protected void started(Worker worker) {}

    @TestFactory
    protected Stream<DynamicTest> aFewCasesLeaveTheTargetEqualToTheSource() {
        return run(scripts().filter(script -> FEW.contains(script.name())).toList());
    }

    @TestFactory
    @Tag("long")
    protected Stream<DynamicTest> theOtherCasesLeaveTheTargetEqualToTheSource() {
        return run(scripts().filter(script -> !FEW.contains(script.name())).toList());
    }

    private static Stream<Script> scripts() {
        Pattern wanted = Pattern.compile(System.getProperty("canal.case", ""));
        Stream<Script> shared =
                Script.in("/mysql-sink").stream().filter(script -> OF_THE_MYSQL_SINK.contains(script.name()));
        return Stream.of(Script.all().stream(), Script.in("/sink-cases").stream(), shared)
                .flatMap(scripts -> scripts)
                .filter(script -> wanted.matcher(script.name()).find());
    }

    /** Each case runs on MySQL if it can, and else on MariaDB. */
    private Stream<DynamicTest> run(List<Script> scripts) {
        if (scripts.isEmpty()) {
            return Stream.empty();
        }
        var run = new Run(startTarget());
        return Stream.of(MYSQL_8_4, MARIADB_10_11)
                .flatMap(flavor -> scripts.stream().filter(script -> flavorFor(script) == flavor))
                .map(script -> dynamicTest(script.name(), () -> run.check(script)))
                .onClose(run::close);
    }

    private static Flavor flavorFor(Script script) {
        return script.runsOn(MysqlOptions.of(MYSQL_8_4)) ? MYSQL_8_4 : MARIADB_10_11;
    }

    private final class Run implements AutoCloseable {
        private TableCopy target;
        private MysqlServer source;
        private Worker worker;
        private String markSchema;
        private int marks;

        Run(TableCopy target) {
            this.target = target;
        }

        void check(Script script) {
            prepare(flavorFor(script));
            source.runScript(script.text());
            if (script.name().equals(KILLED)) {
                worker.kill();
                worker.restart();
                worker.awaitStreaming();
                started(worker);
            }
            WorkerReport.Notice problem = awaitEndOrProblem();
            String stop = stops().get(script.name());
            if (stop != null) {
                assertThat(problem).as("the problem").isNotNull().asString().contains(stop);
                return;
            }
            assertThat(problem).as("the problem").isNull();
            script.databases().stream()
                    .flatMap(database -> Snapshot.of(source, database, target.hasLabels()).stream())
                    .filter(table ->
                            refusedTables().stream().noneMatch((table.database() + "." + table.table())::matches))
                    .forEach(table -> compare(script, table));
        }

        private void compare(Script script, Snapshot table) {
            if (followsDdl() || !REWRITING.contains(script.name())) {
                Comparison.assertEqual(table, target);
            } else {
                assertThat(Comparison.held(table, target)).as(table.table()).hasSameSizeAs(table.rows());
            }
        }

        /** A worker that has stopped is given up, so that the next case has a new one. */
        private WorkerReport.Notice awaitEndOrProblem() {
            MysqlServer.Position end = source.position();
            // The sink's position moves with a change that it confirms.
            source.execute("INSERT INTO %s.mark VALUES (%d)".formatted(markSchema, ++marks));
            boolean goesOn = false;
            try {
                WorkerReport report = worker.awaitReport(
                        "confirm the case, or stop", seen -> Sources.hasConfirmed(seen, end) || hasStopped(seen));
                goesOn = !hasStopped(report);
                return goesOn ? null : report.problem();
            } finally {
                if (!goesOn) {
                    closeWorker();
                }
            }
        }

        private static boolean hasStopped(WorkerReport report) {
            return report.problem() != null
                    && !PASSING.contains(report.problem().reason());
        }

        private void prepare(Flavor flavor) {
            if (source == null || source.flavor() != flavor) {
                closeSource();
                if (flavor != MYSQL_8_4) {
                    target = targetFor(flavor, target);
                }
                source = MysqlServer.start(flavor);
            }
            if (worker == null) {
                Manifest manifest = Manifest.of("cases-" + ++marks, source).including("(case|sink)_.*");
                if (!refusedTables().isEmpty()) {
                    manifest = manifest.with("tables/exclude", refusedTables());
                }
                worker = Worker.streaming(target.addressedBy(manifest));
                started(worker);
                // A sink may refuse a table that another destination has written.
                markSchema = "case_marks_" + UUID.randomUUID().toString().substring(0, 8);
                source.execute(
                        "CREATE DATABASE " + markSchema + " CHARACTER SET utf8mb4",
                        "CREATE TABLE " + markSchema + ".mark (id INT PRIMARY KEY)");
            }
        }

        private void closeWorker() {
            try (var _ = worker) {
                worker = null;
            }
        }

        private void closeSource() {
            try (var _ = source) {
                closeWorker();
            }
        }

        @Override
        public void close() {
            try (var _ = target) {
                closeSource();
            }
        }
    }
}

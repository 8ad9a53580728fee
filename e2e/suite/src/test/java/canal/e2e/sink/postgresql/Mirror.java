package canal.e2e.sink.postgresql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.cases.Comparison;
import canal.e2e.sink.Sources;
import canal.testbed.MysqlServer;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.awaitility.core.ThrowingRunnable;

/** One new schema of a source, and a worker that sends it to a database of its own. */
final class Mirror implements AutoCloseable {
    final PostgresqlTarget target = new PostgresqlTarget();
    private final MysqlServer source;
    private final String schema;
    private Worker worker;

    Mirror(String schema) {
        this(Sources.MYSQL, schema);
    }

    Mirror(MysqlServer source, String schema) {
        this.source = source;
        this.schema = schema;
        source.execute("CREATE DATABASE " + schema + " CHARACTER SET utf8mb4");
    }

    Manifest manifest() {
        return target.plainly(Manifest.of("orders", source).including(schema + "\\..*"));
    }

    Worker start(UnaryOperator<Manifest> settings) {
        worker = Worker.streaming(settings.apply(manifest().startingAt(source.position())));
        return worker;
    }

    Worker worker() {
        return worker;
    }

    /** In the schema, on one connection. */
    void run(String script) {
        source.runScript("SET NAMES utf8mb4; USE " + schema + ";\n" + script);
    }

    /** Runs the script, and waits until the sink has applied it. */
    WorkerReport apply(String script) {
        run(script);
        MysqlServer.Position end = source.position();
        WorkerReport report =
                worker.awaitReport("apply the script", seen -> Sources.hasConfirmed(seen, end) || hasStopped(seen));
        assertThat(hasStopped(report)).as(worker::log).isFalse();
        return report;
    }

    /** Returns the message of the problem that has these words. */
    String awaitStop(String words) {
        return worker.awaitReport(
                        "stop with " + words,
                        report -> report.problem() != null
                                && report.problem().toString().contains(words))
                .problem()
                .message();
    }

    /** Waits until the sink has got past its problem, and to the end of the log. */
    void awaitRecovery() {
        Sources.awaitConfirmed(worker, source);
        worker.awaitStreaming();
    }

    /** Runs the SQL that a message ends with. */
    void followRemedy(String message) {
        target.execute(message.substring(message.lastIndexOf(": ") + 2));
    }

    void assertEqual() {
        Comparison.assertEqual(source, schema, target);
    }

    void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(90))
                .ignoreExceptionsInstanceOf(IllegalStateException.class)
                .failFast(() -> assertThat(worker.log()).doesNotContain("InternalError"))
                .untilAsserted(assertion);
    }

    private static boolean hasStopped(WorkerReport report) {
        return report.problem() != null
                && !report.problem().message().matches("Still connecting.*|.* has taken more.*");
    }

    @Override
    public void close() {
        if (worker != null) {
            worker.close();
        }
    }
}

package canal.e2e.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/** The source of the brokers' tests, and what they wait for. */
public final class Sources {
    public static final MysqlServer MYSQL = MysqlServer.shared(Flavor.MYSQL_8_4);

    private Sources() {}

    /** Makes the schema with a table {@code t}, and a manifest that captures what happens there from now on. */
    public static Manifest schema(String name) {
        MYSQL.execute("CREATE DATABASE " + name, "CREATE TABLE " + name + ".t (id INT PRIMARY KEY, pad LONGTEXT)");
        return fromNowOn(name);
    }

    public static Manifest fromNowOn(String schema) {
        return Manifest.of("orders", MYSQL).including(schema + "\\..*").startingAt(MYSQL.position());
    }

    public static String resource(String path) {
        try (InputStream in = Sources.class.getResourceAsStream(path)) {
            return new String(Objects.requireNonNull(in, path).readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static WorkerReport awaitConfirmed(Worker worker) {
        return awaitConfirmed(worker, MYSQL);
    }

    /** Waits until the sink has confirmed all that the server has logged. */
    public static WorkerReport awaitConfirmed(Worker worker, MysqlServer server) {
        MysqlServer.Position end = server.position();
        return worker.awaitReport("confirm the whole log", report -> hasConfirmed(report, end));
    }

    public static boolean hasConfirmed(WorkerReport report, MysqlServer.Position end) {
        return report.subscribers().stream().anyMatch(sink -> hasReached(sink.position(), end));
    }

    /** A mirror on the same server may write to the log meanwhile. */
    private static boolean hasReached(String position, MysqlServer.Position end) {
        String file = end.file() + ":";
        return position.startsWith(file) && Long.parseLong(position.substring(file.length())) >= end.offset();
    }

    /** Gives the message of the problem. On a busy machine, a slow broker may be reported first. */
    public static String awaitProblem(Worker worker, String reason) {
        return worker.awaitReport(
                        "report " + reason,
                        report -> report.problem() != null
                                && report.problem().reason().equals(reason))
                .problem()
                .message();
    }
}

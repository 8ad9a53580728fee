package canal.e2e.sink.twoway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.MysqlServer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.awaitility.core.ConditionTimeoutException;

/** Links servers that all take writes, and waits for what should come of that. */
final class Sites {
    private static final String APPLIER = "applier";
    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("canal.patience", 90));

    private Sites() {}

    /** Creates a schema, and an account with the grants that the manual names and no other. Neither is logged. */
    static void prepare(MysqlServer site, String schema, String records, String... statements) {
        site.execute(
                "SET sql_log_bin = 0",
                "CREATE USER IF NOT EXISTS applier IDENTIFIED BY 'applier-secret'",
                "GRANT CREATE, REFERENCES, SELECT, INSERT, UPDATE, DELETE, TRIGGER ON " + schema + ".* TO applier",
                "GRANT CREATE, SELECT, INSERT, UPDATE ON " + records + ".* TO applier",
                "CREATE DATABASE " + schema,
                "USE " + schema,
                statements.length == 0 ? "DO 0" : String.join(";", statements));
    }

    /** Starts at the present end of the source's log. */
    static Manifest link(String name, MysqlServer source, MysqlServer target, String schema, String records) {
        return Manifest.of(name, source)
                .startingAt(source.position())
                .including(schema + "\\..*")
                .with(
                        "sink",
                        Map.of(
                                "mysql",
                                Map.of(
                                        "host", target.host(),
                                        "port", target.port(),
                                        "username", APPLIER,
                                        "passwordSecretRef", Map.of("name", "target", "key", "password"),
                                        "bookmarkTable", records + ".bookmarks")))
                .withSecret("target", Map.of("password", "applier-secret"));
    }

    static Manifest resolving(Manifest link, String rule) {
        return link.with(
                "sink/mysql/conflicts",
                rule.equals("Newest") ? Map.of("resolve", rule, "column", "changed") : Map.of("resolve", rule));
    }

    static List<String> rows(MysqlServer site, String query) {
        return site.rows(query).stream().map(row -> String.join(" ", row)).toList();
    }

    static void awaitRows(List<Worker> workers, MysqlServer site, String query, String... expected) {
        try {
            awaitThat(workers, query, () -> rows(site, query).equals(List.of(expected)));
        } catch (AssertionError timeout) {
            assertThat(rows(site, query)).as(timeout.getMessage()).containsExactly(expected);
        }
    }

    static void awaitThat(List<Worker> workers, String what, Callable<Boolean> condition) {
        try {
            await(what)
                    .atMost(PATIENCE)
                    .pollInterval(Duration.ofMillis(100))
                    .ignoreExceptionsInstanceOf(IllegalStateException.class)
                    .until(condition);
        } catch (ConditionTimeoutException _) {
            throw new AssertionError("Waited in vain for " + what + "\n" + logs(workers));
        }
    }

    /** Until each leader streams with no problem, has confirmed the end of its log, and no log has grown for a while. */
    static void awaitSilence(List<Worker> workers, MysqlServer... sites) {
        var last = new Object() {
            List<String> ends = List.of();
            long since;
        };
        awaitThat(workers, "the logs to fall silent", () -> {
            List<String> ends = Arrays.stream(sites)
                    .map(MysqlServer::position)
                    .map(end -> end.file() + ":" + end.offset())
                    .toList();
            if (!ends.equals(last.ends) || !workers.stream().allMatch(worker -> isAtRest(worker, ends))) {
                last.ends = ends;
                last.since = System.nanoTime();
            }
            return System.nanoTime() - last.since > Duration.ofMillis(400).toNanos();
        });
    }

    static String awaitProblem(Worker worker, String text) {
        return worker.awaitReport(
                        "stop with " + text,
                        report -> report.problem() != null
                                && report.problem().toString().contains(text))
                .problem()
                .message();
    }

    static String logs(List<Worker> workers) {
        return workers.stream()
                .map(worker -> {
                    String log = worker.log();
                    return "--- %s: %s%n%s"
                            .formatted(
                                    worker.manifest().name(),
                                    worker.report().orElse(null),
                                    log.substring(Math.max(0, log.length() - 3000)));
                })
                .collect(Collectors.joining("\n"));
    }

    private static boolean isAtRest(Worker worker, List<String> ends) {
        return worker.report()
                .filter(report -> report.epoch() == 0
                        || (report.streaming()
                                && report.subscribers().stream()
                                        .allMatch(sink -> ends.stream().anyMatch(sink.position()::endsWith))))
                .isPresent();
    }
}

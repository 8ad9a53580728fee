package canal.worker.sink.mysql;

import canal.worker.mysql.ServerVersion;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Refuses a target whose log would have our changes without their marks. Whoever read it would send them back. */
final class MarkLogging {
    private static final int FIRST_WITH_BINARY_LOG_STATUS = 80200;

    /** From this MariaDB on, InnoDB may keep the log itself, and then a commit has one phase. */
    private static final int FIRST_WITH_LOG_IN_ENGINE = 120300;

    private MarkLogging() {}

    /** Runs a transaction that writes a mark. */
    static void require(MysqlSettings settings, TargetConnection target, Runnable marking) {
        if (requireIfVisible(settings, target)
                || (target.version().mariaDb() && target.version().number() >= FIRST_WITH_LOG_IN_ENGINE)) {
            marking.run();
            return;
        }
        // A server commits in two phases only what goes to both an engine and the log.
        Optional<String> before = preparations(target);
        marking.run();
        if (preparations(target).equals(before)) {
            throw refusal(
                    settings,
                    target,
                    " If it has no such filter, grant the account REPLICATION CLIENT, so that it can tell.");
        }
    }

    /** Returns false if the account may not see the filters. It writes nothing. */
    static boolean requireIfVisible(MysqlSettings settings, TargetConnection target) {
        if (!target.value("SELECT @@log_bin AND @@sql_log_bin").equals(Optional.of("1"))) {
            return true;
        }
        ServerVersion version = target.version();
        List<@Nullable String> status;
        try {
            status = target.rows(
                            !version.mariaDb() && version.number() >= FIRST_WITH_BINARY_LOG_STATUS
                                    ? "SHOW BINARY LOG STATUS"
                                    : "SHOW MASTER STATUS")
                    .getFirst();
        } catch (Problem problem) {
            if (problem.reason() == Reason.SOURCE_UNREACHABLE) {
                throw problem;
            }
            return false;
        }
        String schema = settings.bookmarkTable().schema();
        String only = TargetConnection.cell(status, 2);
        if (only.isEmpty() ? names(TargetConnection.cell(status, 3), schema) : !names(only, schema)) {
            throw refusal(settings, target, "");
        }
        return true;
    }

    private static boolean names(String list, String schema) {
        return List.of(list.split(",", -1)).stream().anyMatch(schema::equalsIgnoreCase);
    }

    private static Optional<String> preparations(TargetConnection target) {
        return target.rows("SHOW SESSION STATUS LIKE 'Handler_prepare'").stream()
                .map(row -> TargetConnection.cell(row, 1))
                .findFirst();
    }

    private static Problem refusal(MysqlSettings settings, TargetConnection target, String otherwise) {
        return new Problem(
                Reason.BINLOG_FILTERED,
                "%s does not log %s, which marks the changes that are applied there, so they could come back in a loop. Restart it with no binlog-do-db or binlog-ignore-db that leaves out the database %s, or put bookmarkTable into one that it logs.%s"
                        .formatted(
                                target.address(),
                                SqlText.shown(settings.bookmarkTable()),
                                settings.bookmarkTable().schema(),
                                otherwise));
    }
}

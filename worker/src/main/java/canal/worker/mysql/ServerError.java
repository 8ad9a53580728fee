package canal.worker.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** An error in a server's own words, and what it means for the user. */
record ServerError(int code, String words) {
    private static final int NOT_LOGGING = 1381;
    private static final int DUMP_FAILED = 1236;
    private static final int TLS_REQUIRED = 3159;

    /** Access denied: to a schema, an account, a table, a column, an operation. */
    private static final Set<Integer> DENIED = Set.of(1044, 1045, 1142, 1143, 1227);

    /** Out of connections, shutting down, killed, or failing on the network. */
    private static final Set<Integer> UNAVAILABLE =
            Set.of(1040, 1053, 1152, 1158, 1159, 1160, 1161, 1203, 1226, 1317, 1927, 3032, 3169, 4031);

    /** Reads what follows an error's first byte. */
    static ServerError read(Payload payload) {
        int code = payload.integer(2);
        String words = new String(payload.rest(), UTF_8);
        boolean hasSqlState = words.startsWith("#") && words.length() >= 6;
        return new ServerError(code, hasSqlState ? words.substring(6) : words);
    }

    Problem atLogin(Endpoint endpoint) {
        if (UNAVAILABLE.contains(code)) {
            return unavailable(endpoint);
        }
        if (code == TLS_REQUIRED) {
            return problem(Reason.TLS_FAILED, endpoint, "accepts only TLS", "Turn on tls.");
        }
        return problem(
                Reason.LOGIN_REFUSED,
                endpoint,
                "refused the login of " + endpoint.username(),
                "Check the username and password, and that the account may connect from here, with this tls setting.");
    }

    /** The account is as {@code CURRENT_USER()} gives it. */
    Problem afterLogin(Endpoint endpoint, String account) {
        if (UNAVAILABLE.contains(code)) {
            return unavailable(endpoint);
        }
        if (DENIED.contains(code)) {
            return problem(
                    Reason.GRANT_MISSING,
                    endpoint,
                    "denied access",
                    "Run: GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + quoted(account));
        }
        if (code == NOT_LOGGING || dumpFailed("binary log is not open", "binary logging not enabled")) {
            return problem(Reason.BINLOG_DISABLED, endpoint, "keeps no binlog", "Start it with log_bin set.");
        }
        if (dumpFailed(
                "purged",
                "could not find first log file",
                "could not find next log",
                "could not open log file",
                "not found",
                "not in the master's binlog")) {
            return problem(
                    Reason.BINLOG_PURGED,
                    endpoint,
                    "does not have the binlog that the stream needs",
                    "Use a server that still has it, or reset the cursor and backfill the gap.");
        }
        return problem(Reason.SOURCE_ERROR, endpoint, "failed a request", "The server's log may say more.");
    }

    Problem whileWriting(Endpoint endpoint) {
        return isUnavailable()
                ? unavailable(endpoint)
                : problem(
                        Reason.SINK_FAILED,
                        endpoint,
                        "failed a request",
                        "Check that it accepts writes, and the grants of " + endpoint.username() + ".");
    }

    /** Whether it is about the server or the connection, and not about a statement. */
    boolean isUnavailable() {
        return UNAVAILABLE.contains(code);
    }

    /** A dump fails with one code for every cause, so only the words tell them apart. */
    private boolean dumpFailed(String... phrases) {
        return code == DUMP_FAILED && Stream.of(phrases).anyMatch(words.toLowerCase(Locale.ROOT)::contains);
    }

    private Problem unavailable(Endpoint endpoint) {
        return problem(
                Reason.SOURCE_UNREACHABLE,
                endpoint,
                "is not serving us",
                "Check that it is running and has connections to spare.");
    }

    private Problem problem(Reason reason, Endpoint endpoint, String what, String remedy) {
        return new Problem(reason, "%s %s (error %d: %s). %s".formatted(endpoint.address(), what, code, words, remedy));
    }

    private static String quoted(String account) {
        String text = account.replace("`", "``");
        int at = text.lastIndexOf('@');
        return at < 0 ? "`" + text + "`" : "`" + text.substring(0, at) + "`@`" + text.substring(at + 1) + "`";
    }
}

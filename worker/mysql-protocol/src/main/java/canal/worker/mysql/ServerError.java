package canal.worker.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An error as a server sent it, and what it means for the user. */
record ServerError(int code, String words) {
    private static final int BAD_HANDSHAKE = 1043;
    private static final int ACCESS_DENIED = 1045;
    private static final int ACCESS_DENIED_WITHOUT_PASSWORD = 1698;
    private static final int HOST_BLOCKED = 1129;
    private static final int HOST_NOT_ALLOWED = 1130;
    private static final int INIT_CONNECT_FAILED = 1184;
    private static final int PLUGIN_NOT_LOADED = 1524;
    private static final int MUST_CHANGE_PASSWORD = 1820;
    private static final int PASSWORD_EXPIRED = 1862;
    private static final int MYSQL_ACCOUNT_LOCKED = 3118;
    private static final int MYSQL_TOO_MANY_FAILURES = 3955;
    private static final int MARIADB_TOO_MANY_FAILURES = 4150;
    private static final int MARIADB_ACCOUNT_LOCKED = 4151;
    private static final int NOT_LOGGING = 1381;
    private static final int DUMP_FAILED = 1236;
    private static final int TLS_REQUIRED = 3159;

    /** Access denied: to a schema, an account, a table, a column, an operation. */
    private static final Set<Integer> DENIED = Set.of(1044, 1045, 1142, 1143, 1227);

    /** Out of connections, shutting down, killed, or failing on the network. */
    private static final Set<Integer> UNAVAILABLE =
            Set.of(1040, 1053, 1152, 1158, 1159, 1160, 1161, 1203, 1226, 1317, 1927, 3032, 3169, 4031);

    /** Denied, unknown or existing schemas, tables, columns, keys and variables; a server's option; a dump. */
    private static final Set<Integer> QUOTING_ONLY_NAMES =
            Set.of(1044, 1045, 1049, 1050, 1054, 1142, 1143, 1146, 1176, 1193, 1227, 1290, DUMP_FAILED);

    private static final Pattern FROM_A_VALUE_ON = Pattern.compile("(?s)((?<!\\p{L})'|[\"`0-9]).*");

    /** Reads what follows an error's first byte. */
    static ServerError read(PacketReader payload) {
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
        if (code == HOST_BLOCKED) {
            return problem(
                    Reason.HOST_BLOCKED,
                    endpoint,
                    "has blocked our address, after max_connect_errors connections from it broke off",
                    "Run FLUSH HOSTS, or on MySQL 8 and later TRUNCATE performance_schema.host_cache. Then look for "
                            + "port checks or other clients that share the address, or raise max_connect_errors.");
        }
        String remedy = code == ACCESS_DENIED && endpoint.usesTokens()
                ? "Check that the account is identified with AWSAuthenticationPlugin, that the role may rds-db:connect as it, and that host is the name that AWS gave the server."
                : loginRemedy();
        return problem(Reason.LOGIN_REFUSED, endpoint, "refused the login of " + endpoint.username(), remedy);
    }

    private String loginRemedy() {
        return switch (code) {
            case ACCESS_DENIED, ACCESS_DENIED_WITHOUT_PASSWORD ->
                "Check the username and password, and that the account may connect from here, with this tls setting.";
            case HOST_NOT_ALLOWED -> "Create the account for a host pattern that covers the worker's address.";
            case MUST_CHANGE_PASSWORD, PASSWORD_EXPIRED -> "Renew the expired password with ALTER USER.";
            case MYSQL_ACCOUNT_LOCKED, MARIADB_ACCOUNT_LOCKED, MYSQL_TOO_MANY_FAILURES ->
                "Unlock the account with ALTER USER ... ACCOUNT UNLOCK.";
            case MARIADB_TOO_MANY_FAILURES -> "Unblock the account with FLUSH PRIVILEGES.";
            case PLUGIN_NOT_LOADED -> "Load the account's plugin on the server, or identify the account with another.";
            case INIT_CONNECT_FAILED -> "Check that the account may run the server's init_connect.";
            default -> "The server's log may say more.";
        };
    }

    /** Whether a server may count it against {@code max_connect_errors}, as MariaDB 11 does a login without TLS. */
    boolean isBadHandshake() {
        return code == BAD_HANDSHAKE || code == TLS_REQUIRED;
    }

    /** The server lets these logins through, and refuses the first statement. */
    private boolean isLateRefusal() {
        return code == INIT_CONNECT_FAILED || code == MUST_CHANGE_PASSWORD;
    }

    /** The account is as {@code CURRENT_USER()} gives it. */
    Problem afterLogin(Endpoint endpoint, String account) {
        if (UNAVAILABLE.contains(code)) {
            return unavailable(endpoint);
        }
        if (isLateRefusal()) {
            return atLogin(endpoint);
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
        if (isLateRefusal()) {
            return atLogin(endpoint);
        }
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

    /** A dump fails with one code for every cause, so only the messages tell them apart. */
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
        return new Problem(
                reason,
                "%s %s (error %d: %s). %s".formatted(endpoint.address(), what, code, shownWords(reason), remedy));
    }

    /** A server quotes the values of a statement that fails, such as the key that a snapshot has reached. */
    private String shownWords(Reason reason) {
        boolean aboutAStatement = reason == Reason.SOURCE_ERROR || reason == Reason.SINK_FAILED;
        return aboutAStatement && !QUOTING_ONLY_NAMES.contains(code)
                ? FROM_A_VALUE_ON.matcher(words).replaceFirst("...")
                : words;
    }

    private static String quoted(String account) {
        String text = account.replace("`", "``");
        int at = text.lastIndexOf('@');
        return at < 0 ? "`" + text + "`" : "`" + text.substring(0, at) + "`@`" + text.substring(at + 1) + "`";
    }
}

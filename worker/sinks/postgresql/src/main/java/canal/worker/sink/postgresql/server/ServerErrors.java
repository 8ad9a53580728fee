package canal.worker.sink.postgresql.server;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.postgresql.mapping.Refusal;
import com.google.common.base.Throwables;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Turns the driver's exceptions into refusals and problems. A message that may quote a value stays out of both. */
final class ServerErrors {
    private ServerErrors() {}

    static Problem ofLogin(SQLException e, TargetSettings target) {
        for (Throwable cause : Throwables.getCausalChain(e)) {
            if (cause instanceof Problem problem) {
                return new Problem(Reason.SINK_FAILED, problem.getMessage());
            }
            if (cause instanceof CertificateException || cause instanceof SSLException) {
                return failed(target, e, "Check tls.mode, and the certificates that its Secrets hold.");
            }
        }
        String state = stateOf(e);
        if (state.startsWith("28") || state.equals("08004")) {
            return failed(target, e, "Check username, the password's Secret, tls, and the server's pg_hba.conf.");
        }
        if (state.equals("3D000")) {
            return failed(target, e, "Create the database, or name another.");
        }
        if (words(e).contains("could not be verified")) {
            return failed(target, e, "Give host as the server's certificate has it.");
        }
        return isOutage(state) ? unreachable(target, e) : failed(target, e, "Put that right in the target.");
    }

    static RuntimeException of(SQLException e, TargetSettings target) {
        String state = stateOf(e);
        if (isOutage(state)) {
            return unreachable(target, e);
        }
        return switch (state.substring(0, 2)) {
            case "22", "23", "54", "P0" ->
                Refusal.ofRow(withoutValues(state, messageOf(e)), String.valueOf(e.getMessage()));
            case "0A", "2B", "3F", "42" -> Refusal.ofTable(words(e) + " (" + state + ")");
            case "25" -> failed(target, e, "Give the address of a server that accepts writes.");
            default -> failed(target, e, "The stream goes on once that is put right.");
        };
    }

    private static String withoutValues(String state, @Nullable ServerErrorMessage message) {
        String what = switch (state) {
            case "22001" -> "a value is too long for its column";
            case "22003" -> "a number is too large for its column";
            case "23502" -> "a column that is NOT NULL would be NULL";
            case "23503" -> "it breaks a foreign key";
            case "23505" -> "another row has the same key";
            case "23514" -> "it breaks a check, or no partition takes it";
            default ->
                switch (state.substring(0, 2)) {
                    case "22" -> "a value does not suit its column's type";
                    case "23" -> "it breaks a constraint";
                    case "54" -> "it is too large for the table or for an index";
                    default -> "a trigger refuses it";
                };
        };
        String subject = message == null
                ? null
                : message.getConstraint() != null ? message.getConstraint() : message.getColumn();
        return "%s (%s%s)".formatted(what, subject == null ? "" : subject + ", ", state);
    }

    private static boolean isOutage(String state) {
        return state.startsWith("08") || state.startsWith("57P");
    }

    private static Problem unreachable(TargetSettings target, SQLException e) {
        return new Problem(
                Reason.SINK_UNREACHABLE,
                "Cannot reach PostgreSQL at %s: %s. Check host and port, and that it runs."
                        .formatted(
                                target.address(),
                                e.getCause() == null
                                        ? words(e)
                                        : Objects.requireNonNullElse(
                                                e.getCause().getMessage(), "it hung up")));
    }

    private static Problem failed(TargetSettings target, SQLException e, String remedy) {
        return new Problem(Reason.SINK_FAILED, "PostgreSQL at %s: %s. %s".formatted(target, words(e), remedy));
    }

    /** Without the detail and the context, which quote rows. */
    private static String words(SQLException e) {
        ServerErrorMessage message = messageOf(e);
        return String.valueOf(message == null ? e.getMessage() : message.getMessage())
                .replaceFirst("\\.$", "");
    }

    private static @Nullable ServerErrorMessage messageOf(SQLException e) {
        return e instanceof PSQLException known ? known.getServerErrorMessage() : null;
    }

    private static String stateOf(SQLException e) {
        String state = e.getSQLState();
        return state == null || state.length() < 2 ? "XX000" : state;
    }
}

package canal.worker.sink.redis.client;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.google.common.base.Throwables;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisDataException;

/** Turns failures into problems. A server's own words may quote a key, a value or a password, so few of them are passed on. */
public final class Failures {
    private static final Pattern DENIED_COMMAND = Pattern.compile("to run the '([-|\\w]+)' command");
    private static final Pattern UNKNOWN_COMMAND = Pattern.compile("^ERR unknown command ['`](\\w+)['`]");
    private static final Pattern HARMLESS = Pattern.compile(
            "^ERR (DB index is out of range|SELECT is not allowed in cluster mode|max number of clients)");

    private Failures() {}

    /** The first word of an error, such as WRONGTYPE. It is empty for any other reply. */
    public static String codeOf(@Nullable Object reply) {
        return reply instanceof JedisDataException error
                ? String.valueOf(error.getMessage()).split(" ", 2)[0]
                : "";
    }

    static Problem ofConnection(HostAndPort address, Exception failure) {
        Throwable root = Throwables.getRootCause(failure);
        if (Throwables.getCausalChain(failure).stream().anyMatch(SSLException.class::isInstance)) {
            return new Problem(
                    Reason.TLS_FAILED,
                    "TLS with Redis at %s failed: %s. Check that its certificate is for that name, and tls.caSecretRef and tls.clientCertificateSecretRef."
                            .formatted(address, root.getMessage()));
        }
        return new Problem(
                Reason.SINK_UNREACHABLE,
                "Redis at %s does not answer: %s. Check that it runs and can be reached, and that tls is set exactly if that port wants TLS."
                        .formatted(address, root instanceof UnknownHostException ? "no such host" : root.getMessage()));
    }

    public static Problem ofReply(HostAndPort address, JedisDataException error) {
        String code = codeOf(error);
        String message = String.valueOf(error.getMessage());
        Matcher denied = DENIED_COMMAND.matcher(message);
        Reason reason = switch (code) {
            case "WRONGPASS", "NOAUTH", "DENIED" -> Reason.LOGIN_REFUSED;
            case "NOPERM" -> Reason.GRANT_MISSING;
            case "LOADING", "CLUSTERDOWN", "MASTERDOWN" -> Reason.SINK_UNREACHABLE;
            default -> Reason.SINK_FAILED;
        };
        String what = switch (code) {
            case "WRONGPASS" -> "refuses the login. Check username and passwordSecretRef, and that the user is on";
            case "NOAUTH" -> "wants a login. Give passwordSecretRef, and username for an ACL user";
            case "DENIED" -> "is in protected mode. Give it a password, and name that in passwordSecretRef";
            case "NOPERM" ->
                denied.find()
                        ? "does not let the user run %1$s. Add +%1$s with ACL SETUSER".formatted(denied.group(1))
                        : "does not let the user touch a key. Run canal-worker check for the patterns to add with ACL SETUSER";
            case "LOADING" -> "is still loading its data. The stream goes on once that is done";
            case "CLUSTERDOWN", "MASTERDOWN" -> "has no primary for some keys. The stream goes on once it has";
            case "OOM" ->
                "has used all of its maxmemory. Raise that, or give the keys an expiry and the streams a maxLength";
            case "READONLY" -> "is a replica. Name the primary, or a sentinel";
            case "NOREPLICAS" -> "has fewer replicas than its min-replicas-to-write. Bring them back";
            case "MISCONF" -> "takes no writes, because it cannot save to its disk. See its log";
            case "BUSY" -> "is busy with a script. Wait, or end that with SCRIPT KILL";
            default -> otherError(code, message);
        };
        return new Problem(reason, "Redis at %s %s.".formatted(address, what));
    }

    /** Something other than this connection has changed the sink's state. The next connection finds out what. */
    static Problem stateChanged(HostAndPort address) {
        return new Problem(
                Reason.SINK_FAILED,
                "The bookmark in Redis at %s is not as this worker left it: another leader has taken over, or the server has lost data. Connecting again."
                        .formatted(address));
    }

    static Problem deposed(String key, String theirs, long ours) {
        return new Problem(
                Reason.LEADERSHIP_LOST,
                "Term %s writes to this Redis, so term %d may not. If the destination's state was restored from a backup, run: HSET %s epoch 0"
                        .formatted(theirs, ours, key));
    }

    private static String otherError(String code, String message) {
        Matcher unknown = UNKNOWN_COMMAND.matcher(message);
        if (unknown.find()) {
            return "does not know the command %s. The sink needs Redis 6 or later, or Valkey, with no proxy before it and no command renamed"
                    .formatted(unknown.group(1));
        }
        Matcher harmless = HARMLESS.matcher(message);
        return harmless.find()
                ? "answers \"%s\". Check the sink's database and the server's settings".formatted(harmless.group(1))
                : "answers with the error %s. See INFO commandstats there for the command that fails".formatted(code);
    }
}

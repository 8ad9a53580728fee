package canal.worker.sink.pulsar;

import static java.util.Objects.requireNonNullElse;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import java.io.IOException;
import java.net.URI;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.apache.pulsar.client.api.PulsarClientException;

/** Says what the client's exceptions mean, and what to do about them. */
final class Failures {
    private static final int MAX_QUOTED = 300;
    /** The client wraps a broker's words in JSON, with a request's number that would make each retry a new problem. */
    private static final Pattern WRAPPED = Pattern.compile("\"errorMsg\":\"(.*?)\",\"reqId\"");

    private final String broker;

    Failures(String broker) {
        this.broker = broker;
    }

    Problem problem(Reason reason, String rest) {
        return new Problem(reason, broker + " " + rest);
    }

    static boolean isFenced(Throwable failure) {
        return Throwables.getCausalChain(failure).stream()
                .anyMatch(PulsarClientException.ProducerFencedException.class::isInstance);
    }

    Problem of(Throwable failure, String topic) {
        return Throwables.getCausalChain(failure).stream()
                .flatMap(cause -> known(cause, topic).stream())
                .findFirst()
                .orElseGet(() -> problem(
                        Reason.SINK_UNREACHABLE,
                        "cannot be reached (%s). Check that it runs, that serviceUrl fits its listener, and that the addresses which the brokers advertise can be reached."
                                .formatted(words(Throwables.getRootCause(failure)))));
    }

    Problem ofAdmin(IOException failure, URI uri) {
        return failure instanceof SSLException
                ? tls(failure)
                : problem(
                        Reason.SINK_UNREACHABLE,
                        "does not answer at %s. Check adminUrl.".formatted(uri.getAuthority()));
    }

    private Optional<Problem> known(Throwable cause, String topic) {
        return Optional.ofNullable(
                switch (cause) {
                    case Problem problem -> problem;
                    case SSLException _ -> tls(cause);
                    case PulsarClientException.AuthenticationException _ ->
                        problem(
                                Reason.LOGIN_REFUSED,
                                "refused the login. Check tokenSecretRef, credentialsSecretRef or the client certificate, and that it has not expired.");
                    case PulsarClientException.AuthorizationException _ ->
                        problem(
                                Reason.GRANT_MISSING,
                                "does not let this role use %s. Check namespace, and grant the role produce there, and consume too unless createSubscription is false."
                                        .formatted(topic));
                    case PulsarClientException.TopicDoesNotExistException _,
                            PulsarClientException.NotFoundException _ ->
                        problem(
                                Reason.TOPIC_MISSING,
                                "has no topic %s, and does not create it. Create it, or set createTopics and adminUrl."
                                        .formatted(topic));
                    case PulsarClientException.ProducerFencedException _ ->
                        problem(
                                Reason.SINK_FAILED,
                                "has given %s to another producer. If that is no later leader, stop it, or set accessMode: Shared for both."
                                        .formatted(topic));
                    case PulsarClientException.ProducerBusyException _ ->
                        refusal(cause, topic, "Stop its other producers, or give all of them accessMode: Shared.");
                    case PulsarClientException.InvalidMessageException _ -> tooLarge(topic);
                    case PulsarClientException.NotAllowedException _
                    when words(cause).contains("message size") -> tooLarge(topic);
                    case PulsarClientException.NotAllowedException _
                    when words(cause).contains("subscription") ->
                        refusal(
                                cause,
                                topic,
                                "Create the subscription yourself, or set createSubscription: false if another keeps the messages.");
                    case PulsarClientException.ProducerBlockedQuotaExceededException _,
                            PulsarClientException.ProducerBlockedQuotaExceededError _ ->
                        refusal(
                                cause,
                                topic,
                                "Let the consumers of each subscription catch up, the sink's own included, or raise its backlog quota.");
                    case PulsarClientException.FeatureNotSupportedException _ ->
                        refusal(cause, topic, "Upgrade the brokers and proxies to Pulsar 4.");
                    case PulsarClientException.NotAllowedException _,
                            PulsarClientException.TopicTerminatedException _,
                            PulsarClientException.IncompatibleSchemaException _,
                            PulsarClientException.InvalidTopicNameException _ ->
                        refusal(
                                cause,
                                topic,
                                "Make the topic and its policies take plain bytes from this role, or name another.");
                    default -> null;
                });
    }

    private Problem tooLarge(String topic) {
        return problem(
                Reason.MESSAGE_TOO_LARGE,
                "refused a message for %s as too large. Lower maxMessageBytes, or raise maxMessageSize on the brokers or the topic."
                        .formatted(topic));
    }

    private Problem tls(Throwable cause) {
        return problem(
                Reason.TLS_FAILED,
                "failed in TLS (%s). Check tls, and the names in its certificate.".formatted(words(cause)));
    }

    private Problem refusal(Throwable cause, String topic, String remedy) {
        return problem(Reason.SINK_FAILED, "refused to write to %s (%s). %s".formatted(topic, words(cause), remedy));
    }

    private static String words(Throwable cause) {
        String text = requireNonNullElse(cause.getMessage(), "no answer");
        Matcher wrapped = WRAPPED.matcher(text);
        return quoted(wrapped.find() ? wrapped.group(1) : text);
    }

    static String quoted(String text) {
        return Ascii.truncate(text.strip().lines().findFirst().orElse(""), MAX_QUOTED, "...");
    }
}

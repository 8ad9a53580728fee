package canal.worker.sink.kafka;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.SinkThreads;
import canal.worker.sink.kafka.producer.BatchProducer;
import com.google.common.base.Throwables;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.jspecify.annotations.Nullable;

/** The clients of one connection, which are closed together, and what their failures mean to a user. */
final class KafkaClients implements AutoCloseable {
    private final KafkaClientSettings settings;
    private @Nullable Admin admin;
    private @Nullable BatchProducer producer;

    KafkaClients(KafkaClientSettings settings) {
        this.settings = settings;
    }

    Admin admin() {
        if (admin == null) {
            admin = Admin.create(settings.admin());
        }
        return admin;
    }

    BatchProducer openProducer(SinkThreads threads) {
        producer = new BatchProducer(settings.producer(), threads.platform());
        return producer;
    }

    BatchProducer openTransactionalProducer(String streamId, SinkThreads threads) {
        producer = new BatchProducer(settings.transactionalProducer(streamId), threads.platform());
        return producer;
    }

    /** The caller closes it. */
    Consumer<String, String> openCursorReader() {
        return new KafkaConsumer<>(settings.cursorReader());
    }

    /** Throws what the call failed with. */
    static <T> T await(Future<T> call) throws InterruptedException {
        try {
            return call.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e);
        }
    }

    Problem problem(Throwable failure) {
        // The client reports a token that could not be had as a refused login.
        if (Throwables.getRootCause(failure) instanceof Problem own
                && Throwables.getCausalChain(failure).stream().anyMatch(AuthenticationException.class::isInstance)) {
            return own;
        }
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            Problem known = recognize(cause);
            if (known != null) {
                return known;
            }
        }
        return problem(Reason.SINK_FAILED, "failed", Throwables.getRootCause(failure), "See the brokers' logs.");
    }

    private @Nullable Problem recognize(Throwable cause) {
        return switch (cause) {
            case SslAuthenticationException _ ->
                problem(
                        Reason.TLS_FAILED,
                        "failed the TLS handshake",
                        Throwables.getRootCause(cause),
                        "Check tls, and the names in the brokers' certificates.");
            case AuthenticationException _ ->
                problem(Reason.LOGIN_REFUSED, "refused the login", cause, settings.afterRefusedLogin());
            case AuthorizationException _ ->
                problem(Reason.GRANT_MISSING, "denied access", cause, "Grant the rights that docs/sinks.md lists.");
            case RecordTooLargeException _ ->
                problem(
                        Reason.MESSAGE_TOO_LARGE,
                        "refused a record",
                        cause,
                        "Lower maxMessageBytes, or raise the topic's max.message.bytes.");
            case InvalidRecordException _
            when String.valueOf(cause.getMessage()).contains("without key") ->
                problem(Reason.SINK_FAILED, "refused a record", cause, KafkaTopics.KEYS_REMEDY);
            case ProducerFencedException _, InvalidProducerEpochException _ ->
                problem(
                        Reason.SINK_FAILED,
                        "fenced this worker",
                        cause,
                        "If it still leads, it goes on from Kafka's cursor.");
            case ConfigException _
            when !String.valueOf(cause.getMessage()).contains("bootstrap.servers") ->
                problem(Reason.INVALID_SPEC, "cannot be used", cause, "Correct spec.sink.kafka.properties.");
            // The client takes a host name that does not resolve for a fault in its settings.
            case RetriableException _, ConfigException _ ->
                problem(
                        Reason.SINK_UNREACHABLE,
                        "does not answer",
                        cause,
                        "Check that it runs, and that bootstrapServers, tls and the credentials fit its listener.");
            default -> null;
        };
    }

    private Problem problem(Reason reason, String what, Throwable cause, String remedy) {
        return new Problem(reason, "%s %s (%s). %s".formatted(settings, what, cause.getMessage(), remedy), cause);
    }

    @Override
    public void close() {
        // An interrupted thread could not close them.
        boolean interrupted = Thread.interrupted();
        try {
            if (producer != null) {
                producer.close();
            }
        } finally {
            if (admin != null) {
                admin.close(Duration.ZERO);
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}

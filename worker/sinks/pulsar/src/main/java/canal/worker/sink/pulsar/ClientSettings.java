package canal.worker.sink.pulsar;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import canal.api.PulsarSpec;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.broker.BrokerCredentials;
import com.google.common.base.CharMatcher;
import com.google.common.primitives.Ints;
import java.io.ByteArrayInputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.apache.pulsar.client.api.Authentication;
import org.apache.pulsar.client.api.AuthenticationFactory;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.ProducerAccessMode;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SizeUnit;
import org.apache.pulsar.client.impl.ClientBuilderImpl;
import org.apache.pulsar.client.impl.ProducerBuilderImpl;
import org.apache.pulsar.client.impl.auth.AuthenticationBasic;
import org.apache.pulsar.client.impl.auth.AuthenticationDisabled;
import org.apache.pulsar.client.impl.auth.AuthenticationTls;
import org.jspecify.annotations.Nullable;

/** Turns a spec and its Secrets into the settings of Pulsar's client and producers, and of requests to the admin API. */
final class ClientSettings {
    /** The most bytes of several messages in one entry. */
    static final int BATCH_BYTES = 64 * 1024;

    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int KEEP_ALIVE_SECONDS = 15;
    private static final int MAX_BACKOFF_SECONDS = 2;
    private static final Pattern ADDRESS = Pattern.compile("\\[|[/,][0-9.]+([:,/]|$)");

    private final PulsarSpec spec;
    private final BrokerCredentials.@Nullable Login login;
    private final BrokerCredentials.Certificates certificates;
    private final @Nullable String token;
    private final String destination;
    private final int connectionMillis;
    private final int operationMillis;
    private final int keepAliveSeconds;

    ClientSettings(PulsarSpec spec, BrokerCredentials credentials, @Nullable String token, String destination) {
        this.spec = spec;
        this.login = credentials.login();
        this.certificates =
                credentials.tls() == null ? new BrokerCredentials.Certificates(null, null, null) : credentials.tls();
        this.token = token == null ? null : checked(token.strip());
        this.destination = destination;
        connectionMillis = property(PulsarSpec.CONNECTION_TIMEOUT, TIMEOUT_MILLIS);
        operationMillis = property(PulsarSpec.OPERATION_TIMEOUT, TIMEOUT_MILLIS);
        keepAliveSeconds = property(PulsarSpec.KEEP_ALIVE, KEEP_ALIVE_SECONDS);
        // For an address, the client checks the name that reverse DNS gives, which could be any with a public
        // certificate.
        if (spec.usesTls()
                && certificates.authorities() == null
                && ADDRESS.matcher(spec.serviceUrl()).find()) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "spec.sink.pulsar.serviceUrl: with TLS, give host names in place of IP addresses, or give tls.caSecretRef");
        }
    }

    PulsarClient newClient(Consumer<SSLException> onTlsFailure) throws PulsarClientException {
        var builder = new ClientBuilderImpl();
        builder.serviceUrl(spec.serviceUrl())
                .authentication(authentication())
                .enableTlsHostnameVerification(true)
                .connectionTimeout(connectionMillis, MILLISECONDS)
                .operationTimeout(operationMillis, MILLISECONDS)
                .keepAliveInterval(keepAliveSeconds, SECONDS)
                .maxBackoffInterval(MAX_BACKOFF_SECONDS, SECONDS)
                .ioThreads(1)
                .listenerThreads(1)
                // The runner bounds what is in flight.
                .memoryLimit(0, SizeUnit.BYTES);
        builder.getClientConfigurationData().setStatsIntervalSeconds(0);
        if (spec.listenerName() != null) {
            builder.listenerName(spec.listenerName());
        }
        if (spec.usesTls()) {
            builder.getClientConfigurationData().setTlsFactory(new FixedTls(certificates.context(), onTlsFailure));
        }
        return builder.build();
    }

    ProducerBuilder<byte[]> producer(PulsarClient client, String partition) {
        var builder = (ProducerBuilderImpl<byte[]>) client.newProducer();
        if (spec.createSubscription()) {
            builder.initialSubscriptionName(spec.subscription());
        }
        return builder.topic(partition)
                // With deduplication, a name that was used before would make new messages look like old ones.
                .producerName("canal." + destination + "." + UUID.randomUUID())
                .accessMode(
                        switch (spec.accessMode()) {
                            case EXCLUSIVE -> ProducerAccessMode.ExclusiveWithFencing;
                            case SHARED -> ProducerAccessMode.Shared;
                        })
                .compressionType(CompressionType.valueOf(spec.compression().name()))
                .batchingMaxBytes(BATCH_BYTES)
                // After a timeout the producer would go on with the next messages, and leave a gap.
                .sendTimeout(0, SECONDS)
                .maxPendingMessages(0)
                .blockIfQueueFull(true);
    }

    HttpClient newAdminClient() {
        return HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(Duration.ofMillis(connectionMillis))
                .sslContext(certificates.context().context())
                .build();
    }

    HttpRequest.Builder adminRequest() {
        var request = HttpRequest.newBuilder().timeout(Duration.ofMillis(operationMillis));
        if (token != null) {
            request.header("Authorization", "Bearer " + token);
        } else if (login != null) {
            byte[] account = (login.username() + ":" + login.password()).getBytes(UTF_8);
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(account));
        }
        return request;
    }

    private Authentication authentication() {
        if (token != null) {
            return AuthenticationFactory.token(token);
        }
        if (login != null) {
            var basic = new AuthenticationBasic();
            basic.configure(Map.of("userId", login.username(), "password", login.password()));
            return basic;
        }
        String certificate = certificates.certificate();
        String key = certificates.key();
        if (certificate == null || key == null) {
            return AuthenticationDisabled.INSTANCE;
        }
        return new AuthenticationTls(
                () -> new ByteArrayInputStream(certificate.getBytes(UTF_8)),
                () -> new ByteArrayInputStream(key.getBytes(UTF_8)));
    }

    private int property(String name, int otherwise) {
        String text = spec.properties().get(name);
        Integer value = text == null ? Integer.valueOf(otherwise) : Ints.tryParse(text.strip());
        if (value == null || value < 1) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "spec.sink.pulsar.properties: give " + name + " as a whole number of 1 or more");
        }
        return value;
    }

    /** An HTTP client would quote a header that it cannot send. */
    private static String checked(String token) {
        if (token.isEmpty() || !CharMatcher.inRange('!', '~').matchesAllOf(token)) {
            throw new Problem(
                    Reason.LOGIN_REFUSED,
                    "The Secret of spec.sink.pulsar.tokenSecretRef holds no token. Store the token alone, on one line.");
        }
        return token;
    }
}

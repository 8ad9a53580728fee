package canal.worker.debezium.avro;

import canal.api.SchemaRegistrySpec;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.broker.BrokerCredentials;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Ascii;
import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A client of Confluent's schema registry API. Each failure is a {@link Problem}, and the sink's runner tries again. */
public final class SchemaRegistry {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(15);
    private static final long MAX_ANSWER_BYTES = 4 * 1024 * 1024;
    private static final int MAX_QUOTED = 300;
    private static final int NO_SUCH_SUBJECT = 40401;
    private static final int NO_SUCH_SCHEMA = 40403;
    private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
    private static final ObjectMapper JSON = new ObjectMapper();

    private final String url;
    private final boolean register;
    private final BrokerCredentials.@Nullable Login login;

    /** It starts a thread, so it is made at the first request. */
    private final Supplier<HttpClient> client;

    private record Answer(int status, JsonNode body) {
        boolean isAboutSomethingMissing() {
            int code = body.path("error_code").asInt();
            return status == 404 && code >= NO_SUCH_SUBJECT && code <= NO_SUCH_SCHEMA;
        }
    }

    public SchemaRegistry(SchemaRegistrySpec spec, BrokerCredentials credentials) {
        url = spec.url().replaceFirst("/+$", "");
        register = spec.register();
        login = credentials.login();
        client = Suppliers.memoize(() -> {
            var builder =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(CONNECT_TIMEOUT);
            if (credentials.tls() != null) {
                builder.sslContext(credentials.tls().context().context());
            }
            return builder.build();
        });
    }

    /** Throws unless the registry answers as one, and takes the login. It changes nothing. */
    public void check(String subject) {
        Answer answer = send(path(subject) + "/versions", null);
        if (!answer.body().isArray() && !answer.isAboutSomethingMissing()) {
            throw unexpected(answer);
        }
    }

    /** Looks first, since a schema that is there already needs no right to write. */
    int idOf(String subject, String schema) {
        Answer answer = send(path(subject), schema);
        if (answer.status() == 404 && register) {
            answer = send(path(subject) + "/versions", schema);
        }
        if (answer.status() == 200 && answer.body().path("id").isInt()) {
            return answer.body().path("id").intValue();
        }
        if (answer.status() == 409) {
            throw refusal(
                    subject,
                    schema,
                    "it is not compatible with the earlier versions",
                    "Lower that subject's compatibility level, or delete the subject");
        }
        if (!register && answer.isAboutSomethingMissing()) {
            throw refusal(
                    subject, schema, "it is not registered", "Set schemaRegistry.register to true, or register it");
        }
        if (answer.status() == 422) {
            throw refusal(subject, schema, "it says \"" + quoted(answer) + '"', "Check the registry's mode and rules");
        }
        throw unexpected(answer);
    }

    @Override
    public String toString() {
        return "The schema registry at " + url;
    }

    private Problem refusal(String subject, String schema, String why, String remedy) {
        Answer latest = send(path(subject) + "/versions/latest", null);
        String changes =
                SchemaComparison.describe(parse(latest.body().path("schema").asText()), parse(schema));
        return new Problem(
                Reason.SCHEMA_REFUSED,
                "%s does not take the schema for subject %s: %s. %s%s. The stream then goes on by itself."
                        .formatted(this, subject, why, changes, remedy));
    }

    private Answer send(String path, @Nullable String schema) {
        var request =
                HttpRequest.newBuilder(URI.create(url + path)).header("Accept", MEDIA_TYPE + ", application/json");
        if (login != null) {
            byte[] pair = (login.username() + ":" + login.password()).getBytes(StandardCharsets.UTF_8);
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(pair));
        }
        if (schema != null) {
            request.header("Content-Type", MEDIA_TYPE)
                    .POST(HttpRequest.BodyPublishers.ofString(
                            JSON.createObjectNode().put("schema", schema).toString()));
        }
        HttpResponse<String> response = await(client.get()
                .sendAsync(
                        request.build(),
                        HttpResponse.BodyHandlers.limiting(HttpResponse.BodyHandlers.ofString(), MAX_ANSWER_BYTES)));
        int status = response.statusCode();
        if (status == 401 || status == 403) {
            throw new Problem(
                    Reason.LOGIN_REFUSED,
                    "%s answers %d. Check schemaRegistry.credentialsSecretRef, and that the account may read and write the subjects."
                            .formatted(this, status));
        }
        if (status >= 500 || status == 408 || status == 429) {
            throw unreachable("it answers " + status);
        }
        return new Answer(status, parse(response.body()));
    }

    /** A request's own timeout ends with the headers, and a body could still stall. */
    private HttpResponse<String> await(CompletableFuture<HttpResponse<String>> response) {
        try {
            return response.get(ANSWER_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (TimeoutException _) {
            throw unreachable("it has not answered in " + ANSWER_TIMEOUT.toSeconds() + " seconds");
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw unreachable("the request was interrupted");
        } catch (ExecutionException e) {
            if (Throwables.getCausalChain(e).stream().anyMatch(SSLException.class::isInstance)) {
                throw new Problem(
                        Reason.TLS_FAILED,
                        "%s fails the TLS handshake (%s). Check the URL's scheme and name, and schemaRegistry.tls."
                                .formatted(this, Throwables.getRootCause(e).getMessage()));
            }
            throw unreachable("the connection fails");
        } finally {
            response.cancel(true);
        }
    }

    private Problem unreachable(String why) {
        return new Problem(
                Reason.SINK_UNREACHABLE,
                "%s cannot be used: %s. Check that it runs and can be reached. Nothing is lost, and the stream goes on by itself."
                        .formatted(this, why));
    }

    private Problem unexpected(Answer answer) {
        return new Problem(
                Reason.SINK_FAILED,
                "%s answers %d, and not as Confluent's API would. Check schemaRegistry.url. Apicurio's ends in /apis/ccompat/v6 or /apis/ccompat/v7."
                        .formatted(this, answer.status()));
    }

    private static String quoted(Answer answer) {
        return Ascii.truncate(answer.body().path("message").asText().replaceAll("\\s+", " "), MAX_QUOTED, "...");
    }

    private static String path(String subject) {
        return "/subjects/" + URLEncoder.encode(subject, StandardCharsets.UTF_8).replace("+", "%20");
    }

    private static JsonNode parse(String text) {
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException _) {
            return JSON.missingNode();
        }
    }
}

package canal.worker.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.client5.http.ssl.HttpsSupport;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.http.io.support.ClassicRequestBuilder;
import org.apache.hc.core5.http.message.BasicHeader;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/** Speaks HTTP to OpenSearch or Elasticsearch, and turns failures into problems. Thread-safe. */
final class SearchServer implements AutoCloseable {
    private static final Timeout CONNECT = Timeout.ofSeconds(5);

    /** Longer than the server's own minute of waiting for a shard. */
    private static final Timeout ANSWER = Timeout.ofSeconds(90);

    /** Each level of a join or a cascade may hold one open while it works on what it has found. */
    private static final int MAX_CONNECTIONS = 80;

    private static final ContentType JSON = ContentType.create("application/json");
    private static final ContentType LINES = ContentType.create("application/x-ndjson");
    private static final int MAX_REASON = 400;
    private static final int MAX_ERROR_BYTES = 1 << 20;

    /** Reads an answer's body as it arrives. */
    interface Reader<T> {
        T read(HttpEntity body) throws IOException;
    }

    /** A body of JSON lines that is made as it is sent. */
    interface Lines {
        long length();

        void writeTo(OutputStream out) throws IOException;
    }

    /** What the server has said against a request, or against one item of it. */
    record Refusal(int status, String type, String reason) {
        static Refusal of(int status, JsonNode error) {
            JsonNode cause = error.path("caused_by").path("reason");
            return new Refusal(
                    status,
                    error.path("type").asText(""),
                    error.path("reason").asText(error.asText("")) + (cause.isTextual() ? ": " + cause.asText() : ""));
        }
    }

    /** A request's status is not 2xx. It is the cause of the problem that says so. */
    static final class RefusedException extends RuntimeException {
        private final transient Refusal refusal;

        RefusedException(Refusal refusal) {
            super(refusal.type(), null, false, false);
            this.refusal = refusal;
        }
    }

    private final String url;
    private final Consumer<String> detail;
    private final CloseableHttpClient client;

    /** @param detail takes what only the log may show */
    SearchServer(OpenSearchSettings settings, Consumer<String> detail) {
        this.url = CharMatcher.is('/').trimTrailingFrom(settings.spec().url());
        this.detail = detail;
        var connections = PoolingHttpClientConnectionManagerBuilder.create()
                .setMaxConnPerRoute(MAX_CONNECTIONS)
                .setMaxConnTotal(MAX_CONNECTIONS)
                .setDefaultConnectionConfig(ConnectionConfig.custom()
                        .setConnectTimeout(CONNECT)
                        .setSocketTimeout(ANSWER)
                        .setValidateAfterInactivity(TimeValue.ofSeconds(3))
                        .build());
        if (settings.tls() != null) {
            connections.setTlsSocketStrategy(new DefaultClientTlsStrategy(
                    settings.tls(), HostnameVerificationPolicy.BOTH, HttpsSupport.getDefaultHostnameVerifier()));
        }
        client = HttpClients.custom()
                .setConnectionManager(connections.build())
                .setDefaultHeaders(Stream.ofNullable(settings.authorization())
                        .map(value -> new BasicHeader(HttpHeaders.AUTHORIZATION, value, true))
                        .toList())
                .setDefaultRequestConfig(RequestConfig.custom()
                        .setAuthenticationEnabled(false)
                        .setProtocolUpgradeEnabled(false)
                        .build())
                .setUserAgent("canal-operator")
                .disableAutomaticRetries()
                .disableRedirectHandling()
                .disableCookieManagement()
                .disableContentCompression()
                .build();
    }

    /** The path of an index, or of those that a pattern matches. */
    static String path(String index) {
        return "/" + URLEncoder.encode(index, UTF_8);
    }

    static Optional<Refusal> refusalIn(Problem problem) {
        return problem.getCause() instanceof RefusedException refused ? Optional.of(refused.refusal) : Optional.empty();
    }

    /** Empty if the server answers with that status. */
    static <T> Optional<T> unless(int status, Supplier<T> request) {
        try {
            return Optional.of(request.get());
        } catch (Problem problem) {
            if (refusalIn(problem).filter(refusal -> refusal.status() == status).isEmpty()) {
                throw problem;
            }
            return Optional.empty();
        }
    }

    JsonNode call(String method, String path, @Nullable JsonNode body) {
        return call(method, path, body, SearchServer::tree);
    }

    <T> T call(String method, String path, @Nullable JsonNode body, Reader<T> reader) {
        return execute(method, path, body == null ? null : new ByteArrayEntity(Json.bytes(body), JSON), reader);
    }

    <T> T stream(String path, Lines body, Reader<T> reader) {
        return execute("POST", path, new EntityTemplate(body.length(), LINES, null, body::writeTo), reader);
    }

    /** Sends the pieces one after another, from where they lie. */
    JsonNode send(String method, String path, List<ByteBuffer> pieces, boolean lines) {
        long length = pieces.stream().mapToLong(ByteBuffer::remaining).sum();
        var body = new EntityTemplate(length, lines ? LINES : JSON, null, socket -> {
            var out = new BufferedOutputStream(socket, 1 << 16);
            for (ByteBuffer piece : pieces) {
                out.write(piece.array(), piece.arrayOffset() + piece.position(), piece.remaining());
            }
            out.flush();
        });
        return execute(method, path, body, SearchServer::tree);
    }

    /** @param mayQuoteRows whether the server's words must stay out of the status */
    Problem problem(String request, Refusal refusal, boolean mayQuoteRows) {
        String reason = Ascii.truncate(refusal.reason(), MAX_REASON, "...");
        String said = refusal.status() + " " + refusal.type();
        if (mayQuoteRows && refusal.status() == HttpStatus.SC_BAD_REQUEST) {
            detail.accept("%s: %s: %s".formatted(request, said, reason));
            said += " (the worker's log has its words)";
        } else if (!reason.isEmpty()) {
            said += ": " + reason;
        }
        String remedy = switch (refusal.status()) {
            case HttpStatus.SC_UNAUTHORIZED -> "Check the sink's credentialsSecretRef or apiKeySecretRef.";
            case HttpStatus.SC_FORBIDDEN ->
                "Lift any block on the index, and give the account the grants that canal-worker check names.";
            case HttpStatus.SC_REQUEST_TOO_LONG -> "Raise http.max_content_length, or exclude the largest columns.";
            case HttpStatus.SC_TOO_MANY_REQUESTS -> "Check the cluster's load and free disk space.";
            default -> "Check the sink's url, and the cluster's health and log.";
        };
        return new Problem(
                refusal.status() >= HttpStatus.SC_BAD_GATEWAY ? Reason.SINK_UNREACHABLE : Reason.SINK_FAILED,
                "%s answers %s with %s. %s".formatted(url, request, said.strip(), remedy),
                new RefusedException(refusal));
    }

    @Override
    public void close() {
        client.close(CloseMode.IMMEDIATE);
    }

    @Override
    public String toString() {
        return url;
    }

    private <T> T execute(String method, String path, @Nullable HttpEntity body, Reader<T> reader) {
        ClassicHttpRequest request = ClassicRequestBuilder.create(method)
                .setUri(url + path)
                .setEntity(body)
                .build();
        try {
            return client.execute(request, answer -> {
                if (answer.getCode() >= HttpStatus.SC_REDIRECTION || answer.getEntity() == null) {
                    boolean hasRows = path.contains("/_search") || path.contains("/_bulk") || path.contains("/_doc");
                    throw problem(method + " " + path.split("\\?", -1)[0], refusal(answer), hasRows);
                }
                return reader.read(answer.getEntity());
            });
        } catch (JsonProcessingException _) {
            throw new Problem(
                    Reason.SINK_FAILED,
                    "%s does not answer with JSON. Give the url of OpenSearch or Elasticsearch itself, usually on port 9200."
                            .formatted(url));
        } catch (SSLException e) {
            throw new Problem(
                    Reason.TLS_FAILED,
                    "TLS with %s failed: %s. Check that it serves https, that tls.caSecretRef has its authority, and that its certificate has this host's name."
                            .formatted(url, Throwables.getRootCause(e).getMessage()));
        } catch (IOException e) {
            throw new Problem(
                    Reason.SINK_UNREACHABLE,
                    "Cannot reach %s: %s. Check that it runs, and the url's scheme, host and port."
                            .formatted(url, e.getMessage()));
        }
    }

    private static Refusal refusal(ClassicHttpResponse answer) throws IOException {
        HttpEntity body = answer.getEntity();
        try {
            byte[] bytes = body == null ? new byte[0] : body.getContent().readNBytes(MAX_ERROR_BYTES);
            return Refusal.of(answer.getCode(), Json.MAPPER.readTree(bytes).path("error"));
        } catch (JsonProcessingException _) {
            // A proxy's own page.
            return new Refusal(answer.getCode(), "", "");
        }
    }

    private static JsonNode tree(HttpEntity body) throws IOException {
        return Json.MAPPER.readTree(body.getContent());
    }
}

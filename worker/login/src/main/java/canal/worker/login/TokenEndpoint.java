package canal.worker.login;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Throwables;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * A service that hands out tokens or keys over HTTP. It follows no redirect, and its answers are never quoted, since they
 * may hold what was sent.
 *
 * @param name what messages call it
 * @param tls null to trust the Java runtime's authorities
 */
record TokenEndpoint(String name, URI url, @Nullable SSLContext tls) {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int MAX_ANSWER_BYTES = 256 * 1024;
    private static final ObjectMapper JSON = new ObjectMapper();

    record Answer(int status, String body) {
        boolean isOk() {
            return status == 200;
        }

        @Override
        public String toString() {
            return "HTTP " + status;
        }
    }

    Answer get(Map<String, String> headers) {
        return send(HttpRequest.newBuilder(url), headers);
    }

    Answer post(Map<String, String> form, Map<String, String> headers) {
        String body = form.entrySet().stream()
                .map(field -> field.getKey() + "=" + URLEncoder.encode(field.getValue(), UTF_8))
                .collect(joining("&"));
        return send(
                HttpRequest.newBuilder(url)
                        .header("Content-Type", "application/x-www-form-urlencoded")
                        .POST(HttpRequest.BodyPublishers.ofString(body)),
                headers);
    }

    /** A missing node for what is not JSON. The parser's own message would quote the text. */
    static JsonNode json(String text) {
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException _) {
            return MissingNode.getInstance();
        }
    }

    /** @param code the service's name for the error, or empty */
    Problem refusal(Answer answer, String code, String remedy) {
        String cause = answer + (code.isEmpty() ? "" : ", " + code);
        return answer.status() >= 500 || answer.status() == 429
                ? problem("is not serving us (" + cause + ")", "It is asked again.")
                : problem("refused the request (" + cause + ")", remedy);
    }

    Problem problem(String what, String remedy) {
        return new Problem(
                Reason.TOKEN_UNAVAILABLE,
                "Cannot get a token: %s at %s%s %s. %s"
                        .formatted(name, url.getHost(), url.getPort() < 0 ? "" : ":" + url.getPort(), what, remedy));
    }

    private Answer send(HttpRequest.Builder request, Map<String, String> headers) {
        headers.forEach(request::header);
        var builder = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
        HttpClient client = (tls == null ? builder : builder.sslContext(tls)).build();
        try {
            var response = client.sendAsync(
                            request.build(), BodyHandlers.limiting(BodyHandlers.ofString(UTF_8), MAX_ANSWER_BYTES))
                    .get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            return new Answer(response.statusCode(), response.body());
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw problem("was not waited for", "The worker is stopping.");
        } catch (ExecutionException | TimeoutException e) {
            if (Throwables.getCausalChain(e).stream().anyMatch(SSLException.class::isInstance)) {
                throw problem("failed the TLS handshake", "Check the name in its certificate, and who has signed it.");
            }
            throw problem("gives no usable answer", "Check its address, and that the worker may reach it.");
        } finally {
            client.shutdownNow();
        }
    }
}

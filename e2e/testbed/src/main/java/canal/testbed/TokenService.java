package canal.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** Stands in on loopback for an OAuth issuer, for AWS STS or for the agent of EKS Pod Identity. */
public final class TokenService implements AutoCloseable {
    /** @param authorization the header, or empty */
    public record Request(String method, String authorization, Map<String, String> form) {}

    public record Reply(int status, String body) {}

    private final List<Request> requests = new CopyOnWriteArrayList<>();
    private final HttpServer server;
    private volatile Function<Request, Reply> replies;

    public TokenService(Function<Request, Reply> replies) {
        this.replies = replies;
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", this::serve);
        server.start();
    }

    public static Reply accessToken(String token, long seconds) {
        return new Reply(
                200, "{\"access_token\":\"%s\",\"token_type\":\"Bearer\",\"expires_in\":%d}".formatted(token, seconds));
    }

    /** What STS answers to AssumeRoleWithWebIdentity. The secret key and the session token are made from the id. */
    public static Reply assumedRole(String keyId, Instant expiry) {
        return new Reply(200, """
                <AssumeRoleWithWebIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/">
                  <AssumeRoleWithWebIdentityResult>
                    <Credentials>
                      <SessionToken>%s</SessionToken>
                      <SecretAccessKey>secret-of-%s</SecretAccessKey>
                      <Expiration>%s</Expiration>
                      <AccessKeyId>%s</AccessKeyId>
                    </Credentials>
                  </AssumeRoleWithWebIdentityResult>
                </AssumeRoleWithWebIdentityResponse>
                """.formatted(sessionToken(keyId), keyId, expiry, keyId));
    }

    /** What a container credentials endpoint answers. */
    public static Reply containerKeys(String keyId, Instant expiry) {
        return new Reply(
                200,
                "{\"AccessKeyId\":\"%s\",\"SecretAccessKey\":\"secret-of-%s\",\"Token\":\"%s\",\"Expiration\":\"%s\"}"
                        .formatted(keyId, keyId, sessionToken(keyId), expiry));
    }

    /** As long as a real one, and with the same awkward characters. */
    public static String sessionToken(String keyId) {
        return "session-of-" + keyId + "a/+".repeat(300) + "==";
    }

    /** A JSON Web Token with no signature, which Kafka's default validator takes. */
    public static String unsignedJwt(String claims) {
        Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
        return base64.encodeToString("{\"alg\":\"none\"}".getBytes(UTF_8)) + "."
                + base64.encodeToString(claims.getBytes(UTF_8)) + ".";
    }

    /** The fields of a form, or of a URL's query. */
    public static Map<String, String> fields(String encoded) {
        var fields = new HashMap<String, String>();
        for (String field : encoded.split("&", -1)) {
            String[] parts = field.split("=", 2);
            if (parts.length == 2) {
                fields.put(parts[0], URLDecoder.decode(parts[1], UTF_8));
            }
        }
        return fields;
    }

    public URI url() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/token");
    }

    public void replyWith(Function<Request, Reply> changed) {
        replies = changed;
    }

    public List<Request> requests() {
        return List.copyOf(requests);
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            var request = new Request(
                    exchange.getRequestMethod(),
                    Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst("Authorization"), ""),
                    fields(new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
            requests.add(request);
            Reply reply = replies.apply(request);
            exchange.sendResponseHeaders(reply.status(), 0);
            exchange.getResponseBody().write(reply.body().getBytes(UTF_8));
        }
    }
}

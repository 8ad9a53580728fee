package canal.e2e.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import canal.testbed.OpenSearchServer;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;

/** A proxy before the real server, on loopback. It stands in for the server's security, and causes faults. */
final class Front implements AutoCloseable {
    /** @param path with its query */
    record Request(String method, String path, String body, String authorization) {
        boolean isBulk() {
            return path.contains("/_bulk?require_alias");
        }
    }

    record Answer(int status, String body) {
        static Answer error(int status, String type) {
            return new Answer(
                    status, "{\"error\": {\"type\": \"%s\", \"reason\": \"from the front\"}}".formatted(type));
        }
    }

    private final OpenSearchServer server;
    private final HttpServer http;
    private volatile Function<Request, Answer> handler = this::forward;

    Front(OpenSearchServer server) {
        this(server, null);
    }

    Front(OpenSearchServer server, SSLContext tls) {
        this.server = server;
        var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try {
            http = tls == null ? HttpServer.create(address, 0) : HttpsServer.create(address, 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (http instanceof HttpsServer https) {
            https.setHttpsConfigurator(new HttpsConfigurator(tls));
        }
        http.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        http.createContext("/", this::serve);
        http.start();
    }

    String url() {
        return (http instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + http.getAddress().getPort();
    }

    void handle(Function<Request, Answer> next) {
        handler = next;
    }

    Answer forward(Request request) {
        HttpResponse<String> answer = server.send(request.method(), request.path(), request.body());
        return new Answer(answer.statusCode(), answer.body());
    }

    /** Lets some of a bulk request's writes through, and then fails it. */
    Answer cutShort(Request bulk, Random random) {
        String some = Stream.of(bulk.body().split("(?m)^(?=\\{\"(index|delete)\":\\{\"_id\")"))
                .filter(_ -> random.nextBoolean())
                .collect(joining());
        server.send(bulk.method(), bulk.path(), some);
        return Answer.error(503, "cut_short");
    }

    @Override
    public void close() {
        http.stop(0);
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Answer answer = handler.apply(new Request(
                    exchange.getRequestMethod(),
                    exchange.getRequestURI().toString(),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8),
                    exchange.getRequestHeaders()
                            .getOrDefault("Authorization", List.of(""))
                            .getFirst()));
            byte[] body = answer.body().getBytes(UTF_8);
            exchange.sendResponseHeaders(answer.status(), body.length);
            exchange.getResponseBody().write(body);
        }
    }
}

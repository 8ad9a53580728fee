package canal.e2e;

import canal.testbed.MysqlServer;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A CanalDestination and its Secrets. Each change gives a new manifest. */
public final class Manifest {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final ObjectNode destination;
    private final Map<String, Map<String, String>> secrets;

    private Manifest(ObjectNode destination, Map<String, Map<String, String>> secrets) {
        this.destination = destination;
        this.secrets = secrets;
    }

    /** Reads a server as its capture account, and prints to standard output. */
    public static Manifest of(String name, MysqlServer server) {
        return of(name, server.host(), server.port());
    }

    public static Manifest of(String name, String host, int port) {
        var source = Map.of("host", host, "port", port, "username", MysqlServer.CAPTURE_USER);
        return new Manifest(resource("canal-operator.io/v1alpha1", "CanalDestination", name), Map.of())
                .with("sources", List.of(source))
                .with("sources/0/passwordSecretRef", Map.of("name", name + "-mysql", "key", "password"))
                .withSecret(name + "-mysql", Map.of("password", MysqlServer.CAPTURE_PASSWORD))
                .with("sink", Map.of("stdout", Map.of()));
    }

    /** The CanalDestination in a file, without its Secrets. */
    public static Manifest read(Path file) {
        try (MappingIterator<ObjectNode> documents =
                new YAMLMapper().readerFor(ObjectNode.class).readValues(file.toFile())) {
            return documents.readAll().stream()
                    .filter(document -> document.path("kind").asText().equals("CanalDestination"))
                    .map(destination -> new Manifest(destination, Map.of()))
                    .findFirst()
                    .orElseThrow();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sets a field of the spec, such as {@code sources/0/start/from}, to a scalar, list or map. */
    public Manifest with(String path, Object value) {
        ObjectNode changed = destination.deepCopy();
        var field = JsonPointer.compile("/spec/" + path);
        changed.withObject(field.head()).set(field.last().getMatchingProperty(), JSON.valueToTree(value));
        return new Manifest(changed, secrets);
    }

    public Manifest withSecret(String name, Map<String, String> values) {
        var changed = new LinkedHashMap<>(secrets);
        changed.put(name, values);
        return new Manifest(destination, changed);
    }

    /** With a list of sinks in place of the one. */
    public Manifest withSinks(List<? extends Map<String, ?>> sinks) {
        Manifest changed = with("sinks", sinks);
        changed.destination.withObjectProperty("spec").remove("sink");
        return changed;
    }

    /** Serves any client. */
    public Manifest withTcp(int port) {
        return with("sink", Map.of("tcp", Map.of("port", port, "anonymous", true)));
    }

    public Manifest withTcp(int port, String username, String password) {
        String secret = name() + "-clients";
        return with("sink", Map.of("tcp", Map.of("port", port, "credentialsSecretRef", Map.of("name", secret))))
                .withSecret(secret, Map.of("username", username, "password", password));
    }

    public Manifest including(String... patterns) {
        return with("tables/include", List.of(patterns));
    }

    public Manifest startingAt(MysqlServer.Position position) {
        return with("sources/0/start", Map.of("file", position.file(), "offset", position.offset()));
    }

    public String name() {
        return destination.at("/metadata/name").asText();
    }

    /** A field of the spec. */
    public JsonNode at(String path) {
        return destination.requiredAt("/spec/" + path);
    }

    public int tcpPort() {
        return at("sink/tcp/port").asInt();
    }

    /** The file's text. Each document is JSON, which is YAML too. */
    public String yaml() {
        Stream<ObjectNode> secretDocuments = secrets.entrySet().stream()
                .map(secret -> resource("v1", "Secret", secret.getKey()).putPOJO("stringData", secret.getValue()));
        return Stream.concat(secretDocuments, Stream.of(destination))
                .map(JsonNode::toPrettyString)
                .collect(Collectors.joining("\n---\n", "", "\n"));
    }

    private static ObjectNode resource(String apiVersion, String kind, String name) {
        ObjectNode resource =
                JSON.createObjectNode().put("apiVersion", apiVersion).put("kind", kind);
        resource.putObject("metadata").put("name", name);
        return resource;
    }
}

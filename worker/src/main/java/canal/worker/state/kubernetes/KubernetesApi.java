package canal.worker.state.kubernetes;

import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The few requests that a worker makes, each on one named object, each sent once and with a deadline. An object is
 * given as a stub that has its name and namespace. A request that fails is a {@link Problem}.
 */
public final class KubernetesApi implements AutoCloseable {
    private final KubernetesClient client;

    public KubernetesApi(Config config, Duration requestTimeout) {
        config.setRequestTimeout((int) requestTimeout.toMillis());
        config.setConnectionTimeout((int) requestTimeout.toMillis());
        config.setRequestRetryBackoffLimit(0);
        config.setWatchReconnectLimit(0);
        // A request that times out then takes its connection with it, where HTTP/2 would go on using a dead one.
        config.setHttp2Disable(true);
        client = new KubernetesClientBuilder().withConfig(config).build();
    }

    public <T extends HasMetadata> Optional<T> get(T stub) {
        return Optional.ofNullable(
                send("read", stub, () -> client.resource(stub).get()));
    }

    /** Creates the object unless it exists. It is a server-side apply, because RBAC cannot grant a POST by name. */
    <T extends HasMetadata> T ensure(T stub) {
        return send(
                "create",
                stub,
                () -> client.resource(stub)
                        .fieldManager("canal-worker")
                        .forceConflicts()
                        .serverSideApply());
    }

    /** Applies a merge patch. Empty if the object is gone, or is not at the resource version that the patch names. */
    public <T extends HasMetadata> Optional<T> patch(T stub, ObjectNode patch) {
        Resource<T> resource = client.resource(stub);
        return sendIfAsExpected(
                "write", stub, () -> resource.patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString()));
    }

    static ObjectNode patchOf(String resourceVersion) {
        ObjectNode patch = JsonNodeFactory.instance.objectNode();
        patch.putObject("metadata").put("resourceVersion", resourceVersion);
        return patch;
    }

    void delete(HasMetadata stub, String resourceVersion) {
        sendIfAsExpected(
                "delete",
                stub,
                () -> client.resource(stub).lockResourceVersion(resourceVersion).delete());
    }

    /** The listener gets the object as it is now and after each change, and nothing in place of a deleted one. */
    public <T extends HasMetadata> ObjectWatch watch(Class<T> type, T stub, Consumer<Optional<T>> listener) {
        ObjectMeta metadata = stub.getMetadata();
        return ObjectWatch.start(
                client.resources(type)
                        .inNamespace(metadata.getNamespace())
                        .withField("metadata.name", metadata.getName()),
                listener);
    }

    private static <R> Optional<R> sendIfAsExpected(String verb, HasMetadata stub, Supplier<R> request) {
        return send(verb, stub, () -> {
            try {
                return Optional.of(request.get());
            } catch (KubernetesClientException e) {
                if (e.getCode() == HTTP_CONFLICT || e.getCode() == HTTP_NOT_FOUND) {
                    return Optional.empty();
                }
                throw e;
            }
        });
    }

    private static <R> R send(String verb, HasMetadata stub, Supplier<R> request) {
        try {
            return request.get();
        } catch (KubernetesClientException e) {
            Object cause = e.getStatus() == null
                    ? Throwables.getRootCause(e)
                    : e.getStatus().getMessage();
            String remedy = e.getCode() == HTTP_FORBIDDEN
                    ? "Check the namespace's quotas, and that the operator runs: it keeps the workers' Role."
                    : "Check the API server and the network to it. The worker keeps trying.";
            throw new Problem(
                    Reason.STATE_UNREACHABLE,
                    "Cannot %s %s (%s). %s".formatted(verb, describe(stub), cause, remedy),
                    e);
        }
    }

    static String describe(HasMetadata stub) {
        return "%s %s/%s"
                .formatted(
                        stub.getKind(),
                        stub.getMetadata().getNamespace(),
                        stub.getMetadata().getName());
    }

    @Override
    public void close() {
        client.close();
    }
}

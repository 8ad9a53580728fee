package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import java.util.Map;

public record ServiceOptions(
        @JsonPropertyDescription("The Service's type.") @Default("ClusterIP")
        Type type,

        @JsonPropertyDescription("Annotations, such as those that a load balancer reads.")
        Map<String, String> annotations) {

    public static final ServiceOptions DEFAULT = new ServiceOptions(Type.CLUSTER_IP, Map.of());

    public ServiceOptions {
        type = requireNonNullElse(type, Type.CLUSTER_IP);
        annotations = Defaults.map(annotations);
    }

    public enum Type {
        @JsonProperty("ClusterIP")
        CLUSTER_IP,
        @JsonProperty("NodePort")
        NODE_PORT,
        @JsonProperty("LoadBalancer")
        LOAD_BALANCER
    }
}

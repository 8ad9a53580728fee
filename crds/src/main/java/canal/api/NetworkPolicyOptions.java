package canal.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import java.util.List;

public record NetworkPolicyOptions(
        @JsonPropertyDescription("Who may reach the tcp sink, as the \"from\" of a NetworkPolicy. By default nobody.")
        List<NetworkPolicyPeer> clients,

        @JsonPropertyDescription("Who may reach the metrics and the status, besides the operator. By default nobody.")
        List<NetworkPolicyPeer> monitors) {

    public NetworkPolicyOptions {
        clients = Defaults.list(clients);
        monitors = Defaults.list(monitors);
    }
}

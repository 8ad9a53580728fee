package canal.operator.desired;

import canal.api.CanalDestination;
import canal.api.Names;
import canal.api.ServiceOptions;
import canal.api.SinkSpec;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;

/** Routes clients to whichever pod has labelled itself the leader. */
public final class ClientService {
    /** The target is a name, so that the Service reaches old and new pods while a change of port rolls out. */
    static final String PORT_NAME = "canal";

    private ClientService() {}

    public static Service desired(CanalDestination destination, SinkSpec.Tcp tcp) {
        Names names = Metadata.names(destination);
        ServiceOptions options = destination.getSpec().service();
        return new ServiceBuilder()
                .withMetadata(Metadata.owned(destination, names.service())
                        .withAnnotations(options.annotations())
                        .build())
                .withNewSpec()
                .withType(
                        switch (options.type()) {
                            case CLUSTER_IP -> "ClusterIP";
                            case NODE_PORT -> "NodePort";
                            case LOAD_BALANCER -> "LoadBalancer";
                        })
                .addToSelector(names.selector())
                .addToSelector(Names.ROLE_LABEL, Names.LEADER)
                // A dead leader's pod refuses a client at once. With no endpoint at all, a client's first packet may go
                // unanswered, and kube-proxy, which makes one update a second, would use it up on that empty state.
                .withPublishNotReadyAddresses(true)
                .addNewPort()
                .withName(PORT_NAME)
                .withProtocol("TCP")
                // Our server speaks first, so a mesh that waits for the client to tell the protocol would wait for
                // ever.
                .withAppProtocol("tcp")
                .withPort(tcp.port())
                .withTargetPort(new IntOrString(PORT_NAME))
                .endPort()
                .endSpec()
                .build();
    }
}

package canal.e2e.chaos;

import canal.e2e.cluster.LocalNode;
import canal.testbed.Scratch;
import java.util.List;

/** Drops every packet between one pod and one port of the node, in the node's private network, until it is closed. */
final class Partition implements AutoCloseable {
    private final Scratch folder = new Scratch("partition");
    private final List<String> rules;

    Partition(LocalNode node, String podAddress, int port) {
        rules = List.of(
                "INPUT -s %s -d %s -p tcp --dport %d -j DROP".formatted(podAddress, node.bindAddress(), port),
                "OUTPUT -d %s -s %s -p tcp --sport %d -j DROP".formatted(podAddress, node.bindAddress(), port));
        iptables("--insert");
    }

    private void iptables(String action) {
        rules.forEach(rule -> folder.run(List.of(("/usr/sbin/iptables --wait " + action + " " + rule).split(" "))));
    }

    @Override
    public void close() {
        iptables("--delete");
        folder.close();
    }
}

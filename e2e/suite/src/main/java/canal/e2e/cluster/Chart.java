package canal.e2e.cluster;

import canal.testbed.Tools;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.stream.Stream;

/** The product as a user installs it: the images of {@code make images}, and the chart. */
public final class Chart {
    public static final String RELEASE = "canal-operator";
    public static final String NAMESPACE = "canal-system";

    private final Kubectl kubectl;

    private Chart(Kubectl kubectl) {
        this.kubectl = kubectl;
    }

    public static Chart install(Cluster cluster) {
        for (String image : List.of("operator", "worker")) {
            cluster.load(Tools.repository().resolve("dist/images/" + image + ".tar"));
        }
        var chart = new Chart(cluster.kubectl(NAMESPACE).createNamespace());
        chart.upgrade();
        return chart;
    }

    /** Gives the release these values, such as {@code operator.replicas=2}, and the defaults for all others. */
    public void upgrade(String... values) {
        String chart = Tools.repository().resolve("charts/canal-operator").toString();
        kubectl.helm(Stream.concat(
                        Stream.of("upgrade", RELEASE, chart, "--install", "--reset-values", "--wait"),
                        Stream.of(values).map(value -> "--set=" + value))
                .toArray(String[]::new));
    }

    public Kubectl kubectl() {
        return kubectl;
    }

    public List<Pod> pods() {
        return kubectl.pods("app.kubernetes.io/instance=" + RELEASE);
    }

    public String log() {
        return kubectl.run("logs", "--selector=app.kubernetes.io/instance=" + RELEASE, "--tail=100", "--prefix");
    }
}

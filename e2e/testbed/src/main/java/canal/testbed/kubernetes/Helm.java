package canal.testbed.kubernetes;

import canal.testbed.Scratch;
import canal.testbed.Tools;
import java.util.ArrayList;
import java.util.List;

/** Renders the chart, with no cluster. */
public final class Helm {
    static final String RELEASE = "canal-operator";

    private Helm() {}

    /** Gives the manifests, or throws Helm's refusal. */
    public static String template(String... options) {
        try (var folder = new Scratch("helm")) {
            var command = new ArrayList<>(List.of(
                    "env",
                    "-i",
                    "HOME=" + folder.resolve("home"),
                    Etcd.binary("helm"),
                    "template",
                    RELEASE,
                    Tools.repository().resolve("charts/canal-operator").toString(),
                    "--namespace=default",
                    "--kube-version=1.34"));
            command.addAll(List.of(options));
            return folder.run(command);
        }
    }
}

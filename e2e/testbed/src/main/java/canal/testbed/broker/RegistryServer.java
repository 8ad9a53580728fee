package canal.testbed.broker;

import canal.testbed.Daemon;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import java.util.List;

/** Apicurio's schema registry, which keeps its schemas in memory. */
public final class RegistryServer implements AutoCloseable {
    private static final String NAME = "apicurio-registry-app-2.3.1.Final";

    private final Scratch folder = new Scratch("registry");
    private final Daemon daemon;

    public RegistryServer(int port) {
        folder.run(List.of(
                "tar",
                "xzf",
                Tools.prefix("apicurio").resolve("lib/" + NAME + "-all.tar.gz").toString()));
        daemon = Daemon.logging(
                "Listening on: http://127.0.0.1:" + port,
                folder,
                Jvm.command(
                        "apicurio",
                        "-Dquarkus.http.host=127.0.0.1",
                        "-Dquarkus.http.port=" + port,
                        "-jar",
                        folder.resolve(NAME + "-runner.jar").toString()));
    }

    /** Where one on that port serves Confluent's API. */
    public static String url(int port) {
        return "http://127.0.0.1:" + port + "/apis/ccompat/v6";
    }

    @Override
    public void close() {
        daemon.kill();
        folder.close();
    }
}

package canal.e2e.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.api.WorkerReport;
import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.MysqlServer;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The parts of a spec for groups, standbys and operations. */
public final class Specs {
    static final String HASH_KEY = "a-key-that-only-tests-use";

    private Specs() {}

    public static Manifest withHashKey(Manifest manifest) {
        return manifest.with("tables/hashKeySecretRef", Map.of("name", "masks", "key", "key"))
                .withSecret("masks", Map.of("key", HASH_KEY));
    }

    /** What a mask with Hash makes of that text, under that key. */
    public static String hashOf(String text) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(HASH_KEY.getBytes(UTF_8), "HmacSHA256"));
            return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public static Manifest withStandby(Manifest manifest, int source, MysqlServer standby) {
        return manifest.with(
                        "sources/" + source + "/standbys",
                        List.of(Map.of("host", standby.host(), "port", standby.port())))
                .with("sources/" + source + "/failover/afterProbes", 1);
    }

    /** The sources are named a, b, c and so on. */
    public static Manifest group(Manifest manifest, List<MysqlServer> servers) {
        var sources = new ArrayList<Map<String, ?>>();
        for (MysqlServer server : servers) {
            sources.add(Map.of(
                    "name", Character.toString('a' + sources.size()),
                    "host", server.host(),
                    "port", server.port(),
                    "username", MysqlServer.CAPTURE_USER,
                    "passwordSecretRef", Map.of("name", manifest.name() + "-mysql", "key", "password")));
        }
        return manifest.with("sources", sources);
    }

    /** Restarts the worker with this one operation in its spec, as a rollout does, and gives the outcome. */
    public static WorkerReport.Operation operate(Worker worker, String name, String kind, Map<String, ?> arguments) {
        worker.restart(worker.manifest().with("operations", List.of(Map.of("name", name, kind, arguments))));
        return worker.awaitReport(
                        "deal with " + name, report -> !report.operations().isEmpty())
                .operations()
                .getFirst();
    }

    public static Map<String, ?> place(MysqlServer.Position position) {
        return Map.of("file", position.file(), "offset", position.offset());
    }
}

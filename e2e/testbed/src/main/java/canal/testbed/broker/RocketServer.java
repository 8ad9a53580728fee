package canal.testbed.broker;

import canal.testbed.Daemon;
import canal.testbed.Ports;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import canal.testbed.kubernetes.SelfSigned;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A RocketMQ name server and one broker, which wants a login. Both take connections with TLS and without. */
public final class RocketServer implements AutoCloseable {
    public static final String USER = "canal";
    public static final String PASSWORD = "rocket-secret";
    public static final String BROKER = "broker-a";

    private static final String BROKER_SETTINGS = """
            brokerName=%s
            brokerIP1=%s
            brokerIP2=127.0.0.1
            namesrvAddr=%s
            autoCreateTopicEnable=false
            timerWheelEnable=false
            mappedFileSizeCommitLog=33554432
            maxHashSlotNum=1000
            maxIndexNum=100000
            waitTimeMillsInSendQueue=10000
            authenticationEnabled=true
            authenticationMetadataProvider=org.apache.rocketmq.auth.authentication.provider.LocalAuthenticationMetadataProvider
            initAuthenticationUser={"username":"%s","password":"%s"}
            """;

    private final Scratch nameServerFolder = new Scratch("rocketmq-names");
    private final Scratch brokerFolder = new Scratch("rocketmq");
    private final SelfSigned identity = SelfSigned.in(brokerFolder, "rocketmq");
    private final int nameServerPort = Ports.free();
    private final int brokerPort = portWithAnotherTwoBelow();
    private final Map<Scratch, Daemon> further = new HashMap<>();
    private final String host;
    private final Daemon nameServer;
    private final Daemon broker;

    public RocketServer() {
        this("127.0.0.1");
    }

    public RocketServer(String host) {
        this.host = host;
        nameServer = start(nameServerFolder, "org.apache.rocketmq.namesrv.NamesrvStartup", nameServerPort, "");
        broker = startBroker(brokerFolder, BROKER, brokerPort, "");
    }

    /** Adds the master of that name, or its slave. */
    public Daemon addBroker(String name, boolean slave) {
        var own = new Scratch("rocketmq");
        Daemon added = startBroker(own, name, portWithAnotherTwoBelow(), slave ? "brokerId=1\nbrokerRole=SLAVE\n" : "");
        further.put(own, added);
        return added;
    }

    private Daemon startBroker(Scratch folder, String name, int port, String settings) {
        return start(
                folder,
                Tools.repository().resolve("e2e/artifacts/RocketBroker.java").toString(),
                port,
                BROKER_SETTINGS.formatted(name, host, nameServerAddress(), USER, PASSWORD) + settings);
    }

    public String nameServerAddress() {
        return host + ":" + nameServerPort;
    }

    public String brokerAddress() {
        return host + ":" + brokerPort;
    }

    public String certificate() {
        return brokerFolder.read("rocketmq.crt");
    }

    public Daemon broker() {
        return broker;
    }

    @Override
    public void close() {
        further.values().forEach(Daemon::kill);
        further.keySet().forEach(Scratch::close);
        broker.kill();
        nameServer.kill();
        brokerFolder.close();
        nameServerFolder.close();
    }

    private Daemon start(Scratch folder, String program, int port, String settings) {
        List<String> command = Jvm.command(
                "rocketmq",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/jdk.internal.ref=ALL-UNNAMED",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "-Duser.home=" + folder.resolve(""),
                "-Djava.io.tmpdir=" + folder.resolve(""),
                "-Drocketmq.home.dir=" + folder.resolve(""),
                "-Dtls.test.mode.enable=false",
                "-Dtls.server.certPath=" + identity.certificate(),
                "-Dtls.server.keyPath=" + identity.key(),
                program,
                "-c",
                folder.write("settings", "bindAddress=" + host + "\nlistenPort=" + port + "\n" + settings)
                        .toString());
        return Daemon.logging("boot success", folder, command);
    }

    /** A broker listens there too. */
    private static int portWithAnotherTwoBelow() {
        while (true) {
            int lower = Ports.free();
            Ports.free();
            if (Ports.free() == lower + 2) {
                return lower + 2;
            }
        }
    }
}

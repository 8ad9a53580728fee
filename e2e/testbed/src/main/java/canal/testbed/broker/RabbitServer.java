package canal.testbed.broker;

import canal.testbed.Child;
import canal.testbed.Daemon;
import canal.testbed.Ports;
import canal.testbed.Scratch;
import canal.testbed.kubernetes.SelfSigned;
import java.util.List;

/** One node of Debian's RabbitMQ. It has a plain listener, and one that wants TLS both ways. */
public final class RabbitServer implements AutoCloseable {
    public static final String USER = "canal";
    public static final String PASSWORD = "rabbit-secret";
    public static final int MAX_MESSAGE_BYTES = 2_000_000;

    private static final String SETTINGS = """
            listeners.tcp.1 = %s:%d
            listeners.ssl.1 = 127.0.0.1:%d
            ssl_options.cacertfile = %s
            ssl_options.certfile = %s
            ssl_options.keyfile = %s
            ssl_options.verify = verify_peer
            ssl_options.fail_if_no_peer_cert = true
            distribution.listener.interface = 127.0.0.1
            default_user = %s
            default_pass = %s
            max_message_size = %d
            """;

    private final Scratch folder = new Scratch("rabbitmq");
    private final SelfSigned identity = SelfSigned.in(folder, "rabbitmq");
    private final int port = Ports.free();
    private final int securePort = Ports.free();
    private final Child portMapper;
    private final Daemon daemon;

    /** Erlang refuses a client's certificate that is its own authority, so this one is signed by the server's. */
    private static final String SIGN_CLIENT = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=client"
            + " -CA rabbitmq.crt -CAkey rabbitmq.key -addext basicConstraints=CA:FALSE -keyout client.key -out client.crt";

    public RabbitServer() {
        this("127.0.0.1");
    }

    /** @param host of the plain listener */
    public RabbitServer(String host) {
        folder.run(List.of(SIGN_CLIENT.split(" ")));
        // Left to itself, Erlang would start a port mapper that listens everywhere and never ends.
        String mapperPort = Integer.toString(Ports.free());
        portMapper = Child.start(new ProcessBuilder("epmd", "-address", "127.0.0.1", "-port", mapperPort));
        String settings = SETTINGS.formatted(
                host,
                port,
                securePort,
                identity.certificate(),
                identity.certificate(),
                identity.key(),
                USER,
                PASSWORD,
                MAX_MESSAGE_BYTES);
        daemon = Daemon.logging(
                "Server startup complete",
                folder,
                List.of(
                        "env",
                        "HOME=" + folder.resolve(""),
                        "ERL_EPMD_ADDRESS=127.0.0.1",
                        "ERL_EPMD_PORT=" + mapperPort,
                        "RABBITMQ_NODENAME=rabbit@localhost",
                        "RABBITMQ_DIST_PORT=" + Ports.free(),
                        "RABBITMQ_CONF_ENV_FILE=/dev/null",
                        "RABBITMQ_CONFIG_FILE=" + folder.write("rabbitmq.conf", settings),
                        "RABBITMQ_ENABLED_PLUGINS_FILE=" + folder.write("plugins", "[]."),
                        "RABBITMQ_MNESIA_BASE=" + folder.resolve("data"),
                        "RABBITMQ_LOG_BASE=" + folder.resolve("logs"),
                        "RABBITMQ_LOGS=-",
                        // This makes the script replace itself with the node, which can then be killed.
                        "RABBITMQ_ALLOW_INPUT=1",
                        "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=-noinput +S 1 +sbwt none -kernel inet_dist_use_interface {127,0,0,1}",
                        "/usr/lib/rabbitmq/bin/rabbitmq-server"));
    }

    public int port() {
        return port;
    }

    public int securePort() {
        return securePort;
    }

    /** The server's own, which is for 127.0.0.1. */
    public String certificate() {
        return folder.read("rabbitmq.crt");
    }

    public String clientCertificate() {
        return folder.read("client.crt");
    }

    public String clientKey() {
        return folder.read("client.key");
    }

    public Daemon daemon() {
        return daemon;
    }

    @Override
    public void close() {
        daemon.kill();
        portMapper.close();
        folder.close();
    }
}

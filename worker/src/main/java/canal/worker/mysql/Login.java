package canal.worker.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.security.GeneralSecurityException;
import java.time.Duration;

/** The exchange that opens a connection: the server's greeting, TLS, and proof of the password. */
final class Login {
    private static final String NATIVE = "mysql_native_password";
    private static final String CACHING_SHA2 = "caching_sha2_password";
    private static final String SHA256 = "sha256_password";

    private static final int LONG_PASSWORD = 1;
    private static final int FOUND_ROWS = 1 << 1;
    private static final int PROTOCOL_41 = 1 << 9;
    private static final int SSL = 1 << 11;
    private static final int TRANSACTIONS = 1 << 13;
    private static final int SECURE_CONNECTION = 1 << 15;
    private static final int MULTI_STATEMENTS = 1 << 16;
    private static final int MULTI_RESULTS = 1 << 17;
    private static final int PLUGIN_AUTH = 1 << 19;
    private static final int CAPABILITIES =
            LONG_PASSWORD | PROTOCOL_41 | TRANSACTIONS | SECURE_CONNECTION | PLUGIN_AUTH;
    private static final int FOR_WRITING = FOUND_ROWS | MULTI_STATEMENTS | MULTI_RESULTS;

    private static final int PROTOCOL_VERSION = 10;
    private static final int UTF8MB4 = 45;
    private static final int MAX_PACKET = 1 << 30;
    private static final int NONCE_LENGTH = 20;

    private static final int MORE_DATA = 0x01;
    private static final int SWITCH_PLUGIN = 0xFE;
    private static final int FOUND_IN_CACHE = 3;
    private static final byte SHA256_ASK_FOR_KEY = 1;
    private static final byte CACHING_SHA2_ASK_FOR_KEY = 2;

    private final Endpoint endpoint;
    private final Packets packets;
    private final byte[] password;
    private final Greeting greeting;
    private final boolean encrypted;
    private final int capabilities;

    private Login(Link link, Duration timeout, Tls.Mode mode, boolean writing) {
        endpoint = link.endpoint();
        packets = new Packets(link, timeout);
        password = endpoint.password().getBytes(UTF_8);
        greeting = readGreeting();
        encrypted = mode != Tls.Mode.DISABLED && (mode != Tls.Mode.PREFERRED || greeting.offersTls());
        capabilities = CAPABILITIES | (encrypted ? SSL : 0) | (writing ? FOR_WRITING : 0);
    }

    static ServerVersion perform(Link link, Duration timeout, Tls.Mode mode, boolean writing) {
        var login = new Login(link, timeout, mode, writing);
        if (login.encrypted) {
            login.startTls(link, timeout);
        }
        try {
            login.authenticate();
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new Problem(
                    Reason.LOGIN_REFUSED,
                    "Cannot encrypt the password with the RSA key of %s. Turn on tls."
                            .formatted(link.endpoint().address()),
                    e);
        }
        return login.greeting.version();
    }

    private Greeting readGreeting() {
        Payload payload = read();
        if (payload.integer(1) != PROTOCOL_VERSION) {
            throw Payload.notMysql(endpoint);
        }
        var version = ServerVersion.parse(payload.text());
        var nonce = new Message().bytes(payload.skip(4).bytes(8));
        int offered = payload.skip(1).integer(2);
        nonce.bytes(payload.skip(16).bytes(NONCE_LENGTH - 8));
        // A server whose default is a third plugin names the account's own once it knows the account.
        String plugin = payload.skip(1).text().equals(CACHING_SHA2) ? CACHING_SHA2 : NATIVE;
        return new Greeting(version, (offered & SSL) != 0, new Challenge(plugin, nonce.toBytes()));
    }

    private void startTls(Link link, Duration timeout) {
        if (!greeting.offersTls()) {
            throw new Problem(
                    Reason.TLS_FAILED,
                    "%s does not offer TLS. Give the server a certificate, or lower the tls mode."
                            .formatted(endpoint.address()));
        }
        var context = TlsContexts.of(endpoint);
        packets.write(preamble().toBytes());
        link.startTls(context, timeout);
    }

    private Message preamble() {
        return new Message()
                .integer(4, capabilities)
                .integer(4, MAX_PACKET)
                .integer(1, UTF8MB4)
                .zeros(23);
    }

    private void authenticate() throws GeneralSecurityException {
        Challenge challenge = greeting.challenge();
        byte[] answer = answer(challenge);
        packets.write(preamble()
                .text(endpoint.username())
                .zeros(1)
                .integer(1, answer.length)
                .bytes(answer)
                .text(challenge.plugin)
                .zeros(1)
                .toBytes());
        Payload reply = read();
        if (reply.kind() == SWITCH_PLUGIN) {
            String plugin = reply.skip(1).text();
            if (!plugin.equals(NATIVE) && !plugin.equals(CACHING_SHA2) && !plugin.equals(SHA256)) {
                throw unsupported("the login plugin " + plugin);
            }
            challenge = new Challenge(plugin, reply.bytes(NONCE_LENGTH));
            reply = exchange(answer(challenge));
        }
        if (reply.kind() == MORE_DATA) {
            reply = finish(challenge, reply.skip(1));
        }
        if (reply.kind() != Payload.OK) {
            throw unsupported("a further login factor");
        }
    }

    private byte[] answer(Challenge challenge) throws GeneralSecurityException {
        if (challenge.plugin.equals(SHA256)) {
            return encrypted || password.length == 0 ? Passwords.terminated(password) : new byte[] {SHA256_ASK_FOR_KEY};
        }
        if (password.length == 0) {
            return password;
        }
        return challenge.plugin.equals(NATIVE)
                ? Passwords.nativeProof(password, challenge.nonce)
                : Passwords.cachedProof(password, challenge.nonce);
    }

    /** The SHA-2 plugins need the password itself, unless the server has seen it since it started. */
    private Payload finish(Challenge challenge, Payload data) throws GeneralSecurityException {
        if (challenge.plugin.equals(SHA256)) {
            return exchange(Passwords.encrypted(password, challenge.nonce, data.rest()));
        }
        if (data.integer(1) == FOUND_IN_CACHE) {
            return read();
        }
        if (encrypted) {
            return exchange(Passwords.terminated(password));
        }
        byte[] key = exchange(new byte[] {CACHING_SHA2_ASK_FOR_KEY}).skip(1).rest();
        return exchange(Passwords.encrypted(password, challenge.nonce, key));
    }

    private Payload exchange(byte[] message) {
        packets.write(message);
        return read();
    }

    private Payload read() {
        Payload payload = packets.read();
        if (payload.kind() == Payload.ERROR) {
            throw ServerError.read(payload.skip(1)).atLogin(endpoint);
        }
        return payload;
    }

    private Problem unsupported(String what) {
        return new Problem(
                Reason.LOGIN_REFUSED,
                "%s asks %s for %s, which we do not support. Identify the account with %s or %s alone."
                        .formatted(endpoint.address(), endpoint.username(), what, CACHING_SHA2, NATIVE));
    }

    private record Greeting(ServerVersion version, boolean offersTls, Challenge challenge) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared or shared.
    private record Challenge(String plugin, byte[] nonce) {}
}

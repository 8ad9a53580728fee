package canal.worker.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.time.Duration;

/**
 * The exchange that opens a connection: the server's greeting, TLS, and proof of the password.
 *
 * <p>A server blocks an address that hangs up in the middle too often, but not one whose logins it refuses. So when we
 * must abandon a login, we send one that the server will refuse, and do not just hang up.
 */
final class LoginExchange {
    private static final String NATIVE = "mysql_native_password";
    private static final String CACHING_SHA2 = "caching_sha2_password";
    private static final String SHA256 = "sha256_password";
    private static final String ED25519 = "client_ed25519";
    private static final String CLEAR_TEXT = "mysql_clear_password";

    /** Not the real account, whose name an untrusted server must not learn, and which failed logins could lock. */
    private static final String NOBODY = "canal-operator-declines";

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
    private static final int ED25519_SIGNATURE_LENGTH = 64;
    /** MariaDB tries each of an account's plugins in turn. */
    private static final int MAX_SWITCHES = 8;

    private static final int MORE_DATA = 0x01;
    private static final int SWITCH_PLUGIN = 0xFE;
    private static final int FOUND_IN_CACHE = 3;
    private static final byte SHA256_ASK_FOR_KEY = 1;
    private static final byte CACHING_SHA2_ASK_FOR_KEY = 2;

    private final MysqlSocket link;
    private final Endpoint endpoint;
    private final Duration timeout;
    private final TlsSettings.Mode mode;
    private final boolean writing;
    private final PacketChannel packets;
    private final byte[] password;
    private boolean encrypted;
    private boolean halfway;

    LoginExchange(MysqlSocket link, String password, Duration timeout, TlsSettings.Mode mode, boolean writing) {
        this.link = link;
        this.endpoint = link.endpoint();
        this.timeout = timeout;
        this.mode = mode;
        this.writing = writing;
        this.packets = new PacketChannel(link, timeout);
        this.password = password.getBytes(UTF_8);
    }

    ServerVersion perform() {
        Greeting greeting = readGreeting();
        halfway = true;
        if (mode != TlsSettings.Mode.DISABLED && (mode != TlsSettings.Mode.PREFERRED || greeting.offersTls())) {
            startTls(greeting);
        }
        try {
            authenticate(greeting.challenge());
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new Problem(
                    Reason.LOGIN_REFUSED,
                    "Cannot encrypt the password with the RSA key of %s. Turn on tls.".formatted(endpoint.address()),
                    e);
        }
        return greeting.version();
    }

    /** After a failure: whether the server may have counted it against {@code max_connect_errors}. */
    boolean isHalfway() {
        return halfway;
    }

    private Greeting readGreeting() {
        PacketReader payload = read();
        if (payload.integer(1) != PROTOCOL_VERSION) {
            throw PacketReader.notMysql(endpoint);
        }
        var version = ServerVersion.parse(payload.text());
        var nonce = new PacketBuilder().bytes(payload.skip(4).bytes(8));
        int offered = payload.skip(1).integer(2);
        nonce.bytes(payload.skip(16).bytes(NONCE_LENGTH - 8));
        // A server whose default is a third plugin names the account's own once it knows the account.
        String plugin = payload.skip(1).text().equals(CACHING_SHA2) ? CACHING_SHA2 : NATIVE;
        return new Greeting(version, (offered & SSL) != 0, new Challenge(plugin, nonce.toBytes()));
    }

    private ClientTls prepareTls(Greeting greeting) {
        try {
            if (!greeting.offersTls()) {
                throw new Problem(
                        Reason.TLS_FAILED,
                        "%s does not offer TLS. Give the server a certificate, or lower the tls mode."
                                .formatted(endpoint.address()));
            }
            return new ClientTls(endpoint);
        } catch (Problem problem) {
            decline(greeting);
            throw problem;
        }
    }

    private void startTls(Greeting greeting) {
        ClientTls settings = prepareTls(greeting);
        encrypted = true;
        packets.write(preamble().toBytes());
        link.startTls(settings.context(), timeout);
        CertificateException objection = settings.rejection().orElse(null);
        if (objection != null) {
            decline(greeting);
            throw link.tlsFailed(objection);
        }
    }

    /** Logs in as nobody, with no password. A server may make up a plugin for an account that it does not have. */
    private void decline(Greeting greeting) {
        try {
            PacketReader reply = introduce(NOBODY, greeting.challenge().plugin, new byte[0]);
            for (int round = 0; round < MAX_SWITCHES && reply.kind() == SWITCH_PLUGIN; round++) {
                boolean signs = reply.skip(1).text().equals(ED25519);
                reply = exchange(new byte[signs ? ED25519_SIGNATURE_LENGTH : 0]);
            }
            halfway = reply.kind() != PacketReader.OK;
        } catch (Problem _) {
            // The refusal is expected, and the caller reports the original problem.
        }
    }

    private PacketBuilder preamble() {
        return new PacketBuilder()
                .integer(4, CAPABILITIES | (encrypted ? SSL : 0) | (writing ? FOR_WRITING : 0))
                .integer(4, MAX_PACKET)
                .integer(1, UTF8MB4)
                .zeros(23);
    }

    private PacketReader introduce(String username, String plugin, byte[] answer) {
        return exchange(preamble()
                .text(username)
                .zeros(1)
                .integer(1, answer.length)
                .bytes(answer)
                .text(plugin)
                .zeros(1)
                .toBytes());
    }

    private void authenticate(Challenge first) throws GeneralSecurityException {
        Challenge challenge = first;
        PacketReader reply = introduce(endpoint.username(), challenge.plugin, answer(challenge));
        for (int round = 0; round < MAX_SWITCHES && reply.kind() == SWITCH_PLUGIN; round++) {
            challenge = readChallenge(reply.skip(1));
            reply = exchange(answer(challenge));
        }
        if (reply.kind() == MORE_DATA) {
            reply = finish(challenge, reply.skip(1));
        }
        if (reply.kind() != PacketReader.OK) {
            throw unsupported("a further login factor");
        }
    }

    private Challenge readChallenge(PacketReader request) {
        String plugin = request.text();
        if (plugin.equals(CLEAR_TEXT) && endpoint.usesTokens()) {
            return new Challenge(plugin, new byte[0]);
        }
        return switch (plugin) {
            case NATIVE, CACHING_SHA2, SHA256 -> new Challenge(plugin, request.bytes(NONCE_LENGTH));
            case ED25519 -> new Challenge(plugin, request.bytes(Ed25519.NONCE_LENGTH));
            default -> throw unsupported("the login plugin " + plugin);
        };
    }

    private byte[] answer(Challenge challenge) throws GeneralSecurityException {
        if (challenge.plugin.equals(CLEAR_TEXT)) {
            return PasswordScrambles.terminated(password);
        }
        if (challenge.plugin.equals(ED25519)) {
            return Ed25519.sign(password, challenge.nonce);
        }
        if (challenge.plugin.equals(SHA256)) {
            return encrypted || password.length == 0
                    ? PasswordScrambles.terminated(password)
                    : new byte[] {SHA256_ASK_FOR_KEY};
        }
        if (password.length == 0) {
            return password;
        }
        return challenge.plugin.equals(NATIVE)
                ? PasswordScrambles.nativeProof(password, challenge.nonce)
                : PasswordScrambles.cachedProof(password, challenge.nonce);
    }

    /** The SHA-2 plugins need the password itself, unless the server has seen it since it started. */
    private PacketReader finish(Challenge challenge, PacketReader data) throws GeneralSecurityException {
        if (challenge.plugin.equals(SHA256)) {
            return exchange(PasswordScrambles.encrypted(password, challenge.nonce, data.rest()));
        }
        if (data.integer(1) == FOUND_IN_CACHE) {
            return read();
        }
        if (encrypted) {
            return exchange(PasswordScrambles.terminated(password));
        }
        byte[] key = exchange(new byte[] {CACHING_SHA2_ASK_FOR_KEY}).skip(1).rest();
        return exchange(PasswordScrambles.encrypted(password, challenge.nonce, key));
    }

    private PacketReader exchange(byte[] message) {
        packets.write(message);
        return read();
    }

    private PacketReader read() {
        PacketReader payload = packets.read();
        if (payload.kind() == PacketReader.ERROR) {
            ServerError error = ServerError.read(payload.skip(1));
            halfway &= error.isBadHandshake();
            throw error.atLogin(endpoint);
        }
        return payload;
    }

    private Problem unsupported(String what) {
        return new Problem(
                Reason.LOGIN_REFUSED,
                "%s asks %s for %s, which we do not support. Identify the account with %s, %s or ed25519 alone. For IAM on RDS, give awsIam."
                        .formatted(endpoint.address(), endpoint.username(), what, CACHING_SHA2, NATIVE));
    }

    private record Greeting(ServerVersion version, boolean offersTls, Challenge challenge) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared or shared.
    private record Challenge(String plugin, byte[] nonce) {}
}

package canal.worker.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The secret of the masks that hash. It never shows itself. */
public final class HashKey {
    private static final int MIN_BYTES = 16;
    private static final String ALGORITHM = "HmacSHA256";

    private final SecretKeySpec key;

    public HashKey(String secret) {
        byte[] bytes = secret.getBytes(UTF_8);
        // Each byte that was not UTF-8 has become this one character, so little of a binary key is left.
        if (bytes.length < MIN_BYTES || secret.indexOf(0xFFFD) >= 0) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "The key in tables.hashKeySecretRef must be text of at least %d bytes, or it could be guessed from one known value. Make one with: openssl rand -hex 32"
                            .formatted(MIN_BYTES));
        }
        key = new SecretKeySpec(bytes, ALGORITHM);
    }

    /** For one thread. */
    public Mac newMac() {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every Java runtime has " + ALGORITHM, e);
        }
    }
}

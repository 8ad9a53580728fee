package canal.worker.login;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;

/** Reads tokens, without judging them. That is for the server that they are shown to. */
final class TokenText {
    private static final int MAX_LENGTH = 64 * 1024;

    private TokenText() {}

    /** Whether it can stand in an HTTP header or a SASL message, and cannot end either. */
    static boolean isWellFormed(String token) {
        return !token.isEmpty() && token.length() <= MAX_LENGTH && token.chars().allMatch(c -> c >= ' ' && c <= '~');
    }

    /** The kubelet replaces such a file before its token expires, so it is read for each use. */
    static String read(Path file, String remedy) {
        String token;
        try (InputStream in = Files.newInputStream(file)) {
            token = new String(in.readNBytes(MAX_LENGTH + 1), ISO_8859_1).strip();
        } catch (IOException _) {
            throw new Problem(Reason.TOKEN_UNAVAILABLE, "Cannot read the token in %s. %s".formatted(file, remedy));
        }
        if (!isWellFormed(token)) {
            throw new Problem(Reason.TOKEN_UNAVAILABLE, "%s does not hold a token. %s".formatted(file, remedy));
        }
        return token;
    }

    /** A JSON Web Token's claims, or a missing node for a token of another kind. */
    static JsonNode claims(String token) {
        String[] parts = token.split("\\.", -1);
        try {
            return parts.length == 3
                    ? TokenEndpoint.json(new String(Base64.getUrlDecoder().decode(parts[1]), UTF_8))
                    : MissingNode.getInstance();
        } catch (IllegalArgumentException _) {
            return MissingNode.getInstance();
        }
    }
}

package canal.worker.login;

import static java.util.stream.Collectors.toSet;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The token by which Kubernetes vouches for this pod's service account.
 *
 * @param apiToken the pod's token for the API server, where a destination's author has chosen the audience. That author
 *     also chooses who is sent the token, so it must be one that the API server does not take
 */
public record PodToken(Path file, @Nullable Path apiToken) implements BearerTokens {
    private static final String REMEDY =
            "The operator mounts it in a worker's pod. Elsewhere, name a token's file in CANAL_POD_TOKEN_FILE.";

    @Override
    public String next() {
        String token = TokenText.read(file, REMEDY);
        if (apiToken != null && !Collections.disjoint(audiences(token), audiences(TokenText.read(apiToken, REMEDY)))) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "podToken.audience is the Kubernetes API's, so whoever gets the token could act as this worker. Choose another audience.");
        }
        return token;
    }

    @Override
    public void refused() {
        // Nothing is kept.
    }

    private static Set<String> audiences(String token) {
        JsonNode audience = TokenText.claims(token).path("aud");
        return audience.isTextual()
                ? Set.of(audience.asText())
                : audience.valueStream().map(JsonNode::asText).collect(toSet());
    }
}

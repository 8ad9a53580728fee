package canal.worker.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.InstantSource;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The tokens of RDS and MSK. Each is a URL that nobody calls, signed anew for every connection. */
public final class AwsTokens {
    private final @Nullable String givenRegion;
    private final Map<String, String> environment;
    private final InstantSource clock;
    private final Map<AwsRegion, AwsIdentity> identities = new ConcurrentHashMap<>();

    /** @param region null to take it from the server's name or the environment */
    public AwsTokens(@Nullable String region, Map<String, String> environment, InstantSource clock) {
        this.givenRegion = region;
        this.environment = environment;
        this.clock = clock;
    }

    /** It is valid for this server and account alone. */
    public String forRds(String host, int port, String username) {
        return signature(host, "rds-db")
                .sign(host.toLowerCase(Locale.ROOT) + ":" + port, Map.of("Action", "connect", "DBUser", username));
    }

    /** MSK takes these by OAUTHBEARER, on its port for IAM. */
    public BearerTokens forMsk(String brokers) {
        return new BearerTokens() {
            @Override
            public String next() {
                AwsSignature signature = signature(brokers, "kafka-cluster");
                // AWS's signers use this name in China too.
                String host = "kafka." + signature.region().name() + ".amazonaws.com";
                String url = "https://" + signature.sign(host, Map.of("Action", "kafka-cluster:Connect"))
                        + "&User-Agent=canal-operator";
                return Base64.getUrlEncoder().withoutPadding().encodeToString(url.getBytes(UTF_8));
            }

            @Override
            public void refused() {
                identities.values().forEach(AwsIdentity::forget);
            }
        };
    }

    private AwsSignature signature(String host, String service) {
        AwsRegion region = AwsRegion.of(givenRegion, host, environment);
        AwsKeys keys = identities
                .computeIfAbsent(region, _ -> new AwsIdentity(environment, region, clock))
                .keys();
        return new AwsSignature(keys, region, service, clock.instant());
    }
}

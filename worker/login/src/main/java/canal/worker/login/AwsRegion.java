package canal.worker.login;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A region's name becomes part of a host's, so nothing else passes for one. */
record AwsRegion(String name) {
    private static final String NAME = "[a-z]{2,4}(?:-[a-z]{1,16}){1,2}-[0-9]{1,2}";

    /** RDS puts its own name after the region, and MSK before it. */
    private static final Pattern IN_HOST = Pattern.compile("\\.(" + NAME + ")(?:\\.rds)?\\.amazonaws\\.com\\b");

    AwsRegion {
        if (!name.matches(NAME)) {
            throw new Problem(
                    Reason.INVALID_SPEC, "awsIam.region or AWS_REGION is not a region. Give one such as eu-west-1.");
        }
    }

    /** The spec's, or else the one in the server's name, or else the pod's. */
    static AwsRegion of(@Nullable String given, String host, Map<String, String> environment) {
        return Optional.ofNullable(given)
                .or(() -> IN_HOST.matcher(host.toLowerCase(Locale.ROOT))
                        .results()
                        .map(match -> match.group(1))
                        .findFirst())
                .map(AwsRegion::new)
                .or(() -> of(environment))
                .orElseThrow(() -> new Problem(
                        Reason.INVALID_SPEC,
                        "Cannot tell the AWS region of %s from its name. Give awsIam.region.".formatted(host)));
    }

    static Optional<AwsRegion> of(Map<String, String> environment) {
        return Stream.of("AWS_REGION", "AWS_DEFAULT_REGION")
                .map(name -> environment.getOrDefault(name, "").strip())
                .filter(value -> !value.isEmpty())
                .findFirst()
                .map(AwsRegion::new);
    }

    String host(String service) {
        return service + "." + name + (name.startsWith("cn-") ? ".amazonaws.com.cn" : ".amazonaws.com");
    }
}

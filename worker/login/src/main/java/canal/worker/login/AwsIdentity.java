package canal.worker.login;

import canal.worker.login.RenewingValue.Expiring;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.net.InetAddresses;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/**
 * Who this process is to AWS, by the variables that AWS's own libraries read, and in their order: keys, a web identity
 * (IRSA), and a container endpoint (EKS Pod Identity).
 *
 * <p>The instance metadata service is never asked. It would give the node's identity to any destination's author.
 */
final class AwsIdentity {
    private static final String CONTAINER_URL = "AWS_CONTAINER_CREDENTIALS_FULL_URI";
    private static final String WEB_TOKEN = "AWS_WEB_IDENTITY_TOKEN_FILE";

    /** Where the agents of ECS and EKS listen. Only they and this machine may be asked without TLS. */
    private static final Set<String> AGENTS = Set.of("169.254.170.2", "169.254.170.23", "fd00:ec2::23");

    private final Map<String, String> environment;
    private final AwsRegion region;
    private final RenewingValue<AwsKeys> keys;

    /** @param region whose STS to ask, if the environment names none */
    AwsIdentity(Map<String, String> environment, AwsRegion region, InstantSource clock) {
        this.environment = environment;
        this.region = region;
        this.keys = new RenewingValue<>(this::fetch, clock);
    }

    AwsKeys keys() {
        return keys.get();
    }

    void forget() {
        keys.forget();
    }

    private Expiring<AwsKeys> fetch() {
        if (variable("AWS_ACCESS_KEY_ID").isPresent()) {
            var fixed = new AwsKeys(
                    required("AWS_ACCESS_KEY_ID"),
                    required("AWS_SECRET_ACCESS_KEY"),
                    variable("AWS_SESSION_TOKEN").orElse(null));
            return new Expiring<>(fixed, Instant.EPOCH);
        }
        if (variable(WEB_TOKEN).isPresent()) {
            return assumeRole();
        }
        if (variable(CONTAINER_URL).isPresent()) {
            return askAgent();
        }
        throw unavailable(
                "awsIam needs an AWS identity, and this process has none. Give the service account a role, by spec.pod.serviceAccount or an EKS Pod Identity association, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.");
    }

    private Expiring<AwsKeys> assumeRole() {
        var sts = new TokenEndpoint("AWS STS", stsUrl(), null);
        TokenEndpoint.Answer answer = sts.post(
                Map.of(
                        "Action", "AssumeRoleWithWebIdentity",
                        "Version", "2011-06-15",
                        "RoleArn", required("AWS_ROLE_ARN"),
                        // MSK drops a connection whose session has another name when it logs in again.
                        "RoleSessionName", variable("AWS_ROLE_SESSION_NAME").orElse("canal-worker"),
                        "WebIdentityToken", tokenIn(WEB_TOKEN)),
                Map.of());
        Map<String, String> fields = elements(answer.body());
        if (!answer.isOk()) {
            String code = fields.getOrDefault("Code", "");
            throw sts.refusal(
                    answer,
                    code.matches("[A-Za-z]{1,40}") ? code : "",
                    "Check that the role in AWS_ROLE_ARN trusts this service account.");
        }
        return keysIn(sts, name -> fields.getOrDefault(name, ""), "SessionToken");
    }

    URI stsUrl() {
        for (String name : new String[] {"AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL"}) {
            if (variable(name).isPresent()) {
                return url(name);
            }
        }
        return URI.create("https://" + AwsRegion.of(environment).orElse(region).host("sts") + "/");
    }

    private Expiring<AwsKeys> askAgent() {
        var agent = new TokenEndpoint("the container credentials endpoint", agentUrl(), null);
        String file = "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE";
        Optional<String> proof = variable(file)
                .map(_ -> tokenIn(file))
                .or(() -> variable("AWS_CONTAINER_AUTHORIZATION_TOKEN").filter(TokenText::isWellFormed));
        TokenEndpoint.Answer answer =
                agent.get(proof.map(token -> Map.of("Authorization", token)).orElse(Map.of()));
        if (!answer.isOk()) {
            throw agent.refusal(answer, "", "Check the Pod Identity association of this service account.");
        }
        JsonNode json = TokenEndpoint.json(answer.body());
        return keysIn(agent, name -> json.path(name).asText(""), "Token");
    }

    URI agentUrl() {
        URI url = url(CONTAINER_URL);
        if (!url.getScheme().equals("https") && !isAgent(url.getHost())) {
            throw unavailable(CONTAINER_URL + " leads to another machine without TLS. Give an https URL.");
        }
        return url;
    }

    private static boolean isAgent(String host) {
        if (!InetAddresses.isUriInetAddress(host)) {
            return host.equals("localhost");
        }
        InetAddress address = InetAddresses.forUriString(host);
        return address.isLoopbackAddress() || AGENTS.contains(InetAddresses.toAddrString(address));
    }

    private static Expiring<AwsKeys> keysIn(TokenEndpoint service, UnaryOperator<String> field, String tokenField) {
        var keys = new AwsKeys(field.apply("AccessKeyId"), field.apply("SecretAccessKey"), field.apply(tokenField));
        try {
            if (!keys.id().isEmpty() && !keys.secret().isEmpty()) {
                return new Expiring<>(keys, Instant.parse(field.apply("Expiration")));
            }
        } catch (DateTimeParseException _) {
            // Refused below.
        }
        throw service.problem("answered with no keys, or with no time at which they expire", "Check its address.");
    }

    /** The text of each element by its name, as far as the answer is XML. */
    private static Map<String, String> elements(String xml) {
        var texts = new HashMap<String, String>();
        XMLInputFactory parsers = XMLInputFactory.newDefaultFactory();
        parsers.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        parsers.setProperty(XMLInputFactory.IS_COALESCING, true);
        try {
            XMLStreamReader reader = parsers.createXMLStreamReader(new StringReader(xml));
            String name = "";
            while (reader.hasNext()) {
                reader.next();
                if (reader.isStartElement()) {
                    name = reader.getLocalName();
                } else if (reader.isCharacters() && !reader.isWhiteSpace()) {
                    texts.put(name, reader.getText().strip());
                }
            }
        } catch (XMLStreamException _) {
            // The caller misses what it needs.
        }
        return texts;
    }

    private URI url(String name) {
        try {
            var url = new URI(required(name));
            if (url.getHost() != null && String.valueOf(url.getScheme()).matches("https?")) {
                return url;
            }
        } catch (URISyntaxException _) {
            // Refused below.
        }
        throw unavailable(name + " is not an http or https URL. Correct it.");
    }

    private String tokenIn(String name) {
        return TokenText.read(Path.of(required(name)), "Check " + name + ".");
    }

    private String required(String name) {
        return variable(name).orElseThrow(() -> unavailable("The AWS identity lacks " + name + ". Set it."));
    }

    /** A value from a Secret often ends in a line break. */
    private Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    private static Problem unavailable(String message) {
        return new Problem(Reason.TOKEN_UNAVAILABLE, message);
    }
}

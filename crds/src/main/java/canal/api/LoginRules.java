package canal.api;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of {@link SpecRules} that concerns logins by token. */
final class LoginRules {
    static final String ONE_KAFKA_LOGIN = "give only one of credentialsSecretRef, oauth and awsIam";
    static final String MSK_NEEDS_TLS = "awsIam needs tls: add tls: {}";

    private final SpecRules rules;

    LoginRules(SpecRules rules) {
        this.rules = rules;
    }

    void check(DestinationSpec spec) {
        for (int i = 0; i < spec.sources().size(); i++) {
            account("spec.sources[" + i + "]", spec.sources().get(i));
        }
        if (spec.sink().mysql() != null) {
            account("spec.sink.mysql", spec.sink().mysql());
        }
        if (spec.sink().kafka() != null) {
            kafka("spec.sink.kafka", spec.sink().kafka());
        }
    }

    private void kafka(String path, KafkaSpec kafka) {
        rules.require(countOf(kafka.credentialsSecretRef(), kafka.oauth(), kafka.awsIam()) <= 1, path, ONE_KAFKA_LOGIN);
        rules.require(kafka.awsIam() == null || kafka.tls() != null, path, MSK_NEEDS_TLS);
        region(path, kafka.awsIam());
        OAuthSpec oauth = kafka.oauth();
        if (oauth != null) {
            oauth(path + ".oauth", oauth);
        }
    }

    private void account(String path, MysqlAccount account) {
        SourceTls.Mode mode = account.tls().mode();
        boolean verifies = mode == SourceTls.Mode.VERIFY_CA || mode == SourceTls.Mode.VERIFY_IDENTITY;
        rules.require(
                account.awsIam() == null || (verifies && account.passwordSecretRef() == null),
                path,
                AwsIamSpec.MYSQL_REMEDY);
        region(path, account.awsIam());
    }

    private void region(String path, @Nullable AwsIamSpec iam) {
        rules.require(
                iam == null || iam.region() == null || SpecRules.matches(AwsIamSpec.REGION, 64, iam.region()),
                path + ".awsIam.region",
                "give a region such as eu-west-1");
    }

    private void oauth(String path, OAuthSpec oauth) {
        String url = oauth.tokenUrl();
        rules.require((oauth.clientSecretRef() == null) != (oauth.podToken() == null), path, OAuthSpec.ONE_PROOF);
        rules.require(
                oauth.clientSecretRef() == null || (url != null && oauth.clientId() != null),
                path,
                OAuthSpec.SECRET_NEEDS);
        rules.require(
                url != null || countOf(oauth.clientId(), oauth.scope(), oauth.audience(), oauth.caSecretRef()) == 0,
                path,
                OAuthSpec.ISSUER_NEEDED);
        rules.require(
                url == null || (SpecRules.matches(OAuthSpec.URL, 2048, url) && isUrl(url)),
                path + ".tokenUrl",
                "give a URL such as https://login.example.com/oauth2/token");
        optionalText(path + ".clientId", oauth.clientId(), 512);
        optionalText(path + ".scope", oauth.scope(), 2048);
        optionalText(path + ".audience", oauth.audience(), 512);
        rules.secretKey(path + ".clientSecretRef", oauth.clientSecretRef());
        rules.secretKey(path + ".caSecretRef", oauth.caSecretRef());
        OAuthSpec.PodTokenSpec token = oauth.podToken();
        if (token != null && rules.text(path + ".podToken.audience", token.audience(), 512)) {
            rules.require(
                    !token.audience().endsWith(OAuthSpec.PodTokenSpec.AWS),
                    path + ".podToken",
                    OAuthSpec.PodTokenSpec.NOT_FOR_AWS);
        }
        oauth.extensions()
                .forEach((name, value) -> rules.require(
                        name.matches("[A-Za-z]+") && !name.equals("auth") && value.matches("[ -~]+"),
                        path + ".extensions",
                        "use names of letters other than auth, and values of printable ASCII"));
    }

    private void optionalText(String path, @Nullable String value, int maxLength) {
        if (value != null) {
            rules.text(path, value, maxLength);
        }
    }

    private static long countOf(@Nullable Object... alternatives) {
        return Stream.of(alternatives).filter(Objects::nonNull).count();
    }

    private static boolean isUrl(String text) {
        try {
            var url = new URI(text);
            return url.getHost() != null && url.getPort() <= 65535;
        } catch (URISyntaxException _) {
            return false;
        }
    }
}

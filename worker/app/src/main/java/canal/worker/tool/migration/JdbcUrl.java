package canal.worker.tool.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.net.HostAndPort;
import java.net.URLDecoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The JDBC URL of a MySQL, MariaDB or PostgreSQL server. It may hold a password, so no message quotes it.
 *
 * @param setting names it in a message
 * @param database empty if it names none
 * @param parameters whose names ignore case
 */
record JdbcUrl(
        String setting,
        String scheme,
        ServerAddress address,
        boolean hasOtherHosts,
        String database,
        Map<String, String> parameters) {
    private static final String POSTGRESQL = "postgresql";
    private static final Pattern SCHEME = Pattern.compile("(?is)jdbc:([a-z][-a-z0-9]{0,30}):.*");
    private static final Pattern FORM = Pattern.compile(
            "(?is)jdbc:(?:[a-z]++:){1,3}//(?:([^:@/?]*+)(?::([^@/?]*+))?@)?([^/?]*+)(?:/([^?]*+))?(?:\\?(.*))?");
    private static final Map<String, String> TLS_MODES = Map.ofEntries(
            Map.entry("disable", "Disabled"),
            Map.entry("disabled", "Disabled"),
            Map.entry("allow", "Preferred"),
            Map.entry("prefer", "Preferred"),
            Map.entry("preferred", "Preferred"),
            Map.entry("trust", "Required"),
            Map.entry("require", "Required"),
            Map.entry("required", "Required"),
            Map.entry("verifyca", "VerifyCA"),
            Map.entry("verifyfull", "VerifyIdentity"),
            Map.entry("verifyidentity", "VerifyIdentity"));
    private static final List<String> TLS_FILES = List.of(
            "sslrootcert",
            "sslcert",
            "serverSslCert",
            "keyStore",
            "trustCertificateKeyStoreUrl",
            "clientCertificateKeyStoreUrl");

    /** Such as {@code oracle}. */
    static String schemeOf(SpringSettings url) {
        Matcher scheme = SCHEME.matcher(url.text().orElse(""));
        if (!scheme.matches()) {
            throw malformed(url);
        }
        return scheme.group(1).toLowerCase(Locale.ROOT);
    }

    static boolean isKnown(String scheme) {
        return List.of("mysql", "mariadb", POSTGRESQL).contains(scheme);
    }

    static JdbcUrl of(SpringSettings url) {
        String scheme = schemeOf(url);
        Matcher parts = FORM.matcher(url.text().orElse(""));
        if (!parts.matches()) {
            throw malformed(url);
        }
        try {
            String[] hosts = parts.group(3).split(",", -1);
            HostAndPort first = HostAndPort.fromString(hosts[0].strip());
            String database = decoded(parts.group(4));
            if (!first.getHost().matches("[-\\w.:%]+") || database.matches("(?s).*[=&;@].*")) {
                throw malformed(url);
            }
            var address =
                    new ServerAddress(first.getHost(), first.getPortOrDefault(scheme.equals(POSTGRESQL) ? 5432 : 3306));
            return new JdbcUrl(url.toString(), scheme, address, hosts.length > 1, database, parameters(parts));
        } catch (IllegalArgumentException _) {
            throw malformed(url);
        }
    }

    boolean isPostgresql() {
        return scheme.equals(POSTGRESQL);
    }

    Optional<String> parameter(String name) {
        return Optional.ofNullable(parameters.get(name)).filter(value -> !value.isEmpty());
    }

    /** Writes the account and TLS, which a source and a database sink give in the same fields. */
    void writeLogin(ObjectNode server, SpringSettings account, DestinationDraft draft, String purpose) {
        server.put(
                "username", account.text("username").or(() -> parameter("user")).orElse(""));
        SpringSettings password = account.at("password");
        if (AdapterSecrets.isKeptElsewhere(password)) {
            refer(server, AdapterSecrets.askFor(draft, purpose, password, "password"));
        } else {
            password.exactly()
                    .or(() -> parameter("password"))
                    .ifPresent(value -> refer(server, draft.secret(purpose, Map.of("password", value))));
        }
        tlsMode().ifPresent(mode -> server.putObject("tls").put("mode", mode));
        TLS_FILES.stream()
                .filter(parameters::containsKey)
                .forEach(name -> draft.toDo("%s names a file with %s. Put it in a Secret as PEM, and name that in tls."
                        .formatted(setting, name)));
        if (hasOtherHosts) {
            draft.toDo("%s has several hosts, and only the first is used. Give one that always leads to the primary."
                    .formatted(setting));
        }
    }

    @Override
    public String toString() {
        return setting;
    }

    private Optional<String> tlsMode() {
        Optional<String> named = parameter("sslMode");
        if (named.isPresent()) {
            String mode = TLS_MODES.get(SpringSettings.plain(named.get()));
            if (mode == null) {
                throw InstanceSettings.invalid(setting, "has an sslMode that no driver knows. Correct it");
            }
            return Optional.of(mode);
        }
        if (isPostgresql()) {
            boolean verifies = parameters.containsKey("ssl") && !is("ssl", "false");
            return verifies ? Optional.of("VerifyIdentity") : Optional.empty();
        }
        if (is("useSSL", "false")) {
            return Optional.of("Disabled");
        }
        if (is("verifyServerCertificate", "true")) {
            return Optional.of("VerifyCA");
        }
        return is("useSSL", "true") || is("requireSSL", "true") ? Optional.of("Required") : Optional.empty();
    }

    private boolean is(String parameter, String value) {
        return value.equalsIgnoreCase(parameters.get(parameter));
    }

    private static void refer(ObjectNode server, String secret) {
        server.putObject("passwordSecretRef").put("name", secret).put("key", "password");
    }

    private static Map<String, String> parameters(Matcher parts) {
        var parameters = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
        parameters.put("user", decoded(parts.group(1)));
        parameters.put("password", decoded(parts.group(2)));
        for (String pair : (parts.group(5) == null ? "" : parts.group(5)).split("&(amp;)?", -1)) {
            String[] sides = pair.split("=", 2);
            parameters.put(sides[0].strip(), sides.length == 2 ? decoded(sides[1]) : "");
        }
        return parameters;
    }

    private static String decoded(@Nullable String part) {
        return part == null ? "" : URLDecoder.decode(part, UTF_8);
    }

    private static RuntimeException malformed(SpringSettings url) {
        return url.invalid("is missing, or is not like jdbc:mysql://host:3306/database?name=value. Correct it");
    }
}

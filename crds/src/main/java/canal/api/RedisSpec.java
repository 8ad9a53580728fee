package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ValidationRule(value = MysqlAddress.HOST_RULE, message = RedisSpec.HOST_REMEDY, fieldPath = ".host")
@ValidationRule(value = MysqlAddress.PORT_RULE, message = MysqlAddress.PORT_REMEDY, fieldPath = ".port")
public record RedisSpec(
        @JsonPropertyDescription(
                "The server, any node of a cluster, or a sentinel. It may end in a port, as in cache:6379 or [::1]:6379.")
        @Required
        @Size(min = 1, max = 253)
        String host,

        @JsonPropertyDescription("The port, unless host has it. By default 6379, or 26379 for a sentinel.")
        @Min(1)
        @Max(65535)
        @Nullable
        Integer port,

        @JsonPropertyDescription("More nodes or sentinels to ask while host does not answer, as host:port,host:port.")
        @Pattern(BrokerSpec.ADDRESSES)
        @Size(max = 4096)
        @Nullable
        String otherAddresses,

        @JsonPropertyDescription("The number of the database.") @Default("0") @Min(0) @Max(MAX_DATABASE)
        Integer database,

        @JsonPropertyDescription("An ACL user. By default, the user named default.") @Size(min = 1, max = 128) @Nullable
        String username,

        @JsonPropertyDescription("The user's password. Leave it out for a user that has none.") @Nullable
        SecretKeyRef passwordSecretRef,

        @JsonPropertyDescription("Connect with TLS, also to sentinels, and check each server's certificate and name.")
        @Nullable
        BrokerTls tls,

        @JsonPropertyDescription("Says that host is a sentinel, which is asked where the primary is.") @Nullable
        Sentinel sentinel,

        @JsonPropertyDescription(
                "What rows become. Every rule that matches a table applies. By default each row of each table is a hash at schema:table:key.")
        @Size(max = MAX_RULES)
        List<KeyRule> keys,

        @JsonPropertyDescription("The sink's own keys, such as the one with its bookmark, begin with this and a colon.")
        @Default(DEFAULT_BOOKMARK_PREFIX)
        @Pattern(PREFIX)
        @Size(max = 128)
        String bookmarkPrefix,

        @JsonPropertyDescription(DeadLettersSpec.DOC) @Nullable
        DeadLettersSpec deadLetters) {

    static final int MAX_DATABASE = 65535;
    static final int MAX_RULES = 100;
    static final int MAX_TEMPLATE = 512;
    static final int MAX_EXPIRY_SECONDS = 10 * 365 * 86400;
    static final String HOST_REMEDY =
            "give a name or an address, not a URL, with or without a port, as in cache, cache:6379 or [::1]:6379";
    static final String PREFIX = "^[-.:/\\w]+$";
    static final String TEMPLATE = "^([^{}]|\\{\\{|\\}\\}|\\{[^{}]+\\})+$";
    static final String NEEDS_ROW = "expireSeconds is for the modes Hash and Json";
    static final String NEEDS_STREAM = "maxLength is for the mode Stream";

    private static final String DEFAULT_BOOKMARK_PREFIX = "canal-operator";

    public RedisSpec {
        host = requireNonNullElse(host, "");
        database = requireNonNullElse(database, 0);
        keys = Defaults.list(keys);
        bookmarkPrefix = requireNonNullElse(bookmarkPrefix, DEFAULT_BOOKMARK_PREFIX);
    }

    /** With no port and no brackets. */
    public String hostName() {
        return address().hostName();
    }

    public int portNumber() {
        return requireNonNullElse(address().portInHost(), requireNonNullElse(port, sentinel == null ? 6379 : 26379));
    }

    MysqlAddress address() {
        record Address(String host, @Nullable Integer port) implements MysqlAddress {}
        return new Address(host, port);
    }

    public record Sentinel(
            @JsonPropertyDescription("The name under which the sentinels monitor the primary.")
            @Default("mymaster")
            @Size(min = 1, max = 128)
            String masterName,

            @JsonPropertyDescription("An ACL user of the sentinels.") @Size(min = 1, max = 128) @Nullable
            String username,

            @JsonPropertyDescription("The sentinels' password, if they ask for one.") @Nullable
            SecretKeyRef passwordSecretRef) {

        public Sentinel {
            masterName = requireNonNullElse(masterName, "mymaster");
        }
    }

    @ValidationRule(value = "!has(self.expireSeconds) || self.mode in ['Hash', 'Json']", message = NEEDS_ROW)
    @ValidationRule(value = "!has(self.maxLength) || self.mode == 'Stream'", message = NEEDS_STREAM)
    public record KeyRule(
            @JsonPropertyDescription(
                    "An RE2 pattern, matched against the whole of schema.table, ignoring case. By default, every captured table.")
            @Size(min = 1, max = TablesSpec.MAX_PATTERN_LENGTH)
            @Nullable
            String tables,

            @JsonPropertyDescription(
                    "The key. A column's name in braces stands for its value, {@key} for the primary key, and {@schema} and {@table} for those names. {{ and }} are braces. By default {@schema}:{@table}:{@key}, and {@schema}:{@table} for a stream.")
            @Pattern(TEMPLATE)
            @Size(max = MAX_TEMPLATE)
            @Nullable
            String key,

            @JsonPropertyDescription(
                    "Hash and Json keep the row at the key. Delete deletes the key whenever the row changes. Stream appends each change to it.")
            @Default("Hash")
            Mode mode,

            @JsonPropertyDescription("A row's key expires this long after the row was last written.")
            @Min(1)
            @Max(MAX_EXPIRY_SECONDS)
            @Nullable
            Integer expireSeconds,

            @JsonPropertyDescription("A stream is trimmed to about this many entries, and never to fewer.")
            @Min(1)
            @Nullable
            Integer maxLength) {

        public KeyRule {
            mode = requireNonNullElse(mode, Mode.HASH);
        }
    }

    public enum Mode {
        @JsonProperty("Hash")
        HASH,
        @JsonProperty("Json")
        JSON,
        @JsonProperty("Delete")
        DELETE,
        @JsonProperty("Stream")
        STREAM
    }
}

package canal.worker.debezium;

import canal.api.BrokerSpec;
import canal.api.DebeziumSpec;
import canal.api.FormatSpec;
import canal.worker.schema.TableName;
import com.google.common.base.CharMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The names that Debezium gives its topics, as far as a broker takes them. */
final class DebeziumTopics {
    private static final int MAX_LENGTH = 249;
    private static final CharMatcher ILLEGAL = CharMatcher.inRange('a', 'z')
            .or(CharMatcher.inRange('A', 'Z'))
            .or(CharMatcher.inRange('0', '9'))
            .or(CharMatcher.anyOf("._-"))
            .negate();

    private final FormatSpec spec;
    private final String prefix;

    DebeziumTopics(FormatSpec spec) {
        this.spec = spec;
        this.prefix = Objects.requireNonNull(spec.topicPrefix());
    }

    String of(TableName table) {
        return legal(usualName(table));
    }

    /** What its schemas are named after, wherever its rows go. */
    String usualName(TableName table) {
        String name = ILLEGAL.replaceFrom(prefix + "." + table, '_');
        return name.substring(0, Math.min(name.length(), MAX_LENGTH));
    }

    String schemaChanges() {
        return orElse(spec instanceof BrokerSpec broker ? broker.statementTopic() : null, prefix);
    }

    String transactions() {
        return orElse(spec.debezium().transactionTopic(), prefix + ".transaction");
    }

    String heartbeats() {
        return orElse(spec.debezium().heartbeatTopic(), "__debezium-heartbeat." + prefix);
    }

    /** Those in use that belong to no table. */
    List<String> fixed() {
        DebeziumSpec options = spec.debezium();
        var topics = new ArrayList<String>();
        if (options.schemaChanges()) {
            topics.add(schemaChanges());
        }
        if (options.transactions()) {
            topics.add(transactions());
        }
        if (options.heartbeatMillis() > 0) {
            topics.add(heartbeats());
        }
        return topics;
    }

    private String orElse(@Nullable String given, String usual) {
        return given != null ? given : legal(usual);
    }

    private String legal(String name) {
        return spec instanceof BrokerSpec broker ? broker.topicSyntax().legalizeDotted(name) : name;
    }
}

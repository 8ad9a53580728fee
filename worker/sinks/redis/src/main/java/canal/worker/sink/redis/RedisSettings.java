package canal.worker.sink.redis;

import canal.api.DeadLettersSpec;
import canal.api.RedisSpec;
import canal.api.SecretKeyRef;
import canal.worker.filter.ChangeSelection;
import canal.worker.schema.TableName;
import canal.worker.sink.broker.BrokerCredentials;
import canal.worker.sink.redis.client.Access;
import canal.worker.sink.redis.client.Raw;
import canal.worker.sink.redis.key.KeyRules;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * All that the sink is told.
 *
 * @param prefix of the sink's own keys, with its colon
 * @param copiesAll whether the spec asks for a snapshot of all tables
 * @param sources their names
 */
public record RedisSettings(
        Access access,
        KeyRules rules,
        ChangeSelection selection,
        String prefix,
        @Nullable DeadLettersSpec deadLetters,
        boolean copiesAll,
        List<String> sources) {

    public static RedisSettings of(
            RedisSpec spec,
            Function<SecretKeyRef, String> secrets,
            ChangeSelection selection,
            boolean copiesAll,
            List<String> sources) {
        return new RedisSettings(
                access(spec, secrets),
                new KeyRules(spec.keys()),
                selection,
                spec.bookmarkPrefix() + ":",
                spec.deadLetters(),
                copiesAll,
                sources);
    }

    boolean severalSources() {
        return sources.size() > 1;
    }

    boolean captures(TableName table) {
        return selection.tables().accepts(table);
    }

    boolean streams(TableName table) {
        return rules.of(table).stream().anyMatch(rule -> rule.mode() == RedisSpec.Mode.STREAM);
    }

    boolean keepsRowsOf(TableName table) {
        return captures(table) && rules.of(table).stream().anyMatch(KeyRules::keepsRows);
    }

    String lettersKey() {
        String usual = prefix + "dead-letters";
        return Raw.of(deadLetters == null ? usual : deadLetters.toOr(usual));
    }

    private static Access access(RedisSpec spec, Function<SecretKeyRef, String> secrets) {
        var addresses = new ArrayList<>(List.of(new HostAndPort(spec.hostName(), spec.portNumber())));
        if (spec.otherAddresses() != null) {
            for (String address : spec.otherAddresses().split(", ?", -1)) {
                addresses.add(HostAndPort.from(address.replaceAll("[\\[\\]]", "")));
            }
        }
        BrokerCredentials.Certificates tls =
                BrokerCredentials.of(null, spec.tls(), secrets).tls();
        RedisSpec.Sentinel sentinel = spec.sentinel();
        return new Access(
                List.copyOf(addresses),
                login(spec.username(), spec.passwordSecretRef(), secrets),
                spec.database(),
                tls == null ? null : tls.context().context(),
                sentinel == null
                        ? null
                        : new Access.Sentinels(
                                sentinel.masterName(),
                                login(sentinel.username(), sentinel.passwordSecretRef(), secrets)));
    }

    private static Access.Login login(
            @Nullable String username, @Nullable SecretKeyRef password, Function<SecretKeyRef, String> secrets) {
        return new Access.Login(username, password == null ? null : secrets.apply(password));
    }
}

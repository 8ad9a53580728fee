package canal.worker.sink.redis.client;

import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * How to reach the target.
 *
 * @param addresses tried in this order
 */
public record Access(
        List<HostAndPort> addresses,
        Login login,
        int database,
        @Nullable SSLContext tls,
        @Nullable Sentinels sentinels) {

    public record Login(@Nullable String username, @Nullable String password) {
        @Override
        public String toString() {
            return username == null ? "default" : username;
        }
    }

    public record Sentinels(String masterName, Login login) {}

    @Override
    public String toString() {
        return sentinels == null
                ? "Redis at " + addresses.getFirst()
                : "Redis %s of the sentinel at %s".formatted(sentinels.masterName(), addresses.getFirst());
    }
}

package canal.e2e.sink.several;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.cluster.Destination;
import canal.e2e.cluster.SinkEviction;
import canal.e2e.sink.SourceTable;
import canal.e2e.sink.TableCopy;
import canal.e2e.sink.postgresql.PostgresqlTarget;
import canal.e2e.sink.redis.RedisCopy;
import canal.testbed.PostgresqlServer;
import canal.testbed.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

class SeveralSinksEvictionTest extends SinkEviction {
    @Override
    protected TableCopy startTarget(String address) {
        return new Both(new PostgresqlTarget(new PostgresqlServer(address)), RedisCopy.of(new RedisServer(address)));
    }

    @Override
    protected void started(Destination destination) {
        assertThat(destination.awaitSettled().sinks()).hasSize(2);
    }

    private record Both(TableCopy mirror, TableCopy cache) implements TableCopy {
        @Override
        public Manifest addressedBy(Manifest manifest) {
            Manifest first = mirror.addressedBy(manifest);
            Manifest second = cache.addressedBy(first);
            return second.withSinks(List.of(
                    Map.of("name", "mirror", "postgresql", first.at("sink/postgresql")),
                    Map.of("name", "cache", "redis", second.at("sink/redis"))));
        }

        /** While the two differ it gives the rows of both, which are too many to equal the source. */
        @Override
        public List<Map<String, String>> rows(SourceTable table) {
            List<Map<String, String>> mirrored = mirror.rows(table);
            List<Map<String, String>> cached = cache.rows(table);
            if (Set.copyOf(mirrored).equals(Set.copyOf(cached))) {
                return mirrored;
            }
            return Stream.of(mirrored, mirrored, cached, cached)
                    .flatMap(List::stream)
                    .toList();
        }

        @Override
        public void close() {
            try (mirror) {
                cache.close();
            }
        }
    }
}

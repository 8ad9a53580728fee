package canal.worker.sink.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.testbed.RedisServer;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.TableName;
import canal.worker.sink.redis.client.Access;
import canal.worker.sink.redis.client.Server;
import canal.worker.sink.redis.client.Servers;
import canal.worker.sink.redis.key.Field;
import canal.worker.sink.redis.key.KeyRules;
import canal.worker.sink.redis.key.TableShape;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;

@Tag("server")
class SinkStateTest {
    private static final String TABLE = "{\"schema\":\"shop\",\"table\":\"t\"}";
    private static final String SPACE = """
            {"mode":"Hash","template":"{@schema}:{@table}:{@key}","literals":["shop:t:",""],
             "slots":[{"column":"id","form":"INTEGER","separator":0}],"unique":true,"expireSeconds":0,"maxLength":0}""";

    /** As the first release wrote it. It is never edited. */
    private static final Map<String, String> FORMAT_1 = Map.of(
            "format",
            "1",
            "commits",
            "4",
            "whole:shop.t",
            TABLE,
            "wanted:shop.t",
            TABLE,
            "copying",
            "{\"name\":\"Refill-1\",\"tables\":[%s]}".formatted(TABLE),
            "unsettled:0",
            "{\"table\":%s,\"space\":%s,\"whole\":true,\"commit\":5}".formatted(TABLE, SPACE),
            "table:shop.t",
            """
                    {"table":%s,"identity":["id"],"spaces":[%s],
                     "fields":[{"name":"id","kind":"INTEGER","type":"int","charset":null,"nullable":false,"numbered":true}]}""".formatted(TABLE, SPACE));

    @Test
    void theFirstFormatIsReadAndALaterOneIsRefused() {
        var table = new TableName("shop", "t");
        TableShape shape = new KeyRules(List.of())
                .shapeOf(
                        table,
                        List.of(Field.of("id", "int", null, false, ColumnDefault.AUTO_INCREMENT)),
                        List.of("id"));
        try (var redis = new RedisServer("127.0.0.1");
                Jedis client = redis.connect();
                Server server = Servers.open(
                        new Access(
                                List.of(new HostAndPort(redis.host(), redis.port())),
                                new Access.Login(null, null),
                                0,
                                null,
                                null),
                        new Server.Writer("state", 1, "a"))) {
            client.hset("state", FORMAT_1);
            server.claim(SinkState::lasts);
            var state = new SinkState(server, "state");
            state.requireKnownFormat();

            assertThat(state.shapeOf(table)).contains(shape);
            assertThat(state.isWhole(table)).isTrue();
            assertThat(state.wanted()).containsExactly(table);
            assertThat(state.copying()).contains(new SinkState.Copy("Refill-1", List.of(table)));
            assertThat(state.unsettled())
                    .containsExactly(
                            new SinkState.Unsettled(table, shape.spaces().getFirst(), true, 5));

            server.write(List.of(), Map.of("format", "2"));
            assertThatThrownBy(new SinkState(server, "state")::requireKnownFormat)
                    .hasMessageContaining("later release");
        }
    }
}

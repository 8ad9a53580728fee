package canal.worker.sink.redis.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.api.RedisSpec.KeyRule;
import canal.api.RedisSpec.Mode;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.util.JedisClusterHashTag;

class KeySpaceTest {
    private static final String AWKWARD = ":%{}-_*\\x3A1\0\u00ff";

    @Test
    void anyValuesComeBackOutOfTheirKeySoNoTwoRowsShareOne() {
        var random = new Random(1);
        for (String template :
                List.of("{@key}", "{a}-{b}", "{a}_x:{b}_", "{{{a}}}{b}", "{a}-{@table}-{b}", "{a}x}}-{b}")) {
            KeySpace space = space("t-1", template);
            for (int i = 0; i < 500; i++) {
                Map<String, String> row = Map.of("a", awkward(random), "b", awkward(random));
                assertThat(space.valuesOf(Objects.requireNonNull(space.keyOf(row))))
                        .as(template)
                        .isEqualTo(row);
            }
        }
    }

    @Test
    void aValueCannotChooseTheSlotOfItsKey() {
        String key = space("t", "x:{a}:{b}").keyOf(Map.of("a", "{hot}", "b", ""));
        assertThat(JedisClusterHashTag.getHashTag(key)).isEqualTo(key);
    }

    @Test
    void aKeyThatNoValueGivesIsSomebodyElses() {
        KeySpace space = space("t", "x:{n}:{a}");
        assertThat(Stream.of("x:-1:a", "x:0:", "x:1:a%3Ab")).allMatch(space::holds);
        assertThat(Stream.of("x:1", "x:01:a", "x:n:a", "x::a", "x:1:a:b", "x:1:%61", "x:1:%3a", "x:1:%", "y:1:a"))
                .noneMatch(space::holds);
    }

    @Test
    void spacesOverlapOnlyIfSomeKeyFitsBoth() {
        assertThat(space("t", "order:{n}").overlaps(space("u", "order:{a}"))).isTrue();
        assertThat(space("t", "order_{a}").overlaps(space("u", "order_item_{n}")))
                .isTrue();
        assertThat(space("t", "x:{a}").overlaps(space("u", "{a}:y"))).isTrue();
        assertThat(space("t", "order_{n}").overlaps(space("u", "order_item_{n}")))
                .isFalse();
        assertThat(space("t", "order:{a}").overlaps(space("u", "order:{a}:{b}")))
                .isFalse();
        assertThat(space("t", "{@table}_{a}").overlaps(space("t_1", "{@table}_{a}")))
                .isFalse();
    }

    @Test
    void aTemplateThatCouldGiveTwoRowsOneKeyIsRefused() {
        for (String template : List.of("{a}{b}", "{a}x{b}", "{a}%{b}", "{@table}{a}")) {
            assertThatThrownBy(() -> space("t", template)).hasMessageContaining("Put a colon after it");
        }
        assertThatThrownBy(() -> space("t", "x:${a}")).hasMessageContaining("Write {name}");
        assertThatThrownBy(() -> space("t", "{table}:{a}")).hasMessageContaining("names table", "{@table}");
    }

    private static KeySpace space(String table, String template) {
        List<Field> fields = List.of(field("a", "varchar(9)"), field("b", "text"), field("n", "int"));
        return new KeyRules(List.of(new KeyRule(null, template, Mode.HASH, null, null)))
                .shapeOf(new TableName("shop", table), fields, List.of("a", "b"))
                .spaces()
                .getFirst();
    }

    private static Field field(String name, String type) {
        return Field.of(name, type, "utf8mb4", false, ColumnDefault.NONE);
    }

    private static String awkward(Random random) {
        var value = new StringBuilder();
        random.ints(random.nextInt(5), 0, AWKWARD.length()).forEach(at -> value.append(AWKWARD.charAt(at)));
        return value.toString();
    }
}

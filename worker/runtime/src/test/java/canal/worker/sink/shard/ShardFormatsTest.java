package canal.worker.sink.shard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShardFormatsTest {
    /** As the first release with merged tables wrote it. */
    private static final String STATE = """
            {"version":1,"aliases":{"a.s.t_0":{"remark":"note"}},"fills":{"level":"NONE "},"retiring":["old"],\
            "names":{"note":["note","remark"]},"rollouts":[{"clause":"ADD UNIQUE(n) AS by_n","shards":["a.s.t_0"]}],"elders":["a"]}""";

    private static final Shard FIRST = new Shard("a", new TableName("s", "t_0"));
    private static final Shard SECOND = new Shard("b", new TableName("s", "t_0"));

    @Test
    void aStoredStateGoesOnWhereItWas() {
        MergeState state = MergeState.read(STATE, "there");

        assertThat(state.aliasesOf(FIRST)).isEqualTo(Map.of("remark", "note"));
        assertThat(state.isElder(SECOND)).isFalse();
        assertThat(state.turn("ADD UNIQUE(n) AS by_n", SECOND, Set.of(FIRST, SECOND)))
                .isEqualTo(new Reshaping.Turn(false, true));
        assertThatThrownBy(() -> MergeState.read(STATE.replace(":1,", ":2,"), "there"))
                .hasMessageContaining("later release");
    }

    @Test
    void theLedgersKeysStayAsTheyAreStored() {
        assertThat(key("-12", "Ab")).isEqualTo("-12,Ab");
        assertThat(key("a,b")).isEqualTo("#-HkhJwJbqABXOrghOFR8pEduTRg").isNotEqualTo(key("a", "b"));
        assertThat(key("7".repeat(39))).hasSize(39);
        assertThat(key("7".repeat(20), "7".repeat(20))).startsWith("#");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            int           | bigint          | bigint
            int           | int unsigned    | bigint
            int(11)       | bigint unsigned | decimal(20,0)
            decimal(9,2)  | decimal(6,3)    | decimal(10,3)
            char(9)       | varchar(5)      | varchar(9)
            varchar(300)  | text            | text
            int           | varchar(11)     | varchar(11)
            int           | varchar(10)     |
            date          | datetime(3)     | datetime(3)
            timestamp     | datetime        |
            enum('a')     | enum('b','a')   | enum('b','a')
            enum('a')     | enum('b')       |
            binary(4)     | binary(8)       |
            """)
    void theCommonTypeHoldsEveryValueOfBoth(String one, String other, @Nullable String common) {
        assertThat(CommonType.of(column(one), column(other)).map(ColumnDefinition::type))
                .isEqualTo(Optional.ofNullable(common));
        assertThat(CommonType.of(column(other), column(one)).map(ColumnDefinition::type))
                .isEqualTo(Optional.ofNullable(common));
    }

    private static ColumnDefinition column(String type) {
        return new ColumnDefinition("c", type, null, false);
    }

    private static String key(String... values) {
        return new RowKeys.Key(
                        List.of(),
                        Stream.of(values).map(value -> value.getBytes(UTF_8)).toList(),
                        false)
                .text();
    }
}

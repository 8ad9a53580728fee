package canal.worker.sink.redis;

import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.schema.ColumnDefault;
import canal.worker.schema.TableName;
import canal.worker.sink.redis.TableEffect.Origin;
import canal.worker.sink.redis.key.Field;
import canal.worker.sink.redis.key.KeyRules;
import canal.worker.sink.redis.key.TableShape;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AlterPlanTest {
    @Test
    void storedValuesStayOnlyIfTheNewTypeHoldsEachAsItIs() {
        assertThat(Stream.of(
                        "int(11) > bigint",
                        "int unsigned > bigint",
                        "decimal(5,2) > decimal(9,2)",
                        "char(3) > varchar(3)",
                        "varchar(9) > text",
                        "varbinary(9) > blob",
                        "enum('a','b') > enum('b','c','a')",
                        "set('a','b') > set('a','c','b')"))
                .allMatch(AlterPlanTest::keepsValues);
        assertThat(Stream.of(
                        "bigint > int",
                        "int > bigint unsigned",
                        "int > year",
                        "decimal(5,2) > decimal(9,3)",
                        "varchar(3) > char(9)",
                        "varchar(9) > varchar(3)",
                        "varchar(200) > tinytext",
                        "binary(2) > binary(3)",
                        "datetime > datetime(3)",
                        "float > double",
                        "int > varchar(20)",
                        "enum('a','b') > enum('a','c')",
                        "set('a','b') > set('b','a')"))
                .noneMatch(AlterPlanTest::keepsValues);
    }

    @Test
    void aRowThatHasBeenChangedStaysAsItIs() {
        AlterPlan plan = plan(
                        shape(field("a", "int"), field("b", "int")),
                        shape(field("c", "int"), field("d", "int")),
                        new Origin("a", null),
                        new Origin(null, new DefaultValue("7")))
                .orElseThrow();

        assertThat(plan.apply(plan.apply(Map.of("a", "1", "b", "2")))).isEqualTo(Map.of("c", "1", "d", "7"));
    }

    @Test
    void columnsThatSwapNamesCannotBeFollowed() {
        TableShape shape = shape(field("a", "int"), field("b", "int"));
        assertThat(plan(shape, shape, new Origin("b", null), new Origin("a", null)))
                .isEmpty();
    }

    private static boolean keepsValues(String change) {
        String[] types = change.split(" > ", -1);
        return plan(shape(field("a", types[0])), shape(field("a", types[1])), new Origin("a", null))
                .isPresent();
    }

    private static Optional<AlterPlan> plan(TableShape before, TableShape after, Origin... origins) {
        return AlterPlan.of(before, new TableEffect.Altered(before, after, List.of(origins), false, true));
    }

    private static TableShape shape(Field... fields) {
        return new KeyRules(List.of()).shapeOf(new TableName("shop", "t"), List.of(fields), List.of());
    }

    private static Field field(String name, String type) {
        return Field.of(name, type, "utf8mb4", true, ColumnDefault.NONE);
    }
}

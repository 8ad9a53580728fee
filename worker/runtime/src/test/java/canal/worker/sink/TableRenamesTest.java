package canal.worker.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.worker.schema.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableRenamesTest {
    private static final TableRenames RENAMES = new TableRenames(List.of(
            new TableRenames.Rule(null, "shop_\\d+", "shop", null),
            new TableRenames.Rule(null, "shop_\\d+\\.(orders|items)_\\d+", "all.${1}_x", "origin"),
            new TableRenames.Rule(null, "shop_(\\d+)\\.orders.*", "other$1.rest", null),
            new TableRenames.Rule("shop_1.orders_1", null, "named.$1", null),
            new TableRenames.Rule("shop_2", null, "two", null),
            new TableRenames.Rule("a+b.c*", null, "odd.one", null)));

    @ParameterizedTest
    @CsvSource({
        "SHOP_0.orders_0007, all.orders_x",
        "shop_0.orders_old, other0.rest",
        "shop_1.orders_1, named.$1",
        "shop_2.items_3, all.items_x",
        "shop_2.users, two.users",
        "shop_3.users, shop.users",
        "shop_3, shop",
        "shop_3x.users, shop_3x.users",
        "a+b.c*, odd.one",
        "aab.cc, aab.cc"
    })
    void aTablesRuleWinsOverItsSchemasAndANameOverThePatterns(String source, String target) {
        assertThat(RENAMES.apply(TableRenames.parse(source))).isEqualTo(TableRenames.parse(target));
    }

    @Test
    void namesWithDotsKeepTheirOriginsApart() {
        assertThat(TableRenames.origin("east", new TableName("shop", "orders_1")))
                .isEqualTo("east.shop.orders_1");
        assertThat(TableRenames.origin("east", new TableName("a.b", "c"))).isEqualTo("east.`a.b`.c");
        assertThat(TableRenames.origin("east", new TableName("a", "b.c"))).isEqualTo("east.a.`b.c`");
    }

    @Test
    void aGroupThatThePatternLacksIsRefusedAtOnce() {
        assertThatThrownBy(() -> new TableRenames(List.of(new TableRenames.Rule(null, "a_\\d+\\..*", "a.$1", null))))
                .hasMessageContaining("has no group 1");
    }

    @Test
    void onlyRulesThatCanMergeAskForIt() {
        var copy = new TableRenames.Rule("shop", null, "copy", null);
        assertThat(new TableRenames(List.of(copy))
                        .mayMerge(name -> name.schema().equals("shop")))
                .isFalse();
        assertThat(new TableRenames(List.of(copy)).mayMerge(_ -> true)).isTrue();
        assertThat(new TableRenames(List.of(copy, new TableRenames.Rule("crm.t", null, "copy.t", null)))
                        .mayMerge(_ -> false))
                .isTrue();
    }
}

package canal.worker.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.worker.problem.Problem;
import canal.worker.schema.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableFilterTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            shop\\..*;                  SHOP;  Orders;   true
            shop\\.order;               shop;  orders;   false
            shop.a|shop.ab;             shop;  ab;       true
            shop.a|shop.b;              shop;  ab;       false
            a\\.b, shop\\.t\\d{1,2};    shop;  t12;      true
            shop\\.[,(]x,shop\\.y;      shop;  y;        true
            shop\\.a\\,b;               shop;  a,b;      true
            商店\\..*;                  商店;  订单;     true
            shop\\.orders;              shop;  '';       true
            shop\\.orders;              other; '';       false
            '';                         mysql; user;     true
            """)
    void aClientsListMatchesWholeNamesInAnyCase(String list, String schema, String table, boolean expected) {
        assertThat(TableFilter.ofClient(list).accepts(new TableName(schema, table)))
                .isEqualTo(expected);
    }

    @Test
    void byDefaultAllButTheSystemSchemasAndWhatIsExcludedAreTaken() {
        TableFilter filter = TableFilter.of(List.of(), List.of("logs\\..*", "shop\\.tmp_.*"));

        assertThat(List.of("shop.orders", "shop.", "shop.tmp_1", "logs.a", "logs.", "mysql.user", "SYS.x"))
                .filteredOn(name -> filter.accepts(new TableName(name.split("\\.", -1)[0], name.split("\\.", -1)[1])))
                .containsExactly("shop.orders", "shop.");
    }

    @Test
    void theRecordsOfAMysqlSinkAreTakenOnlyByName() {
        var conflicts = new TableName("canal_operator", "conflicts");

        assertThat(TableFilter.of(List.of(), List.of()).accepts(conflicts)).isFalse();
        assertThat(TableFilter.of(List.of(".*\\..*"), List.of()).accepts(conflicts))
                .isFalse();
        assertThat(TableFilter.of(List.of("canal_operator\\.conflicts"), List.of())
                        .accepts(conflicts))
                .isTrue();
        assertThat(TableFilter.ofClient(".*").accepts(conflicts)).isTrue();
    }

    @Test
    void aPatternThatWouldBacktrackForAgesIsAnswered() {
        assertThat(TableFilter.ofClient("s\\.(a+)+b").accepts(new TableName("s", "a".repeat(64))))
                .isFalse();
    }

    @Test
    void aBadPatternIsRefusedWithItsCause() {
        assertThatThrownBy(() -> TableFilter.ofClient("shop\\.(?!tmp).*"))
                .isInstanceOf(Problem.class)
                .hasMessageContainingAll("shop\\.(?!tmp).*", "look-around");
        assertThatThrownBy(() -> TableFilter.ofClient("((a{1000}){1000}){1000}"))
                .hasMessageContaining("too large");
        assertThatThrownBy(() -> TableFilter.ofClient("(".repeat(5000) + ")".repeat(5000)))
                .hasMessageContaining("nests");
    }
}

package canal.worker.recorded;

import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.Flavor;
import canal.worker.bytes.ByteWriter;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.filter.ColumnFilter.Rule;
import canal.worker.row.Column;
import canal.worker.rules.Mask;
import canal.worker.rules.RowCondition;
import canal.worker.schema.TableName;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Masks and row filters on the recorded binlogs. */
@ParameterizedClass
@EnumSource(names = {"MYSQL_8_4", "MARIADB_10_11"})
class RecordedRulesTest {
    private final RecordedServer server;

    RecordedRulesTest(Flavor flavor) {
        this.server = RecordedServer.of(flavor);
    }

    @Test
    void aMaskFollowsItsColumnThroughARename() {
        var run = new CaptureRun(server, "shop\\.users");
        run.columnRules = List.of(masking("shop.users", "secret"));

        assertThat(run.lines())
                .containsExactly(
                        "INSERT shop.users id=1 name=ann secret=h", "UPDATE shop.users id=1 name=anne token=h");
    }

    @Test
    void aMaskAndAFilterFollowTheirTableAndColumnUnderTheirOldNames() {
        var run = new CaptureRun(server, "shop\\.items.*");
        run.columnRules = List.of(masking("shop.items", "name"), Rule.onRows("shop.items", new IsNot("name", "cup")));

        assertThat(run.lines())
                .containsExactly(
                        "INSERT shop.items id=1 name=p colour=red",
                        "INSERT shop.items id=3 colour=green title=h",
                        "INSERT shop.items_v2 id=4 title=m size=2");
    }

    @Test
    void anUpdateOfAnExcludedColumnMovesARowIntoTheFilterEvenIfNoUpdateIsWanted() {
        var run = new CaptureRun(server, "shop\\.users");
        run.kinds.remove(Kind.UPDATES);
        run.columnRules = List.of(
                new Rule("shop.users", List.of(), List.of("secret")),
                Rule.onRows("shop.users", new IsNot("secret", "hush")));

        assertThat(run.lines()).containsExactly("INSERT shop.users id=1 name=ann");
    }

    @Test
    void aStreamResumesAtEveryCursorOfAFilteredTransaction() {
        var run = new CaptureRun(server, "shop\\.orders");
        run.columnRules = List.of(Rule.onRows("shop.orders", new IsNot("state", "paid")));
        List<CaptureRun.Delivered> all = run.all();

        assertThat(CaptureRun.linesOf(all))
                .containsExactly(
                        "INSERT shop.orders id=1 state=new",
                        "INSERT shop.orders id=2 state=new",
                        "INSERT shop.orders id=3 state=new",
                        "DELETE shop.orders id=1 state=new",
                        "DELETE shop.orders id=2 state=new");
        for (int i = 0; i < all.size(); i++) {
            assertThat(CaptureRun.linesOf(
                            run.after(all.get(i).after(), all.get(i).storedSchema())))
                    .isEqualTo(CaptureRun.linesOf(all.subList(i + 1, all.size())));
        }
    }

    private static Rule masking(String table, String column) {
        return new Rule(table, List.of(), List.of(), Map.of(column, new Mask.Truncate(1)), null);
    }

    private record IsNot(String column, String value) implements RowCondition {
        @Override
        public List<String> columns() {
            return List.of(column);
        }

        @Override
        public Bound bind(TableName table, List<Column> columns) {
            return (row, _) -> {
                var text = new ByteWriter();
                row.writeText(columns.getFirst(), text);
                return !text.toString().equals(value);
            };
        }
    }
}

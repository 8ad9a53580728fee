package canal.worker.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.rules.Mask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowFiltersTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '^', textBlock = """
            c int; c == 5; 5; 6
            c int; C % 2 == 0 && c > 1.5; 4; 0
            c int; c in [1, 2]; 2; NULL
            c int; c >= 0; 0; NULL
            c int; c != 5; NULL; 5
            c int; c == NULL; NULL; 0
            c int unsigned; c - 1 == 4294967294; 4294967295; 1
            c bigint unsigned; c == 5; 5; 18446744073709551615
            c bigint unsigned; c > 9223372036854775807; 9223372036854775808; 9223372036854775807
            c bigint unsigned; c == 18446744073709551615u; 18446744073709551615; 18446744073709551614
            c bigint; c == 9007199254740993; 9007199254740993; 9007199254740992
            c decimal(10,2); c == 19.99; 19.99; 19.98
            c decimal(10,2); c * 3 == 0.3 && 1 - c == 0.9 && double(c) / 2.0 < 1.0; 0.10; 0.11
            c decimal(10,2); c >= 100; 100.00; 99.99
            c decimal(30,10); c > decimal('12345678901234567890.1'); 12345678901234567890.1000000001; 12345678901234567890.1000000000
            c float; c == 1.1; 1.1; 1.2
            c bit(3); c == 5; 5; 4
            c year; c < 2000; 1999; 2000
            c date; c >= timestamp('2024-05-06T00:00:00Z'); 2024-05-06; 2024-05-05
            c date; c == null; 0000-00-00; 2024-05-05
            c datetime(6); c > timestamp('2024-05-06T01:00:00Z'); 2024-05-06 01:00:00.000001; 2024-05-06 01:00:00.000000
            c timestamp; c == timestamp('2024-05-06T09:00:00+08:00') && c.getFullYear() == 2024; 2024-05-06 01:00:00; 2024-05-06 09:00:00
            c time; c < duration('-1h'); -01:00:01; 01:00:01
            c varchar(9) in gbk; c == '中文'; 中文; 中
            c text; c == 'DE'; DE; de
            c text; c != null && c.startsWith('a') && size(c) == 2; a😀; NULL
            c text; c.matches('(?i)b$'); aB; ba
            c text; c == 'a = b AND c'; a = b AND c; b
            c enum('new','paid'); c == 'paid'; 2; 1
            c set('red','blue'); 'blue' in c; 3; 1
            c varbinary(4); c == b'ab'; ab; ac
            c json; has(c.a) && c.a.b == 1.5; {"a": {"b": 1.5}}; {"z": 1}
            c json; c.tags.exists(t, t == 'x') && 'tags' in c; {"tags": [1, "x"]}; {"tags": []}
            c json; c.a == null; {"a": null}; {"a": [1]}
            c json; c.on; {"on": true}; {"on": false}
            type text; type == 'a'; a; b
            package text; package == 'a'; a; b
            订单-号 int; row['订单-号'] == 1; 1; 2
            """)
    void eachTypeComparesAsStated(String column, String condition, String passes, String fails) {
        var table = new RuledTable(column).where(condition);

        assertThat(table.insert(passes)).hasSize(1);
        assertThat(table.insert(fails)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '^', textBlock = """
            a = 1; == for =
            a == 1 AND b == 2; && for AND
            a == 1 or b <> 2; != for <>
            a IS NOT NULL; != null for IS NOT NULL
            a IN (1, 2); x in [1, 2]
            a in ('x'); in needs a list
            a LIKE 'x%'; startsWith
            a BETWEEN 1 AND 2; for BETWEEN
            `a` == 1; row['my column']
            a > now(); for NOW()
            a == ‘x’; straight quotes
            a ==; character 5
            nothing(a); undeclared reference to 'nothing'
            [a].map(x, x + x) == []; 'map'
            1 + 1; true or false
            a > timestamp('yesterday'); 2025-01-31T00:00:00Z
            a > decimal('1e999999999'); decimal('19.99')
            a.matches('('); RE2
            """)
    void aFaultInTheTextIsFoundAtOnceWithARemedy(String condition, String remedy) {
        assertThatThrownBy(() -> CelCondition.parse("spec.tables.rows[0].where", condition))
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.reason()).isEqualTo(Reason.INVALID_SPEC))
                .hasMessageStartingWith("spec.tables.rows[0].where: ")
                .hasMessageContaining(remedy);
    }

    @Test
    void deepNestingIsRefusedAndALongChainIsNot() {
        assertThatThrownBy(() -> CelCondition.parse("where", "(".repeat(4000) + "a" + ")".repeat(4000)))
                .isInstanceOf(Problem.class);
        assertThatThrownBy(() -> CelCondition.parse("where", "a" + "+1".repeat(4000) + ">0"))
                .isInstanceOf(Problem.class);
        assertThat(new RuledTable("a int").where("a==0||".repeat(1300) + "a==1").insert("1", "2"))
                .hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '^', textBlock = """
            c int; c == '5'; a number with text
            c int; c in [1, '2']; a number with text
            c tinyint(1); c == true; active == 1
            c tinyint(1); c; active == 1
            c enum('a'); c == 1; labels in quotes
            c datetime; c > '2024-01-01'; timestamp(
            c time; c > '09:00'; duration(
            c set('a'); c == 'a'; in colours
            c blob; c == 'a'; b'abc'
            c int; c.startsWith('1'); startsWith
            c int; d == 1; no such column
            """)
    void aFilterThatDoesNotSuitItsColumnsStopsBeforeAnyRow(String column, String condition, String remedy) {
        assertThatThrownBy(() -> new RuledTable(column).where(condition).insert("NULL"))
                .isInstanceOf(Problem.class)
                .hasMessageContainingAll("shop.t", remedy);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '^', textBlock = """
            c text; int(c) > 0; hush; cannot be converted
            c text; {'a': true}[c]; hush; missing
            c text; c.startsWith('a'); NULL; c != null &&
            c int; 1 / c > 0; 0; divides by zero
            c bigint; c + 1 > 0; 9223372036854775807; out of range
            c bigint unsigned; c % 2 == 0; 18446744073709551614; another type
            c json; c.a == 1; {"hush": 1}; has(doc.kind)
            c json; c.a > 1; {"a": "hush"}; another type
            c json; c.a; {"a": "hush"}; neither true nor false
            c date; c == null; 2024-02-31; no calendar
            c int; c == 1; ~; binlog_row_image=FULL
            """)
    void aRowWithNoCertainAnswerStopsAndIsNotQuoted(String column, String condition, String value, String remedy) {
        assertThatThrownBy(() ->
                        new RuledTable("id int key", column).where(condition).insert("1|" + value))
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.reason()).isEqualTo(Reason.ROW_FILTER_FAILED))
                .hasMessageContaining(remedy)
                .hasMessageNotContaining("hush")
                .hasNoCause();
    }

    @Test
    void oneRowCannotTakeWithoutLimit() {
        var table = new RuledTable("c json").where("c.all(x, c.all(y, x == y))");

        assertThat(table.insert("[" + "1, ".repeat(100) + "1]")).hasSize(1);
        assertThatThrownBy(() -> table.insert("[" + "1, ".repeat(5000) + "1]"))
                .hasMessageContaining("more than 100000");
    }

    @Test
    void anUpdateThatEntersOrLeavesIsAnInsertOrADeleteInItsPlace() {
        var table = new RuledTable("id int key", "n int").where("n > 0");

        assertThat(table.update("1|1", "1|2", "2|1", "2|0", "3|0", "2|1", "4|0", "4|-1", "5|0", "5|1", "6|1", "6|2"))
                .containsExactly("UPDATE 1|1 > 1|2", "DELETE 2|1", "INSERT 2|1", "INSERT 5|1", "UPDATE 6|1 > 6|2");
    }

    @Test
    void whatChangesLeavesOutIsJudgedAfterTheFilter() {
        var table = new RuledTable("id int key", "n int").where("n > 0");
        table.kinds.remove(Kind.UPDATES);
        table.kinds.remove(Kind.DELETES);

        assertThat(table.update("1|1", "1|2", "2|1", "2|0", "3|0", "3|1")).containsExactly("INSERT 3|1");
    }

    @Test
    void itSeesMaskedAndExcludedColumnsAsTheyAre() {
        var table = new RuledTable("id int key", "email text", "tenant int")
                .where("email.endsWith('.de') && tenant < 5")
                .masking("email", Mask.Redact.DEFAULT)
                .excluding("tenant");

        assertThat(table.insert("1|a.de|1", "2|a.fr|1", "3|a.de|7")).containsExactly("INSERT 1|***");
        assertThat(table.update("1|a.de|1", "1|a.de|2", "3|a.de|7", "3|a.de|2")).containsExactly("INSERT 3|***");
    }

    @Test
    void partialImagesPassOnlyWhereTheyLeaveNoDoubt() {
        var table = new RuledTable("id int key", "n int", "b blob").where("id > 9 || n > 0");

        assertThat(table.update("1|1|~", "1|2|~")).as("NOBLOB").containsExactly("UPDATE 1|1 > 1|2");
        assertThat(table.update("1|1|~", "1|0|~")).containsExactly("DELETE 1|1");
        assertThat(table.update("1|0|x", "~|1|~")).containsExactly("INSERT 1|1|x");
        assertThat(table.update("10|~|~", "~|~|y"))
                .as("MINIMAL, decided by the key")
                .containsExactly("UPDATE 10 > y");
        assertThatThrownBy(() -> table.update("1|0|~", "1|1|~")).hasMessageContaining("lacks its column b");
        assertThatThrownBy(() -> table.update("1|~|~", "~|1|~")).hasMessageContaining("lacks its column n");
        assertThatThrownBy(() -> table.delete("1|~|~")).hasMessageContaining("lacks its column n");
    }
}

package canal.worker.sink.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.schema.sql.QualifiedName;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MarkTest {
    private static final QualifiedName ORDERS = new QualifiedName("shop", "orders");
    private static final QualifiedName COPY = new QualifiedName("shop", "copy");

    /** As the first release with marks has stored it. Never edit it. */
    private static final String STORED = """
            {"canal-operator":1,"stream":"s","serial":7,"rule":"Newest by changed","path":[{"site":["a"],"tables":["t"]},{"site":["b","c"]}],\
            "memory":{"target":["d"],"sources":{"main":{"servers":["b"],"sinks":["c"],"announced":{"c":{"thread":5,"seconds":9,"path":[{"site":["a"]}]}}}},"conflicts":3},\
            "ddl":"binlog.000001:4 digest","thread":12,"offers":{"table":{"schema":"shop","table":"copy"},"from":{"schema":"shop","table":"orders"},"key":["k"],"columns":["k"],\
            "rows":[{"key":["1"],"exchange":{"number":4,"sent":6,"back":true},"digest":"e","version":0,"answers":"-","stood":true,"idle":2}]}}""";

    @Test
    void aStoredMarkIsReadAndWrittenWhole() {
        Mark mark = Mark.parse(STORED).orElseThrow();

        assertThat(mark.text()).isEqualTo(STORED);
        assertThat(mark.memory().conflicts()).isEqualTo(3);
        assertThat(mark.memory().source("main").pathOf(5, 9)).contains(List.of(new Mark.Hop(List.of("a"), List.of())));
        assertThat(mark.memory().source("main").pathOf(5, 10)).isEmpty();
        assertThat(mark.offers()).isNotNull();
        assertThat(mark.offers().rows().getFirst().state()).isEqualTo(new Offer.State("e", BigDecimal.ZERO));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "binlog.000001:4 0b0d4c0e",
                "{\"canal-operator\":",
                "{\"canal-operator\":1,\"path\":[null]}",
                "{\"canal-operator\":1,\"path\":[{\"site\":[null]}]}"
            })
    void anyOtherTextIsNoMark(String text) {
        assertThat(Mark.parse(text)).isEmpty();
    }

    @Test
    void aChangeComesBackOnlyToTheTableThatItHasBeenIn() {
        var renamed = List.of(
                new Mark.Hop(List.of("a"), List.of()), new Mark.Hop(List.of("b"), List.of(Mark.nameOf(ORDERS))));

        assertThat(Mark.visit(renamed, List.of("a"), COPY, ORDERS)).isZero();
        assertThat(Mark.visit(renamed, List.of("b"), COPY, ORDERS)).isOne();
        assertThat(Mark.visit(renamed, List.of("a"), COPY, COPY)).isNegative();
        assertThat(Mark.visit(renamed, List.of("c"), COPY, ORDERS)).isNegative();
        assertThat(Mark.visit(renamed.subList(0, 1), List.of("a"), ORDERS, COPY))
                .isNegative();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"1 OR 1", "1--", "'a' OR 'b'", "'\\'", "_utf8mb4 X'00' OR 1", "(SELECT 1)", "1;", "NULL", ""})
    void aKeyFromALogIsOneValueOrIsRefused(String sql) {
        assertThat(ValueSql.isLiteral(sql)).isFalse();
    }

    @Test
    void idsCollideUnlessTheStepsKeepThemApart() {
        assertThat(new TwoWayCheck.Steps(1, 1).mayMeet(new TwoWayCheck.Steps(2, 2)))
                .isTrue();
        assertThat(new TwoWayCheck.Steps(2, 1).mayMeet(new TwoWayCheck.Steps(3, 2)))
                .isTrue();
        assertThat(new TwoWayCheck.Steps(2, 1).mayMeet(new TwoWayCheck.Steps(2, 4)))
                .isTrue();
        assertThat(new TwoWayCheck.Steps(2, 1).mayMeet(new TwoWayCheck.Steps(4, 2)))
                .isFalse();
    }
}

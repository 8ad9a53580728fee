package canal.worker.capture;

import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.worker.filter.ColumnFilter;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class TwinTablesTest {
    @Test
    void tablesWhoseMapsAreAlikeKeepTheirOwnNamesColumnsAndRules() throws SQLException {
        try (var trial = new Trial(MysqlServer.shared(Flavor.MYSQL_8_4))) {
            trial.run("""
                    CREATE TABLE one (a int, b int); CREATE TABLE two LIKE one; CREATE TABLE ruled LIKE one;
                    CREATE TABLE three LIKE one; CREATE TABLE turned (b int, a int)""");
            trial.verbose = true;
            trial.rules = List.of(new ColumnFilter.Rule("seen.ruled", List.of(), List.of("b")));
            trial.start();

            assertThat(trial.passes(Stream.of("one", "two", "ruled", "three", "turned")
                            .map("INSERT INTO %s VALUES (1, 2)"::formatted)
                            .collect(Collectors.joining(";"))))
                    .containsExactly(
                            "INSERT one a=1 b=2",
                            "INSERT two a=1 b=2",
                            "INSERT ruled a=1",
                            "INSERT three a=1 b=2",
                            "INSERT turned b=1 a=2");
        }
    }
}

package canal.worker.capture;

import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.worker.binlog.BinlogPosition;
import canal.worker.filter.ChangeSelection.Kind;
import canal.worker.filter.ColumnFilter;
import canal.worker.filter.ColumnFilter.Rule;
import canal.worker.filter.ColumnRuleSuggestions;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.rules.Mask;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each call of the trial is a restart from stored state. Every value that must not be delivered is "hush". */
@Tag("server")
class ColumnRulesTest {
    private static final Rule NO_EMAIL = excluding("seen.customers", "email");

    @ParameterizedTest
    @EnumSource(names = {"MYSQL_5_7", "MYSQL_8_4", "MARIADB_10_11"})
    void anExclusionFollowsItsColumnAndItsTable(Flavor flavor) throws SQLException {
        try (var trial = started(flavor, NO_EMAIL)) {
            trial.passes("ALTER TABLE customers CHANGE email mail VARCHAR(30)");
            assertThat(trial.passes("INSERT INTO customers VALUES (1, 'a', 'hush')"))
                    .containsExactly("INSERT customers id=1 name=a");
            trial.passes("RENAME TABLE customers TO clients; ALTER TABLE clients ADD email TEXT");
            assertThat(trial.passes("INSERT INTO clients VALUES (2, 'a', 'hush', 'hush')"))
                    .containsExactly("INSERT clients id=2 name=a");
            trial.passes(
                    "ALTER TABLE clients DROP email, CHANGE mail name VARCHAR(30), CHANGE name other VARCHAR(20), RENAME unseen.away");
            assertThat(trial.passes("RENAME TABLE unseen.away TO back; INSERT INTO back VALUES (3, 'a', 'hush')"))
                    .containsExactly("INSERT back id=3 other=a");
            assertThat(trial.passes("""
                    CREATE TABLE plain (id INT, x TEXT); CREATE TABLE archive LIKE back;
                    RENAME TABLE back TO tmp, plain TO back, tmp TO plain;
                    INSERT INTO archive SELECT * FROM plain WHERE id = 3; DELETE FROM plain WHERE id = 3; INSERT INTO back VALUES (4, 'x')
                    """))
                    .containsExactly(
                            "INSERT archive id=3 other=a", "DELETE plain id=3 other=a", "INSERT back id=4 x=x");
            trial.passes("DROP DATABASE seen; CREATE DATABASE seen; USE seen");
            assertThat(trial.passes("CREATE TABLE plain (id INT, name TEXT); INSERT INTO plain VALUES (5, 'hush')"))
                    .as("restored from a dump")
                    .containsExactly("INSERT plain id=5");
        }
    }

    @Test
    void anInclusionFollowsItsColumnAndIsNotInheritedWithItsName() throws SQLException {
        try (var trial = started(Flavor.MYSQL_8_4, new Rule("SEEN.Customers", List.of("ID", "name"), List.of()))) {
            trial.passes("ALTER TABLE customers RENAME COLUMN name TO title, RENAME COLUMN email TO name");
            assertThat(trial.passes("INSERT INTO customers VALUES (1, 'a', 'hush')"))
                    .containsExactly("INSERT customers id=1 title=a");

            assertThat(ColumnRuleSuggestions.includedNameTaken(new ColumnFilter(trial.rules), trial.catalog())
                            .orElseThrow())
                    .contains("name of seen.customers", "earlier name, email");

            trial.passes("CREATE TABLE other LIKE customers");
            trial.rules =
                    List.of(trial.rules.getFirst(), new Rule("seen.other", List.of("id", "name", "email"), List.of()));
            assertThat(trial.passes("INSERT INTO other VALUES (2, 'a', 'wanted')"))
                    .containsExactly("INSERT other id=2 title=a name=wanted");
        }
    }

    @Test
    void aRuleThatMatchesNothingIsRefusedUntilItDoes() throws SQLException {
        try (var trial = started(Flavor.MYSQL_8_4, NO_EMAIL)) {
            trial.run("INSERT INTO customers VALUES (1, 'a', 'hush')");
            assertThat(refusal(trial, excluding("seen.customers", "emial"))).contains("emial", "The nearest is email.");
            assertThat(refusal(trial, new Rule("seen.customers", List.of("nmae"), List.of())))
                    .contains("The nearest is name.");
            assertThat(refusal(trial, excluding("seen.customer", "email"))).contains("The nearest is seen.customers.");
            assertThat(refusal(trial, excluding("seen\\.customers", "email")))
                    .contains("The nearest is seen.customers.", "backslashes");

            assertThat(refusal(trial, NO_EMAIL, excluding("seen.cards", "pan"))).contains("waits");
            assertThat(trial.passes("CREATE TABLE cards (id INT, pan TEXT); INSERT INTO cards VALUES (2, 'hush')"))
                    .containsExactly("INSERT customers id=1 name=a", "INSERT cards id=2");

            trial.passes("DROP TABLE cards; ALTER TABLE customers DROP email");
            assertThat(trial.passes("INSERT INTO customers VALUES (3, 'a')"))
                    .containsExactly("INSERT customers id=3 name=a");
            trial.jumpTo(trial.end());
            trial.rules = List.of(NO_EMAIL);
            assertThat(trial.passes(
                            "ALTER TABLE customers ADD email TEXT; INSERT INTO customers VALUES (4, 'a', 'hush')"))
                    .containsExactly("INSERT customers id=4 name=a");
        }
    }

    @Test
    void aRuleWithTheNewNamesHoldsForRowsFromBeforeTheRename() throws SQLException {
        try (var trial = started(Flavor.MYSQL_8_4, NO_EMAIL)) {
            BinlogPosition start = trial.end();
            trial.passes("""
                    INSERT INTO customers VALUES (1, 'a', 'hush'); CREATE TABLE cards (id INT, pan TEXT); INSERT INTO cards VALUES (2, 'hush');
                    ALTER TABLE customers RENAME COLUMN email TO mail; RENAME TABLE customers TO clients;
                    ALTER TABLE cards RENAME COLUMN pan TO number, RENAME TO payments
                    """);
            trial.rewindTo(start);
            trial.rules = List.of(
                    excluding("seen.clients", "mail"), new Rule("seen.payments", List.of("id"), List.of("number")));
            assertThat(trial.passes("INSERT INTO clients VALUES (3, 'a', 'hush')"))
                    .containsExactly("INSERT customers id=1 name=a", "INSERT cards id=2", "INSERT clients id=3 name=a");
        }
    }

    @Test
    void aNewHistoryKeepsWhatTheOldOneKnewAndRefusesWhatItMissed() throws SQLException {
        try (var trial = started(Flavor.MYSQL_8_4, NO_EMAIL)) {
            trial.passes("ALTER TABLE customers RENAME COLUMN email TO mail, RENAME clients");
            trial.jumpTo(trial.end());
            assertThat(trial.passes("INSERT INTO clients VALUES (1, 'a', 'hush')"))
                    .containsExactly("INSERT clients id=1 name=a");

            trial.run("ALTER TABLE clients RENAME COLUMN mail TO address");
            trial.jumpTo(trial.end());
            trial.run("INSERT INTO clients VALUES (2, 'a', 'hush')");
            assertThat(refusal(trial, NO_EMAIL)).contains("names email");
        }
    }

    @Test
    void aRenameThatIsNotUnderstoodOrNotLoggedDoesNotOpenTheRule() throws SQLException {
        MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
        try (var trial = started(Flavor.MYSQL_8_4, NO_EMAIL)) {
            assertThat(trial.passes("""
                    ALTER TABLE customers CHANGE email mail VARCHAR(30), CONVERT TO CHARACTER SET DEFAULT;
                    INSERT INTO customers VALUES (1, 'a', 'hush')
                    """)).containsExactly("INSERT customers id=1 name=a");
            String metadata = server.value("SELECT @@binlog_row_metadata");
            try {
                trial.run("""
                        SET GLOBAL binlog_row_metadata = FULL; SET sql_log_bin = 0; ALTER TABLE customers RENAME COLUMN mail TO address;
                        SET sql_log_bin = 1; INSERT INTO customers VALUES (2, 'a', 'hush')
                        """);
            } finally {
                server.execute("SET GLOBAL binlog_row_metadata = " + metadata);
            }
            assertThat(refusal(trial, NO_EMAIL)).contains("mail of seen.customers", "address instead");
            trial.rules = List.of(excluding("seen.customers", "address"));
            assertThat(trial.passes("DO 0")).containsExactly("INSERT customers id=2 name=a");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL_8_4", "MARIADB_10_11"})
    void anUpdateOfOnlyExcludedColumnsSendsNothing(Flavor flavor) throws SQLException {
        try (var trial = started(flavor, NO_EMAIL)) {
            trial.passes("INSERT INTO customers VALUES (1, 'a', ''), (2, 'b', ''), (3, 'a', '')");
            assertThat(trial.passes("UPDATE customers SET email = 'hush'")).isEmpty();
            assertThat(trial.passes("UPDATE customers SET email = 'hush hush', name = 'a'"))
                    .containsExactly("UPDATE customers id=2 name=a");
            assertThat(
                            trial.passes(
                                    "SET binlog_row_image = MINIMAL; UPDATE customers SET email = NULL; UPDATE customers SET name = NULL WHERE id = 1"))
                    .containsExactly("UPDATE customers name=");
        }
    }

    @Test
    void noStatementCarriesAnExcludedValue() throws SQLException {
        try (var trial = started(Flavor.MYSQL_8_4, NO_EMAIL)) {
            trial.passes("""
                    RENAME TABLE customers TO clients; CREATE TABLE audit (n INT); CREATE VIEW v AS SELECT * FROM clients;
                    CREATE TRIGGER noted BEFORE INSERT ON clients FOR EACH ROW INSERT INTO audit VALUES (0)
                    """);
            trial.kinds.addAll(List.of(Kind.TABLE_DDL, Kind.ALLOW_UNLOGGED_ROWS));
            assertThat(trial.passes("""
                    SET binlog_rows_query_log_events = ON;
                    INSERT INTO clients VALUES (1, 'a', 'hush'); INSERT INTO v VALUES (2, 'a', 'hush');
                    INSERT INTO audit SELECT id FROM clients WHERE email = 'hush'; INSERT INTO audit VALUES (7);
                    SET binlog_format = STATEMENT; INSERT INTO v VALUES (3, 'a', 'hush');
                    CREATE TABLE found SELECT id FROM seen.clients WHERE email = 'hush';
                    ALTER TABLE clients ADD n INT DEFAULT 5 AFTER email, ALTER email SET DEFAULT 'hush';
                    CREATE TABLE customers (id INT DEFAULT 1, email VARCHAR(9) DEFAULT 'hush' COMMENT 'c', x INT DEFAULT 2)
                    """))
                    .noneMatch(line -> line.contains("hush"))
                    .contains(
                            "INSERT INTO audit VALUES (7)",
                            "ALTER TABLE clients ADD n INT DEFAULT 5 AFTER email, ALTER email SET DEFAULT ''",
                            "CREATE TABLE customers (id INT DEFAULT 1, email VARCHAR(9) DEFAULT '' COMMENT 'c', x INT DEFAULT 2)");
        }
    }

    private static Trial started(Flavor flavor, Rule rule) throws SQLException {
        var trial = new Trial(MysqlServer.shared(flavor));
        trial.run("CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR(20), email VARCHAR(30))");
        trial.rules = List.of(rule);
        trial.verbose = true;
        trial.kinds.remove(Kind.TABLE_DDL);
        trial.start();
        return trial;
    }

    private static String refusal(Trial trial, Rule... rules) {
        trial.rules = List.of(rules);
        var delivered = new ArrayList<String>();
        List<Problem> problems = trial.capture(delivered);
        assertThat(delivered).isEmpty();
        assertThat(problems).extracting(Problem::reason).containsExactly(Reason.INVALID_SPEC);
        return problems.getFirst().getMessage();
    }

    private static Rule excluding(String table, String column) {
        return new Rule(table, List.of(), List.of(column));
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL_5_7", "MYSQL_8_4", "MARIADB_10_11"})
    void aColumnThatIsComputedFromAHiddenOneNeedsARuleOfItsOwn(Flavor flavor) throws SQLException {
        try (var trial = started(flavor, NO_EMAIL)) {
            assertThat(trial.passes("""
                    ALTER TABLE customers ADD loud VARCHAR(30) AS (CONCAT('`email', name)), ADD `clé数` VARCHAR(9);
                    INSERT INTO customers (id, name, email) VALUES (1, 'a', 'hush')
                    """)).containsExactly("INSERT customers id=1 name=a loud=`emaila clé数=");

            // The expression is known first from logged DDL, and then from the server.
            trial.run("ALTER TABLE customers ADD copied VARCHAR(50) AS (CONCAT('`', LOWER(EMAIL), clé数)) STORED");
            for (int id = 2; id <= 3; id++) {
                trial.run("INSERT INTO customers (id, email, clé数) VALUES (%d, 'hush', 'hush')".formatted(id));
                assertThat(refusal(trial, NO_EMAIL)).contains("copied of seen.customers", "from email");
                var masked =
                        new Rule("seen.customers", List.of(), List.of(), Map.of("clé数", Mask.Redact.DEFAULT), null);
                assertThat(refusal(trial, masked)).contains("copied of seen.customers", "from clé数");

                trial.rules = List.of(new Rule("seen.customers", List.of(), List.of("email", "clé数", "copied")));
                assertThat(trial.passes("DO 0")).containsExactly("INSERT customers id=" + id + " name= loud=");
                trial.start();
            }

            trial.rules = List.of(new Rule("seen.customers", List.of("id", "copied"), List.of()));
            assertThat(trial.passes("INSERT INTO customers (id, email, clé数) VALUES (4, 'A', 'b')"))
                    .containsExactly("INSERT customers id=4 copied=`ab");
        }
    }

    @Test
    void aComputedColumnIsKnownByItsInputsEarlierNameAndDefaultsAreBlankedInEverySpelling() throws SQLException {
        try (var trial = started(Flavor.MARIADB_10_11, NO_EMAIL)) {
            trial.kinds.add(Kind.TABLE_DDL);
            assertThat(trial.passes("""
                    ALTER TABLE customers NOWAIT MODIFY email VARCHAR(30) DEFAULT 'hush';
                    ALTER TABLE customers WAIT 5 MODIFY customers.email VARCHAR(31) DEFAULT 'hush';
                    ALTER TABLE customers DROP email;
                    ALTER TABLE customers CHANGE name email VARCHAR(30) DEFAULT 'hush'
                    """)).hasSize(4).noneMatch(line -> line.contains("hush"));

            trial.passes("""
                    ALTER TABLE customers ADD copied VARCHAR(30) AS (email);
                    ALTER TABLE customers RENAME COLUMN email TO mail
                    """);
            trial.run("INSERT INTO customers (id) VALUES (1)");
            assertThat(refusal(trial, excluding("seen.customers", "mail"))).contains("copied", "from mail");
        }
    }
}

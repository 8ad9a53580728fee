package canal.e2e.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.cases.Script;
import java.util.List;
import java.util.Map;

/** The cases in which the two sides part for more than a field. CasesTest shows that our changes are right in each. */
final class KnownFaults {
    /** Debezium stops at these: it loses track of the columns, or cannot parse the DDL. */
    private static final List<String> STOPPING =
            List.of("18-alter-clause-order", "19-default-charsets", "20-session-modes", "22-temporary-tables");

    /** By case, a pattern for the start of each difference that is expected. */
    private static final Map<String, String> EXPECTED = Map.of(
            // It keeps a type's synonym, drops a leading comment, and describes no table at CREATE TABLE IF NOT EXISTS.
            "02-ddl-uncommon-syntax", "p /value/payload/(tableChanges|ddl|source/table)",
            // It delivers the tool's own tables and steps.
            "03-ghost-table-cutover", "(p|p.case_ghost._orders_gh[co]) /count",
            // It takes a TIMESTAMP for optional that the session's settings have made NOT NULL.
            "05-ddl-session-settings", "p /value/payload/tableChanges/./table/columns/./optional",
            // It drops partial updates of JSON.
            "07-json-partial-update", "p.case_json_partial.profile /count : Debezium 1, we 6",
            // It delivers prepared rows that were rolled back.
            "11-xa-commit-and-rollback", "p.case_xa.ledger /count : Debezium 9, we 5",
            // It sends a message for each step of a RENAME, and we one for each table that remains.
            "21-copies-and-swaps", "p /count : Debezium 11, we 10",
            // It puts a generated invisible key in the wrong place, and so mislabels the values.
            "24-mysql-unseen-columns", "(p /value/payload/tableChanges|p.case_unseen.keyed )",
            // It leaves a label in hex.
            "31-labels-in-hex", ".*(enumValues/.|parameters/allowed) : Debezium \"0xE9");

    private KnownFaults() {}

    static void check(Script script, SideBySide.Outcome outcome) {
        boolean stops = STOPPING.contains(script.name());
        assertThat(!outcome.theirFailure().isEmpty()).as(outcome.theirFailure()).isEqualTo(stops);
        if (stops) {
            return;
        }
        List<String> differences = Allowed.unexplained(outcome.theirs(), outcome.ours());
        String expected = EXPECTED.get(script.name());
        if (expected == null) {
            assertThat(differences).isEmpty();
        } else {
            assertThat(differences).isNotEmpty().allMatch(difference -> difference.matches("(?s)" + expected + ".*"));
        }
    }
}

package canal.api;

import java.util.List;
import java.util.Locale;

/** The rules of the CRD for the PostgreSQL sink. */
final class PostgresqlRules {
    private final SpecRules rules;

    PostgresqlRules(SpecRules rules) {
        this.rules = rules;
    }

    void check(String path, PostgresqlSpec spec) {
        rules.address(path, spec);
        rules.text(path + ".database", spec.database(), PostgresqlSpec.MAX_NAME);
        rules.text(path + ".username", spec.username(), PostgresqlSpec.MAX_USERNAME);
        rules.secretKey(path + ".passwordSecretRef", spec.passwordSecretRef());
        rules.tls(path + ".tls", spec.tls());
        rules.require(
                SpecRules.matches(MysqlSinkSpec.TABLE, 129, spec.bookmarkTable()),
                path + ".bookmarkTable",
                PostgresqlSpec.NAME_A_TABLE);
        rules.range(path + ".connections", spec.connections(), 1, MysqlSinkSpec.MAX_CONNECTIONS);
        DeadLettersSpec letters = spec.deadLetters();
        if (letters != null) {
            rules.require(
                    letters.to() == null || SpecRules.matches(MysqlSinkSpec.TABLE, 255, letters.to()),
                    path + ".deadLetters.to",
                    PostgresqlSpec.NAME_A_TABLE);
            rules.range(path + ".deadLetters.limit", letters.limit(), 1, Integer.MAX_VALUE);
        }
        RenameRule.check(rules, path + ".rename", spec.rename());
        for (int i = 0; i < spec.rename().size(); i++) {
            columns(path + ".rename[" + i + "]", spec.rename().get(i));
        }
    }

    private void columns(String path, PostgresqlSpec.Rename rule) {
        boolean isTable = rule.to().contains(".");
        List<PostgresqlSpec.ColumnRename> columns = rule.columns();
        rules.require(isTable || columns.isEmpty(), path, PostgresqlSpec.COLUMNS_OF_A_TABLE);
        rules.require(
                columns.size() <= PostgresqlSpec.MAX_COLUMNS,
                path + ".columns",
                "give at most " + PostgresqlSpec.MAX_COLUMNS + " entries");
        for (int i = 0; i < columns.size(); i++) {
            rules.text(path + ".columns[" + i + "].from", columns.get(i).from(), 64);
            rules.text(path + ".columns[" + i + "].to", columns.get(i).to(), PostgresqlSpec.MAX_NAME);
        }
        rules.once(path + ".columns", columns.stream().map(column -> folded(column.from())));
        rules.once(path + ".columns", columns.stream().map(PostgresqlSpec.ColumnRename::to));
    }

    private static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}

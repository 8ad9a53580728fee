package canal.worker.capture;

import canal.worker.binlog.BinlogPosition;
import canal.worker.filter.ColumnRuleSuggestions;
import canal.worker.filter.RequiredTable;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.StatementClassifier;
import canal.worker.schema.TableName;
import canal.worker.source.HistoricalSchemaResolver;
import canal.worker.source.SourceConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Refuses to read a source while a {@link RequiredTable} matches nothing. As in {@link ColumnRuleCheck}, a table counts
 * if it matched earlier, exists now, or appears in DDL that the reader has not reached yet.
 */
public final class RequiredTableCheck {
    private RequiredTableCheck() {}

    /**
     * Records in the history what has matched. Call it on the reader's thread, before it starts.
     *
     * @param group all of the destination's sources, because the table needs to exist in only one of them
     */
    public static void require(
            CaptureSettings settings,
            BinlogStreamReader.Input input,
            BinlogPosition from,
            List<BinlogStreamReader.Input> group) {
        for (RequiredTable required : settings.requiredTables()) {
            String key = required.field() + " " + required.pattern();
            SchemaCatalog current = input.history().catalogAt(from.order());
            if (current.matchedBy(key).isEmpty()) {
                Predicate<TableName> wanted =
                        required.matches().and(settings.selection().tables()::accepts);
                if (!has(current, wanted)
                        && group.stream()
                                .noneMatch(other ->
                                        other.history().current().matchedBy(key).isPresent())) {
                    askServers(required, wanted, input, from, group);
                }
                input.history().learnMatches(from.order(), Map.of(key, Set.of()), current);
            }
        }
    }

    private static void askServers(
            RequiredTable required,
            Predicate<TableName> wanted,
            BinlogStreamReader.Input input,
            BinlogPosition from,
            List<BinlogStreamReader.Input> group) {
        var ahead = new HistoricalSchemaResolver(input.source(), from);
        if (has(ahead.present(), wanted)
                || ahead.statements().stream()
                        .flatMap(statement -> StatementClassifier.describe(statement).targets().stream())
                        .anyMatch(wanted)) {
            return;
        }
        var catalogs = new ArrayList<>(List.of(ahead.present()));
        for (BinlogStreamReader.Input other : group) {
            if (!other.source().equals(input.source())) {
                try (SourceConnection connection = other.source().connect()) {
                    catalogs.add(SchemaCatalog.read(connection, connection.version()));
                }
            }
        }
        if (catalogs.stream().noneMatch(catalog -> has(catalog, wanted))) {
            throw ColumnRuleSuggestions.noTable(required, catalogs);
        }
    }

    private static boolean has(SchemaCatalog catalog, Predicate<TableName> wanted) {
        return catalog.tableNames().stream().anyMatch(table -> wanted.test(table) && !catalog.isShadow(table));
    }
}

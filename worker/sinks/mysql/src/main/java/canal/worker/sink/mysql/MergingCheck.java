package canal.worker.sink.mysql;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.UniqueIndex;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.SinkReport;
import canal.worker.sink.shard.ShardCheck;
import canal.worker.sink.shard.ShardSql.OwnTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds what would keep the target from taking merged tables. It writes nothing. */
final class MergingCheck {
    private MergingCheck() {}

    /** @param merged the origin column of each merged table */
    static void run(MysqlSettings settings, Map<QualifiedName, Optional<String>> merged, SinkReport report) {
        try (var target = new TargetConnection(settings.target())) {
            merged.forEach((table, origin) -> origin.filter(_ -> target.has(table))
                    .ifPresent(column ->
                            UniqueIndex.readAll(
                                            (sql, action) -> target.rows(sql).forEach(action),
                                            DdlRewriter.quoted(table))
                                    .stream()
                                    .map(index -> index.parts().stream()
                                            .map(UniqueIndex.KeyPart::column)
                                            .toList())
                                    .forEach(key -> ShardCheck.checkKey(table, key, column, report))));
            var grants = new TargetGrants(target);
            boolean keepsKeys = merged.containsValue(Optional.empty());
            for (OwnTable own : keepsKeys ? List.of(OwnTable.values()) : List.of(OwnTable.SHARDS)) {
                QualifiedName table = settings.besideBookmarks(own.suffix());
                List<String> lacking = Stream.of("CREATE", "SELECT", "INSERT", "UPDATE")
                        .filter(privilege ->
                                !grants.allow(privilege, table) && !(privilege.equals("CREATE") && target.has(table)))
                        .toList();
                if (!lacking.isEmpty()) {
                    report.fail(new Problem(
                            Reason.GRANT_MISSING,
                            "To merge tables, the account must keep %s on %s. Grant it %s ON %s.*."
                                    .formatted(
                                            SqlText.shown(table),
                                            target.address(),
                                            String.join(", ", lacking),
                                            DdlRewriter.quoted(table.schema()))));
                }
            }
            QualifiedName keys = settings.besideBookmarks(OwnTable.KEYS.suffix());
            if (keepsKeys && !grants.allow("DELETE", keys)) {
                report.warn("The keys of deleted rows will stay in %s. Grant the account DELETE ON %s.*."
                        .formatted(SqlText.shown(keys), DdlRewriter.quoted(keys.schema())));
            }
        }
    }
}

package canal.worker.sink.postgresql.ddl;

import static java.util.Objects.requireNonNull;

import canal.worker.schema.ColumnDefault;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.Nullability;
import canal.worker.sink.postgresql.mapping.DefaultValues;
import canal.worker.sink.postgresql.mapping.Mapping;
import canal.worker.sink.postgresql.mapping.SourceType;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TableShape;
import canal.worker.sink.postgresql.mapping.TargetColumn;
import canal.worker.sink.postgresql.mapping.ValueFitter;
import canal.worker.sink.postgresql.server.TargetConnection;
import canal.worker.sink.postgresql.server.TargetTable;
import canal.worker.sink.postgresql.server.TargetTables;
import canal.worker.sink.shard.ColumnPlan;
import canal.worker.sink.shard.ColumnPlan.Supply;
import canal.worker.sink.shard.Reshaping;
import canal.worker.sink.shard.ShardDefinition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;

/** Gives a merged table the columns that suit its shards after one statement, within a transaction that the caller commits. */
public record MergedAlterer(TargetConnection target, TargetTables tables, Mapping mapping, Reshaping reshaping) {

    /** @throws Refusal if the target cannot follow */
    public void run() {
        var dropped = new ArrayList<String>();
        var renamed = new LinkedHashMap<String, String>();
        var changed = new LinkedHashMap<String, ColumnChange>();
        var added = new ArrayList<Step.Added>();
        for (ColumnPlan plan : reshaping.columns()) {
            String from = plan.from();
            String to = plan.to();
            if (to == null) {
                dropped.add(nameOf(requireNonNull(from)));
            } else if (from == null) {
                added.add(new Step.Added(
                        nameOf(to), SourceType.of(plan.becomes()), fillOf(plan).orElse(null)));
            } else {
                if (!nameOf(from).equals(nameOf(to))) {
                    renamed.put(nameOf(from), nameOf(to));
                }
                if (plan.isRetyped()
                        || plan.was().nullability() != plan.becomes().nullability()) {
                    changed.put(nameOf(to), changeOf(plan));
                }
            }
        }
        var table = new TableShape(reshaping.shard().table(), List.of(), List.of());
        // The caller knows which shard needs a copy.
        var _ = new TableAlterer(
                        target, tables, mapping, new Step.Alter(table, dropped, renamed, changed, added, false))
                .run();
        reshaping.columns().forEach(this::supply);
    }

    /** Sees to it that a row without the column gets the right value, or none. */
    private void supply(ColumnPlan plan) {
        if (plan.to() == null || (plan.from() != null && plan.before() == plan.after())) {
            return;
        }
        TargetTable table = TargetTable.read(reshaping.table(), target).orElseThrow();
        TargetColumn column = table.require(nameOf(plan.to()));
        String alter = "ALTER TABLE " + table.quoted() + " ALTER " + column.quoted();
        if (plan.after() == Supply.DEFAULT) {
            var fitter = new ValueFitter(SourceType.of(plan.becomes()), column, table.toString(), mapping.values());
            fillOf(plan)
                    .map(DefaultValues.Value::text)
                    .ifPresent(fill -> target.execute(alter + " SET DEFAULT " + Sql.literal(fitter.fit(fill))));
        } else if (plan.before() == Supply.DEFAULT) {
            target.execute(alter + " DROP DEFAULT");
        }
        if (plan.after() == Supply.SOME && column.needsValue()) {
            target.execute(alter + " DROP NOT NULL");
        }
    }

    private static Optional<DefaultValues.Value> fillOf(ColumnPlan plan) {
        ColumnDefinition column = plan.becomes();
        return DefaultValues.of(column.type(), column.defaultValue(), column.nullability() == Nullability.NULLABLE)
                .filter(_ -> plan.after() != Supply.SOME);
    }

    /** Only the type and the nullability count. Whatever else one shard has done to its values, a copy of it repairs. */
    private ColumnChange changeOf(ColumnPlan plan) {
        ShardDefinition shard = reshaping.statement().effects().getFirst().definition();
        return new ColumnChange(
                plain(plan.was(), plan.was().nullability()),
                plain(
                        plan.becomes(),
                        plan.after() == Supply.ALL ? plan.becomes().nullability() : Nullability.NULLABLE),
                shard != null && shard.isMasked(plan.becomes().name()),
                null);
    }

    private static ColumnDefinition plain(ColumnDefinition column, Nullability nullability) {
        return new ColumnDefinition(
                column.name(),
                column.type(),
                column.charset(),
                column.key(),
                column.keyPosition(),
                nullability,
                ColumnDefault.NONE);
    }

    private String nameOf(String column) {
        return mapping.names().column(reshaping.shard().table(), column);
    }
}

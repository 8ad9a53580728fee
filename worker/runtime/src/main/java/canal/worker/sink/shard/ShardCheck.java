package canal.worker.sink.shard;

import static canal.worker.sink.shard.ShardDefinition.folded;
import static java.util.stream.Collectors.toSet;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.SinkReport;
import canal.worker.sink.TableRenames;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Tells {@code canal-worker check} what the sources' tables would make of the merged ones. */
public final class ShardCheck {
    private final MergedTables tables;
    private final ShardPolicy policy;
    private final SinkReport report;

    private ShardCheck(ShardPolicy policy, SinkReport report) {
        this.tables = new MergedTables(policy);
        this.policy = policy;
        this.report = report;
    }

    /**
     * @param catalogs of all sources, in the spec's order
     * @return the origin column of each merged table, or nothing for one that has none
     */
    public static Map<QualifiedName, Optional<String>> run(
            ShardPolicy policy, List<SchemaCatalog> catalogs, SinkReport report) {
        var check = new ShardCheck(policy, report);
        for (int i = 0; i < catalogs.size(); i++) {
            check.tables.addAll(policy.sources().get(i), catalogs.get(i));
        }
        check.checkPatterns();
        var merged = new LinkedHashMap<QualifiedName, Optional<String>>();
        for (MergedTable table : check.tables.all()) {
            if (check.tables.needsMerging(table)) {
                merged.put(table.name, check.check(table));
            }
        }
        return merged;
    }

    /** One table for all that a pattern merges, with every column that one of them delivers, and any origin column. */
    public static Map<TableName, List<String>> asInTarget(TableRenames renames, Map<TableName, List<String>> tables) {
        var examples = new HashMap<List<Object>, TableName>();
        var merged = new LinkedHashMap<TableName, List<String>>();
        tables.forEach((table, columns) -> {
            var name = new QualifiedName(table.schema(), table.table());
            TableName example =
                    examples.computeIfAbsent(List.of(renames.apply(name), renames.ruleOf(name)), _ -> table);
            merged.put(
                    example,
                    Stream.of(
                                    merged.getOrDefault(example, List.of()).stream(),
                                    columns.stream(),
                                    renames.originColumn(name).stream())
                            .flatMap(names -> names)
                            .distinct()
                            .toList());
        });
        return merged;
    }

    /** For a unique key of a table that the target has. */
    public static void checkKey(QualifiedName table, List<String> key, String originColumn, SinkReport report) {
        if (key.stream().noneMatch(originColumn::equalsIgnoreCase)) {
            report.warn(
                    "The key (%s) of %s.%s lacks %s, so the stream stops if two shards have one value there. Add the column to it."
                            .formatted(String.join(", ", key), table.schema(), table.table(), originColumn));
        }
    }

    private void checkPatterns() {
        Set<TableRenames.Rule> used = tables.all().stream()
                .flatMap(table -> table.shards.keySet().stream())
                .flatMap(shard -> policy.renames().ruleOf(shard.name()).stream())
                .collect(toSet());
        policy.renames().patternRules().stream()
                .filter(rule -> !used.contains(rule))
                .forEach(rule -> report.warn(
                        "The pattern '%s' in rename gives no captured table its name. It must match the whole of schema.table, and no earlier entry may."
                                .formatted(rule.pattern())));
    }

    private Optional<String> check(MergedTable table) {
        Shard first = table.shards.keySet().iterator().next();
        Optional<String> origin = policy.originColumn(first.table());
        var faults = new LinkedHashSet<String>();
        Optional<ShardDefinition> common = table.commonDefinition(first, faults::add);
        table.shards.keySet().stream()
                .filter(other -> !policy.originColumn(other.table()).equals(origin))
                .findFirst()
                .ifPresent(other -> faults.add("rename gives %s another originColumn than %s".formatted(other, first)));
        faults.forEach(why -> report.fail(new Problem(
                Reason.SHARDS_DIVERGED,
                "The shards of %s do not fit one table, because %s. Make them agree, or leave one out of spec.tables."
                        .formatted(table, why))));
        common.ifPresent(definition -> origin.ifPresent(name -> checkOrigin(name, first, definition)));
        warnOfDifferences(table);
        if (faults.isEmpty()) {
            report.ok("%s merges %d %s, %s."
                    .formatted(
                            table,
                            table.shards.size(),
                            table.shards.size() == 1 ? "table" : "tables",
                            origin.map(name -> "with their origins in " + name)
                                    .orElse("whose keys must never collide")));
        }
        if (origin.isEmpty()) {
            common.ifPresent(definition -> warnOfKey(table, definition));
        }
        return origin;
    }

    private void checkOrigin(String name, Shard shard, ShardDefinition common) {
        try {
            OriginColumn.requireFree(
                    name, shard.table(), common.columns().stream().map(ColumnDefinition::name));
        } catch (Problem problem) {
            report.fail(problem);
        }
    }

    private void warnOfDifferences(MergedTable table) {
        var variants = new LinkedHashMap<ShardDefinition, Shard>();
        table.shards.forEach((shard, definition) -> definition.ifPresent(known -> variants.putIfAbsent(known, shard)));
        var leaks = new LinkedHashMap<String, String>();
        var lacking = new LinkedHashMap<String, String>();
        variants.forEach((one, shard) -> variants.forEach((other, second) -> {
            one.revealedBeyond(other)
                    .ifPresent(column -> leaks.putIfAbsent(
                            column,
                            "tables.columns hides %s of %s, but not of %s. A rule names one table, so each shard needs its own."
                                    .formatted(column, second, shard)));
            one.columns().stream()
                    .map(ColumnDefinition::name)
                    .filter(column ->
                            other.column(column).isEmpty() && !other.excluded().contains(folded(column)))
                    .forEach(column -> lacking.putIfAbsent(
                            column,
                            "%s has the column %s, and %s does not. %s needs it, and must allow rows without it."
                                    .formatted(shard, column, second, table)));
        }));
        leaks.values().forEach(report::warn);
        lacking.values().forEach(report::warn);
    }

    private void warnOfKey(MergedTable table, ShardDefinition common) {
        if (common.key().isEmpty()) {
            report.warn("The shards of %s have no key, so they cannot be copied. Set an originColumn in rename."
                    .formatted(table));
        } else if (common.key().size() == 1
                && common.column(common.key().getFirst())
                        .filter(column -> column.defaultValue().equals(ColumnDefault.AUTO_INCREMENT))
                        .isPresent()) {
            report.warn(
                    "Each shard of %s counts its own %s, and the stream stops where two reach the same value. Unless their ranges are kept apart, set an originColumn in rename."
                            .formatted(table, common.key().getFirst()));
        }
    }
}

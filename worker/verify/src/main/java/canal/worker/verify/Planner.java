package canal.worker.verify;

import static java.util.stream.Collectors.toSet;

import canal.worker.filter.ColumnFilter;
import canal.worker.filter.ColumnRuleSuggestions;
import canal.worker.filter.FilterSuggestions;
import canal.worker.filter.TableFilter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.ColumnRuleResolver;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.TableRenames;
import canal.worker.snapshot.SelectGrantCheck;
import canal.worker.snapshot.SnapshotRequest;
import canal.worker.verify.copy.Copy;
import canal.worker.verify.copy.Target;
import canal.worker.verify.source.Source;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists what is to be compared. It throws where the account or the spec would hide a part of that. */
final class Planner {
    private record Part(QualifiedName target, Target.@Nullable Origin origin) {}

    private final VerifySettings settings;
    private final List<Source> sources;
    private final TableFilter chosen;
    private final Map<List<String>, Map<String, Long>> estimates = new HashMap<>();

    Planner(VerifySettings settings, List<Source> sources) {
        this.settings = settings;
        this.sources = sources;
        this.chosen = settings.tables().isEmpty()
                ? settings.selection().tables()
                : TableFilter.of(settings.tables(), List.of());
    }

    /** In the order of their places. */
    List<TablePlan> plan(Consumer<String> warn) {
        TableFilter captured = settings.selection().tables();
        for (Source source : sources) {
            new SelectGrantCheck(source.connection())
                    .require(new SnapshotRequest(
                            "", table -> captured.accepts(table) && chosen.accepts(table), List.of(chosen, captured)));
        }
        List<TableName> all = sources.stream()
                .flatMap(source -> source.tables().stream())
                .distinct()
                .toList();
        requireMatches(all, warn);
        requireRulesToMatch();
        var plans = new ArrayList<TablePlan>();
        var withOrigins = new HashMap<QualifiedName, String>();
        parts().forEach((part, members) -> {
            if (members.stream().anyMatch(member -> chosen.accepts(member.table()))) {
                plans.add(new TablePlan(
                        part.target(),
                        members,
                        part.origin(),
                        nameOf(part, members),
                        members.stream().mapToLong(this::estimate).sum()));
                Optional.ofNullable(part.origin()).ifPresent(origin -> withOrigins.put(part.target(), origin.column()));
            }
        });
        if (plans.isEmpty()) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "No table is left to compare, since the sink applies none of those that match. Check the patterns.");
        }
        if (!settings.comparison().keepsDeleted()) {
            withOrigins.forEach((target, column) -> plans.add(TablePlan.strays(target, column)));
        }
        plans.sort(Comparator.comparing(TablePlan::place));
        return plans;
    }

    /** The origins of the tables that go to this one now. */
    Set<String> originsOf(QualifiedName target) {
        return parts().keySet().stream()
                .filter(part -> part.target().equals(target))
                .flatMap(part -> Stream.ofNullable(part.origin()))
                .map(Target.Origin::value)
                .collect(toSet());
    }

    private Map<Part, List<TablePlan.Member>> parts() {
        Copy copy = settings.copy();
        var parts = new LinkedHashMap<Part, List<TablePlan.Member>>();
        for (Source source : sources) {
            for (TableName table : source.tables()) {
                if (source.selection().tables().accepts(table)
                        && !source.catalog().isShadow(table)
                        && !copy.isLeftOut(table, source.catalog().columnNames(table))) {
                    Target.Origin origin = copy.originColumnOf(table)
                            .map(column -> new Target.Origin(column, TableRenames.origin(source.name(), table)))
                            .orElse(null);
                    parts.computeIfAbsent(new Part(copy.nameOf(table), origin), _ -> new ArrayList<>())
                            .add(new TablePlan.Member(source.name(), table));
                }
            }
        }
        return parts;
    }

    private void requireMatches(List<TableName> all, Consumer<String> warn) {
        TableFilter filter = settings.selection().tables();
        List<TableName> captured = all.stream().filter(filter::accepts).toList();
        if (captured.isEmpty()) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "There is no table to compare. "
                            + FilterSuggestions.of(filter, all)
                                    .orElse("The account sees none outside the system schemas."));
        }
        List<TableName> known = settings.oneOfSeveral() ? all : captured;
        FilterSuggestions.idle(settings.tables(), known).findFirst().ifPresent(pattern -> {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "Only captured tables are compared. "
                            + FilterSuggestions.explain("the tables to verify", pattern, known));
        });
        if (!chosen.acceptsAny(captured)) {
            throw new Problem(Reason.FILTER_MATCHES_NOTHING, "This sink gets none of the tables to verify.");
        }
        FilterSuggestions.idle(settings.tables(), captured)
                .forEach(pattern -> warn.accept("This sink gets no table that '%s' matches.".formatted(pattern)));
        FilterSuggestions.ofEach(filter, all).ifPresent(warn);
    }

    /** A column that a misspelt or outdated rule was meant to hide would be shown, and written by a repair. */
    private void requireRulesToMatch() {
        List<SchemaCatalog> catalogs = sources.stream().map(Source::catalog).toList();
        List<ColumnRuleResolver> names = settings.selection().columns().rules().isEmpty()
                ? List.of()
                : catalogs.stream().map(ColumnRuleResolver::new).toList();
        for (ColumnFilter.Rule rule : settings.selection().columns().rules()) {
            boolean found = false;
            for (int i = 0; i < catalogs.size(); i++) {
                // The stream's catalog remembers what has matched, and has been dropped since.
                Optional<Set<String>> matched = catalogs.get(i).matchedBy(rule.table());
                found |= matched.isPresent()
                        || !names.get(i).tablesCalled(rule.table()).isEmpty();
                Set<String> columns = names.get(i).columnsOf(rule.table());
                for (String column : rule.columns()) {
                    if (!names.get(i).tablesCalled(rule.table()).isEmpty()
                            && !columns.contains(column)
                            && !matched.orElse(Set.of()).contains(column)) {
                        throw ColumnRuleSuggestions.noColumn(rule, column, catalogs.get(i));
                    }
                }
            }
            if (!found) {
                throw ColumnRuleSuggestions.noTable(rule, catalogs);
            }
        }
    }

    private long estimate(TablePlan.Member member) {
        Source source = sources.stream()
                .filter(each -> each.name().equals(member.source()))
                .findFirst()
                .orElseThrow();
        String schema = member.table().schema();
        return estimates
                .computeIfAbsent(List.of(source.name(), schema), _ -> source.estimates(schema))
                .getOrDefault(member.table().table(), 0L);
    }

    private String nameOf(Part part, List<TablePlan.Member> members) {
        TablePlan.Member first = members.getFirst();
        String from = members.size() > 1
                ? members.size() + " tables"
                : (sources.size() > 1 ? first.source() + "." : "") + first.table();
        String to = TablePlan.shown(part.target());
        return from.equals(to) ? to : from + " -> " + to;
    }
}

package canal.worker.tool.check;

import canal.worker.destination.BackfillTracker;
import canal.worker.destination.DestinationConfig;
import canal.worker.destination.Operation;
import canal.worker.destination.SourceConfig;
import canal.worker.filter.FilterSuggestions;
import canal.worker.problem.Problem;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import canal.worker.source.PositionResolver;
import canal.worker.source.StartPosition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Looks up the positions and tables that operations name. An operation may have run long ago, so one that is not found
 * is only a warning.
 */
public final class OperationsCheck {
    private final DestinationConfig config;
    private final List<TableName> tables;
    private final CheckReport report;

    public OperationsCheck(DestinationConfig config, List<SchemaCatalog> catalogs, CheckReport report) {
        this.tables = catalogs.stream()
                .flatMap(catalog -> catalog.tableNames().stream())
                .toList();
        this.config = config;
        this.report = report;
    }

    public void check() {
        for (Operation operation : config.operations()) {
            report.heading("Operation " + operation.name());
            switch (operation) {
                case Operation.Backfill backfill ->
                    BackfillTracker.objection(
                                    backfill, config.capture().selection().tables(), tables)
                            .ifPresentOrElse(
                                    why -> report.warn("Unless it is done already, it will be refused: " + why),
                                    () -> report.ok("Each of its patterns matches a table."));
                case Operation.Verify verify
                when !verify.tables().isEmpty() -> {
                    List<TableName> captured = tables.stream()
                            .filter(config.capture().selection().tables()::accepts)
                            .toList();
                    FilterSuggestions.idle(verify.tables(), captured)
                            .findFirst()
                            .ifPresentOrElse(
                                    pattern -> report.warn("Unless it is done already, it will be refused: "
                                            + FilterSuggestions.explain("verify.tables", pattern, captured)),
                                    () -> report.ok("Each of its patterns matches a table."));
                }
                case Operation.Unclear unclear ->
                    report.warn("Unless it is done already, it will be refused: " + unclear.remedy());
                case Operation.MoveCursor move -> find(move.source(), move.to());
                case Operation.SkipTransaction skip -> find(skip.source(), skip.at());
                case Operation.DropSource drop
                when !named(drop.source()).isEmpty() ->
                    report.warn(
                            "Source %s is still in the spec. Remove it in the same change.".formatted(drop.source()));
                default -> report.ok("It has no binlog position or table to check.");
            }
        }
    }

    private void find(@Nullable String name, StartPosition position) {
        List<SourceConfig> sources = named(name);
        boolean inOneLog = position instanceof StartPosition.Offset || position instanceof StartPosition.AfterGtids;
        if (sources.isEmpty() || (inOneLog && sources.size() > 1)) {
            report.warn("Set source to one of %s."
                    .formatted(config.sources().stream().map(SourceConfig::name).toList()));
            return;
        }
        for (SourceConfig source : sources) {
            try {
                PositionResolver.Found found =
                        new PositionResolver(source.servers().getFirst()).find(position, 0);
                report.ok("In source %s it means %s.".formatted(source.name(), found.position()));
            } catch (Problem problem) {
                report.warn("Unless it is done already: " + problem.getMessage());
            }
        }
    }

    private List<SourceConfig> named(@Nullable String name) {
        return config.sources().stream()
                .filter(source -> name == null || source.name().equals(name))
                .toList();
    }
}

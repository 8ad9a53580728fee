package canal.worker.tool.check;

import canal.worker.binlog.BinlogPosition;
import canal.worker.capture.BinlogFilterCheck;
import canal.worker.destination.SourceConfig;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.FilterSuggestions;
import canal.worker.filter.TableFilter;
import canal.worker.problem.Problem;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.snapshot.SelectGrantCheck;
import canal.worker.snapshot.SnapshotSettings;
import canal.worker.source.BinlogExpiry;
import canal.worker.source.BinlogFilters;
import canal.worker.source.BinlogSource;
import canal.worker.source.HistoricalSchemaResolver;
import canal.worker.source.PositionResolver;
import canal.worker.source.SourceConnection;
import canal.worker.source.StartPosition;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks the sources of one destination, with their standbys. */
public final class SourceCheck {
    private static final Duration SHORT_RETENTION = Duration.ofDays(1);

    private final ChangeSelection selection;
    private final TableFilter filter;
    private final SnapshotSettings snapshot;
    private final CheckReport report;

    /** The name of the source under which each server was first seen, by the server's identity. */
    private final Map<String, String> met = new HashMap<>();

    public SourceCheck(ChangeSelection selection, SnapshotSettings snapshot, CheckReport report) {
        this.snapshot = snapshot;
        this.selection = selection;
        this.filter = selection.tables();
        this.report = report;
    }

    /** Gives its tables as they are now, if they can be read. */
    public Optional<SchemaCatalog> check(SourceConfig config) {
        BinlogSource main = config.servers().getFirst();
        report.heading("Source %s, at %s".formatted(config.name(), main.address()));
        Optional<ServerFacts> facts = login(main);
        Optional<SchemaCatalog> catalog = facts.flatMap(known -> checkMain(config, main, known));
        for (BinlogSource standby : config.servers().subList(1, config.servers().size())) {
            report.heading("Standby of %s, at %s".formatted(config.name(), standby.address()));
            login(standby).ifPresent(known -> {
                facts.ifPresent(mains -> compare(mains, known));
                var _ = checkServer(config, standby, known);
            });
        }
        return catalog;
    }

    private Optional<ServerFacts> login(BinlogSource server) {
        Optional<ServerFacts> facts = report.attempt(() -> ServerFacts.of(server));
        facts.ifPresent(known -> report.ok("Logged in to version %s as %s, %s."
                .formatted(
                        known.variable("version"), known.account(), known.encrypted() ? "over TLS" : "in plain text")));
        return facts;
    }

    private Optional<SchemaCatalog> checkMain(SourceConfig config, BinlogSource server, ServerFacts facts) {
        String other = met.putIfAbsent(facts.identity(), config.name());
        if (other != null && !facts.version().mariaDb()) {
            report.fail("Source %s is this very server, so each change would come twice. Remove one.".formatted(other));
        }
        return checkServer(config, server, facts)
                .flatMap(end -> report.attempt(
                        () -> new HistoricalSchemaResolver(server, end).startingCatalog(filter::accepts)))
                .map(now -> {
                    if (!(config.start() instanceof StartPosition.Latest)) {
                        checkStart(config.start(), server, facts, now);
                    }
                    return now;
                });
    }

    /** Gives the end of its log, if that can be read. */
    private Optional<BinlogPosition> checkServer(SourceConfig config, BinlogSource server, ServerFacts facts) {
        Optional<BinlogPosition> end = report.attempt(() ->
                new PositionResolver(server).find(new StartPosition.Latest(), 0).position());
        end.ifPresent(position -> report.ok("Its binlog can be read, and ends at " + position + "."));
        end.flatMap(_ -> report.attempt(server::scope)).ifPresent(this::checkScope);
        if (!facts.variable("binlog_format").equals("ROW")) {
            String finding =
                    "binlog_format is %s, so changes lack their rows. Run SET GLOBAL binlog_format = ROW, put that in its settings, and have its clients reconnect."
                            .formatted(facts.variable("binlog_format"));
            if (selection.has(ChangeSelection.Kind.ALLOW_UNLOGGED_ROWS)) {
                report.warn(finding);
            } else {
                report.fail(finding);
            }
        }
        if (!facts.variable("binlog_row_image").equals("FULL")) {
            report.warn("binlog_row_image is %s, so rows lack some columns. Set it to FULL if consumers need them."
                    .formatted(facts.variable("binlog_row_image")));
        }
        checkSelect(server, facts);
        if (config.semiSync() && !facts.isOn("rpl_semi_sync_source_enabled", "rpl_semi_sync_master_enabled")) {
            report.warn(
                    "semiSync is set, but it waits for no replica. Install its semi-sync plugin, and turn on rpl_semi_sync_source_enabled or rpl_semi_sync_master_enabled.");
        }
        end.flatMap(position -> report.attempt(() -> BinlogExpiry.of(server, position)))
                .flatMap(expiry -> expiry.map(BinlogExpiry::retention))
                .filter(retention -> retention.compareTo(SHORT_RETENTION) < 0)
                .ifPresent(retention -> report.warn(
                        "It keeps binlogs for %d min, so a longer outage loses changes. Raise binlog_expire_logs_seconds."
                                .formatted(retention.toMinutes())));
        return end;
    }

    private void checkScope(BinlogFilters log) {
        try {
            BinlogFilterCheck.require(log, filter);
        } catch (Problem problem) {
            report.fail(problem);
            return;
        }
        if (!log.only().isEmpty() || !log.ignored().isEmpty()) {
            report.warn(
                    "It has binlog-do-db or binlog-ignore-db, and so logs DDL by the session's default database. Run USE on a captured database before DDL on its tables, or remove the setting.");
        }
    }

    /** With no snapshot, a database that the account cannot see at all does no harm until it is written to. */
    private void checkSelect(BinlogSource server, ServerFacts facts) {
        try (SourceConnection connection = server.connect()) {
            var grants = new SelectGrantCheck(connection);
            List<String> gaps = grants.gaps(filter);
            if (gaps.equals(List.of(SelectGrantCheck.EVERYTHING)) && facts.maySelectAnything()) {
                snapshot.requests().forEach(grants::require);
                report.warn(
                        "Tables of any database may be captured, and one that the account may not read can stop the stream. Set tables.include, or widen the grant. Run: GRANT SELECT ON *.* TO "
                                + facts.account());
            } else if (!gaps.isEmpty() && !facts.maySelectAnything()) {
                report.fail(
                        "GrantMissing: The account may read no table, so it cannot learn their columns. Run: GRANT SELECT ON *.* TO "
                                + facts.account());
            } else if (!gaps.isEmpty()) {
                report.fail(grants.refusal(gaps));
            }
        } catch (Problem problem) {
            report.fail(problem);
        }
    }

    private void checkStart(StartPosition start, BinlogSource server, ServerFacts facts, SchemaCatalog now) {
        try {
            BinlogPosition position =
                    new PositionResolver(server).find(start, 0).position();
            SchemaCatalog then = new HistoricalSchemaResolver(server, position).catalogAt(position.order());
            report.ok("With no checkpoint, it starts at " + position + ".");
            List<TableName> altered = now.tableNames().stream()
                    .filter(table -> filter.accepts(table) && then.lookup(table) instanceof TableLookup.Unknown)
                    .toList();
            if (!altered.isEmpty() && !facts.variable("binlog_row_metadata").equals("FULL")) {
                report.warn(
                        "DDL since the start has created or changed %s. Rows from before such a change stop the stream until tables.definitions describes them."
                                .formatted(FilterSuggestions.named(altered)));
            }
        } catch (Problem problem) {
            report.fail("%s: %s This counts only while the destination has no checkpoint."
                    .formatted(problem.reason().label(), problem.getMessage()));
        }
    }

    private void compare(ServerFacts main, ServerFacts standby) {
        if (main.version().mariaDb() != standby.version().mariaDb()) {
            report.fail("One server is MySQL and the other MariaDB. Give a standby of the source's kind.");
        } else if (standby.isGalera()) {
            if (!standby.isOn("wsrep_gtid_mode") || (main.isGalera() && !main.isOn("wsrep_gtid_mode"))) {
                report.fail(
                        "With wsrep_gtid_mode=OFF each Galera node numbers transactions in its own way, so the stream cannot go on there. Set it to ON on all nodes, with one wsrep_gtid_domain_id.");
            }
        } else if (main.identity().equals(standby.identity())) {
            report.warn(
                    "It has the source's identity, %s. Unless this is another address of the source, give it a server_id and server_uuid of its own."
                            .formatted(main.identity()));
        }
        if (!standby.logsWhatItReplicates()) {
            report.fail(
                    "It does not log what it replicates, so the stream cannot go on there. Start it with log_slave_updates.");
        }
        if (!main.hasGtids() || !standby.hasGtids()) {
            report.warn(
                    "Without GTIDs a failover goes by time, and repeats changes. Set gtid_mode=ON on both servers.");
        }
    }
}

package canal.worker.source;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.Timeline;
import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Queries a server's settings and the state of its binlog, over one connection that the caller owns. */
final class ServerQueries {
    private static final int FIRST_WITH_BINARY_LOG_STATUS = 80200;
    private static final int FIRST_WITH_REPLICA_STATUS = 80022;

    private final SourceConnection connection;
    private final String address;
    private final Map<String, String> variables = new HashMap<>();

    ServerQueries(SourceConnection connection, String address) {
        this.connection = connection;
        this.address = address;
        connection.forEachRow(
                "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('log_bin', 'binlog_format', 'gtid_mode', 'server_uuid', 'server_id', 'binlog_expire_logs_auto_purge', 'binlog_expire_logs_seconds', 'expire_logs_days', 'log_slave_updates', 'log_replica_updates', 'wsrep_on', 'wsrep_gtid_mode')",
                row -> variables.put(cell(row, 0).toLowerCase(Locale.ROOT), cell(row, 1)));
        if (!variable("log_bin").equals("ON")) {
            throw new Problem(
                    Reason.BINLOG_DISABLED,
                    "%s writes no binlog. Start it with log_bin and binlog_format=ROW.".formatted(address));
        }
    }

    SourceConnection connection() {
        return connection;
    }

    String binlogFormat() {
        return variable("binlog_format");
    }

    boolean hasGtids() {
        return isMariaDb() || variable("gtid_mode").equals("ON");
    }

    boolean logsWhatItReplicates() {
        return variable("log_replica_updates").equals("ON")
                || variable("log_slave_updates").equals("ON");
    }

    /** MySQL's transactions that no file holds. Those that came with a backup are in no file's header either. */
    GtidSet purged() {
        return GtidSet.parse(isMariaDb() ? "" : value("SELECT @@global.gtid_purged"), isMariaDb());
    }

    GtidSet executed() {
        return GtidSet.parse(value("SELECT @@global.gtid_executed"), false);
    }

    GtidSet subtract(GtidSet from, GtidSet unwanted) {
        return GtidSet.parse(
                value("SELECT GTID_SUBTRACT(%s, %s)"
                        .formatted(SqlLiterals.text(from.toString()), SqlLiterals.text(unwanted.toString()))),
                false);
    }

    String mariaDbState() {
        return value("SELECT @@global.gtid_binlog_state");
    }

    Timeline timeline(int number) {
        return new Timeline(number, isMariaDb(), variable(isMariaDb() ? "server_id" : "server_uuid"));
    }

    void requireSameAs(Timeline timeline) {
        Timeline found = timeline(timeline.number());
        if (!found.equals(timeline)) {
            throw new Problem(
                    Reason.SOURCE_CHANGED,
                    "%s is now server %s, but the cursor belongs to the log of server %s. Point the source back at that server, or add moveCursor to spec.operations."
                            .formatted(address, found.server(), timeline.server()));
        }
    }

    /** The file from which a new timeline numbers the others. */
    LogFile oldestFile(int timelineNumber) {
        return new LogFile(
                timeline(timelineNumber),
                cell(connection.rows("SHOW BINARY LOGS").getFirst(), 0),
                0);
    }

    /** @param known any file of the log, from which the others get their timeline and their numbers */
    BinlogIndex index(LogFile known) {
        List<List<@Nullable String>> rows = connection.rows("SHOW BINARY LOGS");
        return BinlogIndex.of(
                address,
                rows.stream().map(row -> cell(row, 0)).toList(),
                rows.stream().map(row -> Long.parseLong(cell(row, 1))).toList(),
                known);
    }

    /** The numbered file for a name that the server has just returned. */
    LogFile file(String name, LogFile known) {
        return name.equals(known.name())
                ? known.createdAt(0)
                : index(known)
                        .find(name)
                        .map(BinlogIndex.Listed::file)
                        .orElseThrow(() -> new Problem(
                                Reason.BINLOG_PURGED,
                                "%s has purged %s while it was being read. Raise its binlog_expire_logs_seconds."
                                        .formatted(address, name)));
    }

    /** The end of the log. Its file's time of creation is not known, and on MariaDB neither are its GTIDs. */
    BinlogPosition end(LogFile known) {
        return end(logStatus(), known);
    }

    /** @param status the answer to {@link #logStatusQuery} */
    BinlogPosition end(List<@Nullable String> status, LogFile known) {
        GtidSet gtids = GtidSet.parse(isMariaDb() ? "" : cell(status, 4), isMariaDb());
        return new BinlogPosition(file(cell(status, 0), known), Long.parseLong(cell(status, 1)), gtids, 0);
    }

    /** The end of the log, with its GTIDs and the time. */
    BinlogPosition latest(LogFile known) {
        long now = nowSeconds();
        BinlogPosition end = end(known);
        return new BinlogPosition(end.file(), end.offset(), isMariaDb() ? mariaDbGtidsAt(end) : end.gtids(), now);
    }

    /** Empty if no event starts there. The server reads the file up to that position. */
    GtidSet mariaDbGtidsAt(BinlogPosition position) {
        return GtidSet.parse(
                value("SELECT BINLOG_GTID_POS(%s, %d)"
                        .formatted(SqlLiterals.text(position.file().name()), position.offset())),
                true);
    }

    /** Empty unless it is a node of MariaDB's Galera. In the builds for MySQL, the nodes always share their GTIDs. */
    Optional<GaleraNode> galera() {
        return isMariaDb() && variable("wsrep_on").equals("ON")
                ? Optional.of(new GaleraNode(
                        status("wsrep_cluster_state_uuid"),
                        variable("wsrep_gtid_mode").equals("ON")))
                : Optional.empty();
    }

    /** Differs between any two nodes of a Galera cluster, whatever their {@code server_id}. */
    String galeraNode() {
        return status("wsrep_gcomm_uuid");
    }

    BinlogFilters scope() {
        List<@Nullable String> status = logStatus();
        List<String> only = names(cell(status, 2));
        List<String> existing = only.isEmpty()
                ? List.of()
                : connection.rows("SHOW DATABASES").stream()
                        .map(row -> cell(row, 0))
                        .toList();
        return new BinlogFilters(
                address, only, names(cell(status, 3)), existing, !logsWhatItReplicates() && replicates());
    }

    /** How long it keeps a file after its last write. Zero means for ever. */
    Duration retention() {
        if (variable("binlog_expire_logs_auto_purge").equals("OFF")) {
            return Duration.ZERO;
        }
        long seconds = Long.parseLong(variables.getOrDefault("binlog_expire_logs_seconds", "0"));
        double days = Double.parseDouble(variables.getOrDefault("expire_logs_days", "0"));
        return Duration.ofSeconds(
                seconds > 0 ? seconds : Math.round(days * Duration.ofDays(1).toSeconds()));
    }

    long serverId() {
        return Long.parseLong(variable("server_id"));
    }

    long nowSeconds() {
        return Long.parseLong(value("SELECT UNIX_TIMESTAMP()"));
    }

    String logStatusQuery() {
        boolean renamed = !isMariaDb() && connection.version().number() >= FIRST_WITH_BINARY_LOG_STATUS;
        return renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS";
    }

    List<@Nullable String> logStatus() {
        return connection.rows(logStatusQuery()).getFirst();
    }

    /** A replica that is stopped counts too, since it can be started with no reconnect of ours. */
    private boolean replicates() {
        if (variable("wsrep_on").equals("ON")) {
            return true;
        }
        if (isMariaDb()) {
            // Its SHOW SLAVE STATUS needs a privilege of its own. The period is set once a primary is named.
            return isPositive(status("Slaves_running")) || isPositive(status("Slave_heartbeat_period"));
        }
        boolean renamed = connection.version().number() >= FIRST_WITH_REPLICA_STATUS;
        return !connection
                .rows(renamed ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS")
                .isEmpty();
    }

    private static boolean isPositive(String number) {
        return !number.isEmpty() && Double.parseDouble(number) > 0;
    }

    private static List<String> names(String list) {
        return list.isEmpty() ? List.of() : List.of(list.split(",", -1));
    }

    private String status(String name) {
        return connection.rows("SHOW GLOBAL STATUS LIKE '" + name + "'").stream()
                .map(row -> cell(row, 1))
                .findFirst()
                .orElse("");
    }

    private boolean isMariaDb() {
        return connection.version().mariaDb();
    }

    private String value(String sql) {
        return cell(connection.rows(sql).getFirst(), 0);
    }

    private String variable(String name) {
        return variables.getOrDefault(name, "");
    }

    private static String cell(List<@Nullable String> row, int column) {
        return Objects.requireNonNullElse(row.get(column), "");
    }
}

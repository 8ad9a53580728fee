package canal.worker.source;

import canal.worker.binlog.GtidSet;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.Position;
import canal.worker.binlog.Timeline;
import canal.worker.mysql.MysqlConnection;
import canal.worker.mysql.ServerVersion;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a server says about itself and its log, over one connection that the caller owns. */
final class Server {
    private static final int FIRST_WITH_BINARY_LOG_STATUS = 80200;

    /** A binlog file that the server still has. */
    record Listed(LogFile file, long size) {}

    private final MysqlConnection connection;
    private final String address;
    private final Map<String, String> variables = new HashMap<>();

    Server(MysqlConnection connection, String address) {
        this.connection = connection;
        this.address = address;
        connection.forEachRow(
                "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('log_bin', 'binlog_format', 'gtid_mode', 'server_uuid', 'server_id', 'binlog_expire_logs_auto_purge', 'binlog_expire_logs_seconds', 'expire_logs_days', 'log_slave_updates', 'log_replica_updates')",
                row -> variables.put(cell(row, 0).toLowerCase(Locale.ROOT), cell(row, 1)));
        if (!variable("log_bin").equals("ON")) {
            throw new Problem(
                    Reason.BINLOG_DISABLED,
                    "%s writes no binlog. Start it with log_bin and binlog_format=ROW.".formatted(address));
        }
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
                value("SELECT GTID_SUBTRACT(%s, %s)".formatted(literal(from.toString()), literal(unwanted.toString()))),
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

    /** Oldest first. */
    List<Listed> files(Timeline timeline) {
        return connection.rows("SHOW BINARY LOGS").stream()
                .map(row -> new Listed(new LogFile(timeline, cell(row, 0), 0), Long.parseLong(cell(row, 1))))
                .toList();
    }

    /** The end of the log. Its file's time of creation is not known, and on MariaDB neither are its GTIDs. */
    Position end(Timeline timeline) {
        ServerVersion version = connection.version();
        boolean renamed = !version.mariaDb() && version.number() >= FIRST_WITH_BINARY_LOG_STATUS;
        List<@Nullable String> status = connection
                .rows(renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS")
                .getFirst();
        GtidSet gtids = GtidSet.parse(isMariaDb() ? "" : cell(status, 4), isMariaDb());
        return new Position(new LogFile(timeline, cell(status, 0), 0), Long.parseLong(cell(status, 1)), gtids, 0);
    }

    /** The end of the log, with its GTIDs and the time. */
    Position latest(Timeline timeline) {
        long now = nowSeconds();
        Position end = end(timeline);
        GtidSet gtids = isMariaDb()
                ? GtidSet.parse(
                        value("SELECT BINLOG_GTID_POS(%s, %d)"
                                .formatted(literal(end.file().name()), end.offset())),
                        true)
                : end.gtids();
        return new Position(end.file(), end.offset(), gtids, now);
    }

    /** How long it keeps a file after its last write. Zero for ever. */
    Duration retention() {
        if (variable("binlog_expire_logs_auto_purge").equals("OFF")) {
            return Duration.ZERO;
        }
        long seconds = Long.parseLong(variables.getOrDefault("binlog_expire_logs_seconds", "0"));
        double days = Double.parseDouble(variables.getOrDefault("expire_logs_days", "0"));
        return Duration.ofSeconds(
                seconds > 0 ? seconds : Math.round(days * Duration.ofDays(1).toSeconds()));
    }

    long nowSeconds() {
        return Long.parseLong(value("SELECT UNIX_TIMESTAMP()"));
    }

    private static String literal(String text) {
        return "_utf8mb4 X'" + HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8)) + "'";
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

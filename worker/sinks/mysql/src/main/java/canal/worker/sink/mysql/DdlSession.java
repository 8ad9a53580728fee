package canal.worker.sink.mysql;

import canal.worker.binlog.QueryEvent;
import canal.worker.charset.CharacterSet;
import canal.worker.mysql.ServerVersion;
import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.TableRenames;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * The source session's settings for one statement.
 *
 * @param database the default, by its name in the target, or empty
 * @param variables by name, each as SQL for its value. A target of another kind or release may lack some
 * @param timestamp when it began, as SQL
 */
record DdlSession(
        boolean mariaDb,
        long sqlMode,
        String database,
        Map<String, String> variables,
        String timestamp,
        TimeZoneResolver.Need zone) {
    /** The bits of {@code sql_mode} that every release of MySQL and MariaDB has, with the same meaning. */
    private static final long COMMON_MODES = 0xE7F8_00EFL;

    private static final long STRICT_ALL_TABLES = 1L << 22;

    /** NO_ZERO_IN_DATE, NO_ZERO_DATE, and TRADITIONAL, which brings both. */
    private static final long NO_ZERO_DATES = 1L << 23 | 1L << 24 | 1L << 27;

    private static final long MYSQL_8_TIME_TRUNCATE_FRACTIONAL = 1L << 32;
    /** The values to use for variables that the binlog does not record. The target's own defaults may differ. */
    private static final Map<String, String> UNLESS_LOGGED = Map.of(
            "auto_increment_increment", "1",
            "auto_increment_offset", "1",
            "lc_time_names", "'en_US'",
            "default_collation_for_utf8mb4", "'utf8mb4_general_ci'",
            "character_set_collations", "''",
            "sql_generate_invisible_primary_key", "0");
    /** Some releases want a privilege for these. Each matters only to a statement with this word. */
    private static final Map<String, String> RESTRICTED = Map.of(
            "auto_increment_increment", "auto_increment",
            "auto_increment_offset", "auto_increment",
            "explicit_defaults_for_timestamp", "timestamp",
            "default_collation_for_utf8mb4", "utf8mb4");

    static DdlSession of(QueryEvent event, long epochSeconds, TableRenames renames, TimeZoneResolver.Need zone) {
        var variables = new TreeMap<>(UNLESS_LOGGED);
        variables.putAll(event.session().variables());
        // Never turn off the target's default encryption of tables.
        variables.remove("default_table_encryption", "0");
        CharacterSet.ofCollation(event.serverCollation()).ifPresent(charset -> {
            // In this order, and the first stands in if the target lacks the collation.
            variables.put("character_set_server", SqlLiterals.text(charset.name()));
            variables.put("collation_server", Integer.toString(event.serverCollation()));
        });
        return new DdlSession(
                event.server().mariaDb(),
                event.sqlMode(),
                event.database().isEmpty()
                        ? ""
                        : renames.apply(new QualifiedName(event.database(), "")).schema(),
                variables,
                String.format(
                        Locale.ROOT, "%d.%06d", epochSeconds, event.session().microseconds()),
                zone);
    }

    /** For an ALTER that also reaches other shards' rows, of which it must cut none, and refuse none for a zero date. */
    DdlSession strict() {
        return new DdlSession(
                mariaDb, (sqlMode | STRICT_ALL_TABLES) & ~NO_ZERO_DATES, database, variables, timestamp, zone);
    }

    /** Sets the variables that the target may lack, and returns the statement that resets them. */
    String prepare(TargetConnection target, String statement) {
        target.run("USE information_schema");
        if (!database.isEmpty()) {
            target.run("USE " + DdlRewriter.quoted(database));
        }
        var reset = new StringJoiner(", ", "SET ", "").setEmptyValue("DO 0");
        variables.forEach((name, value) -> {
            Optional<String> refusal = target.run("SET " + name + " = " + value).refusal();
            if (refusal.isEmpty()) {
                reset.add(name + " = DEFAULT");
            } else if (ServerErrorRedactor.isDenial(refusal.get()) && matters(name, value, statement, target)) {
                throw new Problem(
                        Reason.GRANT_MISSING,
                        "DDL ran with %s = %s on the source, which the account may not set on %s. Grant it SESSION_VARIABLES_ADMIN."
                                .formatted(name, value, target.address()));
            }
        });
        return reset.toString();
    }

    /** The statement that sets the variables that every target has. */
    String settings(ServerVersion target, String timeZone) {
        return "SET sql_mode = " + modeFor(target) + ", timestamp = " + timestamp + ", time_zone = "
                + SqlLiterals.text(timeZone);
    }

    private static boolean matters(String name, String value, String statement, TargetConnection target) {
        String word = RESTRICTED.get(name);
        return word != null
                && statement.toLowerCase(Locale.ROOT).contains(word)
                && !target.value("SELECT @@" + name + " = " + value).equals(Optional.of("1"));
    }

    private long modeFor(ServerVersion target) {
        if (mariaDb && target.mariaDb()) {
            return sqlMode;
        }
        boolean mysql8 = !mariaDb && !target.mariaDb() && target.number() >= 80000;
        return sqlMode & (COMMON_MODES | (mysql8 ? MYSQL_8_TIME_TRUNCATE_FRACTIONAL : 0));
    }
}

package canal.e2e.sink.postgresql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import canal.e2e.Manifest;
import canal.e2e.sink.SourceTable;
import canal.e2e.sink.StateTarget;
import canal.testbed.PostgresqlServer;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** A database of its own, with the rules under which every value has a place in it. */
public final class PostgresqlTarget implements StateTarget {
    private static final Set<String> DATES = Set.of("date", "datetime", "timestamp");
    private static PostgresqlServer shared;

    private final PostgresqlServer server;
    private final boolean ownsServer;
    private final String database = "mirror_" + UUID.randomUUID().toString().substring(0, 8);

    /** On the server that all tests of this JVM share. */
    public PostgresqlTarget() {
        this(shared(), false);
    }

    /** Closing it closes the server. */
    public PostgresqlTarget(PostgresqlServer server) {
        this(server, true);
    }

    private PostgresqlTarget(PostgresqlServer server, boolean ownsServer) {
        this.server = server;
        this.ownsServer = ownsServer;
        server.createDatabase(database);
        // Defaults that would change values, if the sink's session took them over.
        server.executeIn(
                database,
                "ALTER ROLE canal IN DATABASE %s SET standard_conforming_strings = off".formatted(database),
                "ALTER ROLE canal IN DATABASE %s SET bytea_output = escape".formatted(database),
                "ALTER ROLE canal IN DATABASE %s SET IntervalStyle = iso_8601".formatted(database));
    }

    private static synchronized PostgresqlServer shared() {
        if (shared == null) {
            shared = new PostgresqlServer();
        }
        return shared;
    }

    PostgresqlServer server() {
        return server;
    }

    String database() {
        return database;
    }

    /** With the sink's defaults. */
    Manifest plainly(Manifest manifest) {
        var sink = Map.of(
                "host", server.host(),
                "port", server.port(),
                "database", database,
                "username", PostgresqlServer.USER,
                "passwordSecretRef", Map.of("name", "target", "key", "password"));
        return manifest.with("sink", Map.of("postgresql", sink))
                .withSecret("target", Map.of("password", PostgresqlServer.PASSWORD));
    }

    @Override
    public Manifest addressedBy(Manifest manifest) {
        return plainly(manifest)
                .with("sink/postgresql/zeroDates", "SetNull")
                .with("sink/postgresql/nulCharacters", "Replace");
    }

    @Override
    public String expected(String type, String value) {
        if (DATES.contains(type)) {
            return isInCalendar(value) ? value : null;
        }
        if (type.equals("json")) {
            return value.replace("\\u0000", "\uFFFD").replace('\0', '\uFFFD');
        }
        return type.matches(".*char|.*text|enum|set") ? value.replace('\0', '\uFFFD') : value;
    }

    private static boolean isInCalendar(String value) {
        try {
            return LocalDate.parse(value.substring(0, 10)) != null;
        } catch (DateTimeException _) {
            return false;
        }
    }

    @Override
    public List<Map<String, String>> rows(SourceTable table) {
        awaitCopies();
        String name = quoted(table.database()) + "." + quoted(table.name());
        if (server.rowsIn(database, "SELECT to_regclass('%s')".formatted(name.replace("'", "''")))
                        .getFirst()
                        .getFirst()
                == null) {
            return List.of();
        }
        List<String> columns = List.copyOf(table.types().keySet());
        String list = columns.stream().map(PostgresqlTarget::quoted).collect(joining(", "));
        var rows = new ArrayList<Map<String, String>>();
        for (List<String> cells : server.rowsIn(database, "SELECT " + list + " FROM " + name)) {
            var row = new HashMap<String, String>();
            for (int i = 0; i < columns.size(); i++) {
                if (cells.get(i) != null) {
                    row.put(
                            columns.get(i),
                            asMysqlSpells(cells.get(i), table.types().get(columns.get(i))));
                }
            }
            rows.add(row);
        }
        return rows;
    }

    /** After DDL whose values the log lacks, the sink has a table copied again, and notes that beside its bookmark. */
    private void awaitCopies() {
        if (query("SELECT to_regclass('canal_operator.bookmarks') IS NOT NULL").contains("t")) {
            await("the tables to be copied again")
                    .atMost(Duration.ofMinutes(2))
                    .pollDelay(Duration.ZERO)
                    .until(() -> query("SELECT id FROM canal_operator.bookmarks WHERE copying <> ''")
                            .isEmpty());
        }
    }

    private static String asMysqlSpells(String value, String type) {
        if (DATES.contains(type)) {
            String local = value.replace("+00", "");
            return local.endsWith(" BC") ? "0000" + local.substring(4).replace(" BC", "") : local;
        }
        if (type.matches(".*binary|.*blob|geom.*|.*point|.*linestring|.*polygon")) {
            return new String(HexFormat.of().parseHex(value, 2, value.length()), ISO_8859_1);
        }
        return switch (type) {
            case "bit" -> new BigInteger(value, 2).toString();
            case "year" -> "%04d".formatted(Integer.parseInt(value));
            default -> value;
        };
    }

    private static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** As the sink's role. */
    public void execute(String sql) {
        server.executeIn(database, "SET ROLE " + PostgresqlServer.USER, sql);
    }

    /** Each row as its cells between spaces. */
    public List<String> query(String sql) {
        return server.rowsIn(database, sql).stream()
                .map(row -> String.join(" ", row))
                .toList();
    }

    /** Each column's name and type. */
    List<String> columns(String table) {
        return query("SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute"
                + " WHERE attrelid = '%s'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum"
                        .formatted(table));
    }

    @Override
    public void stop() {
        server.crash();
    }

    @Override
    public void restart() {
        server.restart();
    }

    @Override
    public void close() {
        if (ownsServer) {
            server.close();
        }
    }
}

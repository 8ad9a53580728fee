package canal.worker.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import canal.worker.binlog.QueryEvent;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.ForeignKey;
import canal.worker.schema.RunningSchemaChanges;
import canal.worker.schema.SchemaCatalog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All DDL that a server has run since it was started, from the statement digests of MySQL 8's {@code
 * performance_schema}. Those miss prepared statements and stored programs, and can be switched off, emptied or full. So
 * they count only if they add up to the server's status counters, which miss nothing. A server whose counters are zero
 * needs no digests.
 */
final class DdlSummary {
    private static final int FIRST_WITH_SAMPLES = 80003;
    private static final int UTF8MB4_COLLATION = 45;
    private static final double MARGIN_SECONDS = 0.25;

    /** Each counter, and how the digests of its statements begin. */
    private static final Map<String, String> CHANGING = Map.of(
            "Com_alter_table", "ALTER TABLE",
            "Com_rename_table", "RENAME TABLES?",
            "Com_drop_table", "DROP (TEMPORARY )?TABLES?",
            "Com_drop_index", "DROP INDEX",
            "Com_alter_db", "ALTER (SCHEMA|DATABASE)",
            "Com_drop_db", "DROP (SCHEMA|DATABASE)");

    /** A sample that is cut short, or belongs to a digest that is, comes out empty. */
    private static final String DIGESTS = """
            SELECT LEFT(DIGEST_TEXT, 32), SCHEMA_NAME, COUNT_STAR, SUM_ERRORS, UNIX_TIMESTAMP(LAST_SEEN), MAX_TIMER_WAIT / 1e12,
                IF(LENGTH(QUERY_SAMPLE_TEXT) + 8 < @@performance_schema_max_sql_text_length AND DIGEST_TEXT NOT LIKE '%%...'
                    AND LENGTH(DIGEST_TEXT) + 80 < @@performance_schema_max_digest_length, QUERY_SAMPLE_TEXT, '')
            FROM performance_schema.events_statements_summary_by_digest WHERE DIGEST_TEXT REGEXP '^(%s) ' ORDER BY LAST_SEEN""";

    /** A statement that is refused with one of these has a digest and is not counted, so it could hide another. */
    private static final String REFUSALS = """
            SELECT 1 FROM performance_schema.events_errors_summary_global_by_error
            WHERE ERROR_NUMBER IN (1290, 1792, 1820, 1836) AND SUM_ERROR_RAISED > 0""";

    /** What these mean depends on the session's sql_mode, which a sample does not have. */
    private static final Pattern AMBIGUOUS = Pattern.compile("[\"\\\\]|;\\s*\\S");

    /**
     * The statements of one digest, with the times of the last.
     *
     * @param statement null if only the log can say what they did
     */
    private record Digest(
            double began, double ended, @Nullable QueryEvent statement) {}

    private final double sinceSeconds;
    private final List<Digest> digests;

    private DdlSummary(double sinceSeconds, List<Digest> digests) {
        this.sinceSeconds = sinceSeconds;
        this.digests = digests;
    }

    /** @param present read before this call, so that the answer covers the time in which it was read */
    static Optional<DdlSummary> read(SourceConnection connection, SchemaCatalog present) {
        boolean cascades = present.foreignKeys().stream().anyMatch(ForeignKey::cascades);
        var kinds = new TreeMap<>(CHANGING);
        // A table has no rows before it is created. But its foreign keys would be taken to act from the start, and
        // MariaDB's statements can replace what exists.
        if (cascades || connection.version().mariaDb()) {
            kinds.put("Com_create_table", "CREATE (TEMPORARY )?TABLE");
        }
        if (connection.version().mariaDb()) {
            kinds.putAll(Map.of("Com_create_db", "CREATE SCHEMA", "Com_create_sequence", "CREATE SEQUENCE"));
        }
        // A statement is counted as it begins, and digested as it ends. In this order, one that runs now shows.
        List<List<String>> rows = digestRows(connection, kinds.values());
        var status = new HashMap<String, Long>();
        connection.forEachRow(
                "SHOW GLOBAL STATUS WHERE Variable_name IN ('Uptime_since_flush_status', '%s')"
                        .formatted(String.join("', '", kinds.keySet())),
                row -> status.put(row.get(0), Long.parseLong(requireNonNullElse(row.get(1), "-1"))));
        if (!kinds.entrySet().stream()
                .allMatch(kind -> count(rows, kind.getValue()) == status.getOrDefault(kind.getKey(), -1L))) {
            return Optional.empty();
        }
        long now = Long.parseLong(requireNonNullElse(
                connection.rows("SELECT UNIX_TIMESTAMP()").getFirst().getFirst(), ""));
        var digests = new ArrayList<Digest>();
        rows.forEach(row -> digest(row, digests.size() + 1, present, cascades).ifPresent(digests::add));
        return Optional.of(new DdlSummary(now + 1 - status.getOrDefault("Uptime_since_flush_status", 0L), digests));
    }

    /** The DDL that the log holds after that stretch, or empty if the log must be read further to tell. */
    Optional<List<QueryEvent>> after(LogClock.Reading time) {
        if (time.written() < sinceSeconds + MARGIN_SECONDS) {
            return Optional.empty();
        }
        var later = new ArrayList<QueryEvent>();
        for (Digest digest : digests) {
            if (digest.statement() != null && digest.began() > time.lastWritten() + MARGIN_SECONDS) {
                later.add(digest.statement());
            } else if (digest.ended() + MARGIN_SECONDS > time.written()) {
                return Optional.empty();
            }
        }
        return Optional.of(later);
    }

    /** Some of the DDL that began after that time. */
    List<QueryEvent> someAfter(long epochSeconds) {
        return digests.stream()
                .filter(digest -> digest.began() > epochSeconds + 1)
                .flatMap(digest -> Stream.ofNullable(digest.statement()))
                .toList();
    }

    private static List<List<String>> digestRows(SourceConnection connection, Collection<String> beginnings) {
        if (connection.version().mariaDb() || connection.version().number() < FIRST_WITH_SAMPLES) {
            return List.of();
        }
        try {
            List<List<String>> rows = connection.rows(DIGESTS.formatted(String.join("|", beginnings))).stream()
                    .map(row -> row.stream()
                            .map(cell -> requireNonNullElse(cell, ""))
                            .toList())
                    .toList();
            boolean anyFailed = rows.stream().anyMatch(row -> !row.get(3).equals("0"));
            return anyFailed && !connection.rows(REFUSALS).isEmpty() ? List.of() : rows;
        } catch (Problem problem) {
            if (problem.reason() != Reason.GRANT_MISSING && problem.reason() != Reason.SOURCE_ERROR) {
                throw problem;
            }
            return List.of();
        }
    }

    private static long count(List<List<String>> rows, String beginning) {
        var pattern = Pattern.compile(beginning + " ");
        return rows.stream()
                .filter(row -> pattern.matcher(row.getFirst()).lookingAt())
                .mapToLong(row -> Long.parseLong(row.get(2)))
                .sum();
    }

    /**
     * Empty if its statements changed no definition.
     *
     * @param thread one of its own, so that no temporary table of another statement hides its tables
     */
    private static Optional<Digest> digest(List<String> row, int thread, SchemaCatalog present, boolean cascades) {
        double ended = Double.parseDouble(row.get(4));
        double began = ended - Double.parseDouble(row.get(5));
        String sql = row.get(6);
        var statement =
                new QueryEvent(present.server(), thread, row.get(1), sql.getBytes(UTF_8), 0, UTF8MB4_COLLATION, 0, 0);
        if (sql.isEmpty() || AMBIGUOUS.matcher(sql).find() || RunningSchemaChanges.matters(statement)) {
            return Optional.of(new Digest(began, ended, null));
        }
        if (!SchemaCatalog.mayChangeSchema(statement)) {
            return Optional.empty();
        }
        // Undoing a statement once is as good as undoing it for each run, except where it moves foreign keys.
        boolean certain = began < ended
                && row.get(3).equals("0")
                && (!cascades || row.get(2).equals("1"));
        return Optional.of(new Digest(began, ended, certain ? statement : null));
    }
}

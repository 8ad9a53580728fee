package canal.worker.sink.mysql;

import canal.worker.mysql.Endpoint;
import canal.worker.mysql.MysqlConnection;
import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Asks a source which MySQL sinks write to it. It finds only those whose tables the source's account may read. */
final class SourceSinks {
    /**
     * One of them.
     *
     * @param bookmarks the table that has its row
     * @param running true if the server is a replica, and so cannot tell
     * @param filled the source's tables that it feeds, of those that have held rows
     */
    record Found(QualifiedName bookmarks, String destination, Mark mark, boolean running, Set<QualifiedName> filled) {
        boolean readsFrom(Collection<String> site) {
            return mark.memory().sources().values().stream()
                    .anyMatch(source -> !Collections.disjoint(source.site(), site));
        }

        /** Whether it brings that table of the site that it reads to this one of the source's. */
        boolean brings(QualifiedName from, QualifiedName to) {
            return filled.contains(to)
                    && (mark.memory().reads().isEmpty()
                            ? SqlText.shown(from).equalsIgnoreCase(SqlText.shown(to))
                            : mark.memory().hasRead(from));
        }
    }

    private SourceSinks() {}

    /** To the first of the source's servers that answers. */
    static MysqlConnection connect(MysqlSettings settings, String source) {
        Problem first = null;
        for (Endpoint server : Objects.requireNonNull(settings.sources().get(source))) {
            try {
                return MysqlConnection.open(server);
            } catch (Problem problem) {
                first = first == null ? problem : first;
            }
        }
        throw Objects.requireNonNull(first);
    }

    /** Those that read from the site of these names. */
    static List<Found> readingFrom(Collection<String> site, MysqlConnection source) {
        var found = new ArrayList<Found>();
        // A question about names alone opens no table.
        for (List<@Nullable String> row : source.rows(
                "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA NOT IN ('sys', 'performance_schema') AND TABLE_NAME LIKE '%|"
                        + MysqlSettings.FILLED_SUFFIX + "' ESCAPE '|'")) {
            var filled = new QualifiedName(TargetConnection.cell(row, 0), TargetConnection.cell(row, 1));
            try {
                read(filled, site, source, found);
            } catch (Problem problem) {
                if (problem.reason() == Reason.SOURCE_UNREACHABLE) {
                    throw problem;
                }
                // It is a table of the user's, or hidden from this account.
            }
        }
        return found;
    }

    private static void read(QualifiedName filled, Collection<String> site, MysqlConnection source, List<Found> into) {
        var bookmarks = new QualifiedName(
                filled.schema(),
                filled.table().substring(0, filled.table().length() - MysqlSettings.FILLED_SUFFIX.length()));
        for (List<@Nullable String> row : source.rows(
                "SELECT ddl, destination, IS_USED_LOCK(CONCAT('%s', id)) IS NOT NULL OR @@read_only FROM %s WHERE bookmark IS NOT NULL OR epoch > 0"
                        .formatted(BookmarkRow.LOCK_PREFIX, DdlRewriter.quoted(bookmarks)))) {
            Mark.parse(TargetConnection.cell(row, 0))
                    .map(mark -> new Found(
                            bookmarks,
                            TargetConnection.cell(row, 1),
                            mark,
                            TargetConnection.cell(row, 2).equals("1"),
                            new HashSet<>()))
                    .filter(sink -> sink.readsFrom(site))
                    .ifPresent(sink -> {
                        source.forEachRow(
                                "SELECT table_schema, table_name FROM %s WHERE filled AND id = %s"
                                        .formatted(DdlRewriter.quoted(filled), SqlLiterals.text(sink.mark().stream())),
                                table -> sink.filled()
                                        .add(new QualifiedName(
                                                TargetConnection.cell(table, 0), TargetConnection.cell(table, 1))));
                        into.add(sink);
                    });
        }
    }
}

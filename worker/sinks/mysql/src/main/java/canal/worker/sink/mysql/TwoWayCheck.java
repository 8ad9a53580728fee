package canal.worker.sink.mysql;

import canal.worker.mysql.MysqlConnection;
import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.SinkReport;
import canal.worker.sink.mysql.SourceSinks.Found;
import com.google.common.math.LongMath;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds what would keep a source and a target that both take writes from ending equal. It writes nothing. */
final class TwoWayCheck {
    private static final String STEPS = "SELECT @@global.auto_increment_increment, @@global.auto_increment_offset";

    /** The ids that a server hands out. */
    record Steps(long increment, long offset) {
        static Steps of(List<@Nullable String> row) {
            return new Steps(
                    Long.parseLong(TargetConnection.cell(row, 0)), Long.parseLong(TargetConnection.cell(row, 1)));
        }

        /** A server ignores an offset that is larger than its increment. */
        boolean mayMeet(Steps other) {
            return offset > increment
                    || other.offset > other.increment
                    || (offset - other.offset) % LongMath.gcd(increment, other.increment) == 0;
        }

        @Override
        public String toString() {
            return "increment " + increment + " and offset " + offset;
        }
    }

    private final MysqlSettings settings;
    private final TargetConnection target;
    private final Set<TableName> tables;
    private final SinkReport report;

    private TwoWayCheck(MysqlSettings settings, TargetConnection target, Set<TableName> tables, SinkReport report) {
        this.settings = settings;
        this.target = target;
        this.tables = tables;
        this.report = report;
    }

    /**
     * @param declared whether the spec says that the target has other writers
     * @param reverses of the other manifests that go from the target to a source
     */
    static void run(
            MysqlSettings settings,
            Set<TableName> tables,
            boolean declared,
            List<MysqlSettings> reverses,
            SinkReport report) {
        try (var target = new TargetConnection(settings.target())) {
            var _ = MarkLogging.requireIfVisible(settings, target);
            var check = new TwoWayCheck(settings, target, tables, report);
            List<String> site = MysqlMarks.namesOf(
                    settings, (sql, action) -> target.rows(sql).forEach(action));
            List<MysqlSettings> pairs =
                    reverses.stream().filter(check::goesBack).toList();
            pairs.stream()
                    .filter(other ->
                            !settings.conflicts().fits(other.conflicts().toString()))
                    .forEach(other -> report.fail(Peers.rulesClash(
                            settings, other.destination(), other.conflicts().toString())));
            for (String source : settings.sources().keySet()) {
                check.source(source, site, declared || !pairs.isEmpty(), pairs);
            }
            if (settings.conflicts().resolves()) {
                check.tables();
            }
        } catch (Problem problem) {
            report.fail(problem);
        }
    }

    private boolean goesBack(MysqlSettings other) {
        return tables.stream().map(TwoWayCheck::named).anyMatch(table -> {
            QualifiedName there = settings.renames().apply(table);
            return other.captures(there) && other.renames().apply(there).equals(table);
        });
    }

    /** @param pairs those whose manifests are at hand, and count for more than what they have last run with */
    private void source(String name, List<String> site, boolean declared, List<MysqlSettings> pairs) {
        try (MysqlConnection source = SourceSinks.connect(settings, name)) {
            List<Found> others = SourceSinks.readingFrom(site, source).stream()
                    .filter(sink -> tables.stream()
                            .map(TwoWayCheck::named)
                            .anyMatch(table -> sink.brings(settings.renames().apply(table), table)))
                    .toList();
            others.stream()
                    .filter(other ->
                            pairs.stream().noneMatch(pair -> pair.destination().equals(other.destination())))
                    .filter(other -> !settings.conflicts().fits(other.mark().rule()))
                    .forEach(other -> report.fail(Peers.rulesClash(
                            settings, other.destination(), other.mark().rule())));
            if (declared || !others.isEmpty()) {
                ids(source);
                images(source);
            }
        }
    }

    private void ids(MysqlConnection source) {
        Steps theirs = Steps.of(source.rows(STEPS).getFirst());
        Steps ours = Steps.of(target.rows(STEPS).getFirst());
        if (!theirs.mayMeet(ours)) {
            return;
        }
        var numbered = new ArrayList<QualifiedName>();
        tables.stream()
                .map(TableName::schema)
                .distinct()
                .forEach(schema -> source.forEachRow(
                        "SELECT TABLE_NAME FROM information_schema.COLUMNS WHERE EXTRA LIKE '%auto_increment%' AND TABLE_SCHEMA = "
                                + SqlLiterals.text(schema),
                        row -> Optional.of(new TableName(schema, TargetConnection.cell(row, 0)))
                                .filter(tables::contains)
                                .ifPresent(table -> numbered.add(named(table)))));
        if (!numbered.isEmpty()) {
            report.warn(
                    "The AUTO_INCREMENT ranges of %s collide: the source has %s, and %s has %s. Two new rows that get the same id are a conflict, which only one survives. Give both sites the same auto_increment_increment, and each its own auto_increment_offset."
                            .formatted(TargetCheck.some(numbered), theirs, target.address(), ours));
        }
    }

    private void images(MysqlConnection source) {
        String image = TargetConnection.cell(
                source.rows("SELECT @@global.binlog_row_image").getFirst(), 0);
        if (image.startsWith("FULL")) {
            return;
        }
        String message =
                "The source has binlog_row_image=%s, so its log lacks the old values by which conflicts are found. Set it to FULL."
                        .formatted(image);
        if (settings.conflicts().resolves()) {
            report.fail(new Problem(Reason.CANNOT_CONVERGE, message));
        } else {
            report.warn(message);
        }
    }

    private void tables() {
        QualifiedName records = settings.conflictTable();
        var grants = new TargetGrants(target);
        if (!grants.allow("INSERT", records) || !(target.has(records) || grants.allow("CREATE", records))) {
            report.fail(new Problem(
                    Reason.GRANT_MISSING,
                    "The account may not record conflicts on %s. Grant it CREATE, SELECT, INSERT on %s."
                            .formatted(target.address(), SqlText.shown(records))));
        }
        List<TargetRows> present = tables.stream()
                .map(table -> settings.renames().apply(named(table)))
                .distinct()
                .filter(table -> !settings.isOwn(table) && target.has(table))
                .map(table -> new TargetRows(
                        target, table, TargetColumn.readAll(table, target), List.of(), settings.conflicts()))
                .toList();
        warnOf(
                present.stream().filter(rows -> rows.keyColumns().isEmpty()).toList(),
                "%s has no primary key, so a conflict there stops the stream. Give it one."::formatted);
        warnOf(
                present.stream()
                        .filter(rows -> rows.lackOfVersions().isPresent())
                        .toList(),
                names ->
                        "%s has no column %s that holds a time or a number, so a conflict there stops the stream. Add it."
                                .formatted(names, settings.conflicts().column()));
    }

    private void warnOf(List<TargetRows> some, Function<String, String> message) {
        if (!some.isEmpty()) {
            report.warn(message.apply(
                    TargetCheck.some(some.stream().map(TargetRows::name).toList())));
        }
    }

    private static QualifiedName named(TableName table) {
        return new QualifiedName(table.schema(), table.table());
    }
}

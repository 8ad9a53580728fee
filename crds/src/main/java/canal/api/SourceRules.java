package canal.api;

import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules of the CRD for sources, and for the operations on them. */
final class SourceRules {
    private final SpecRules rules;

    SourceRules(SpecRules rules) {
        this.rules = rules;
    }

    void check(DestinationSpec spec) {
        int count = spec.sources().size();
        rules.require(
                count >= 1 && count <= DestinationSpec.MAX_SOURCES,
                "spec.sources",
                "give 1 to " + DestinationSpec.MAX_SOURCES + " sources");
        rules.require(
                spec.sources().stream().map(SourceSpec::name).distinct().count() == count,
                "spec.sources",
                "give each source a name of its own");
        rules.each("spec.sources", spec.sources(), this::source);
        rules.require(
                spec.operations().size() <= OperationSpec.MAX_COUNT,
                "spec.operations",
                "give at most " + OperationSpec.MAX_COUNT + " entries, and remove those that are done");
        rules.require(
                spec.operations().stream().map(OperationSpec::name).distinct().count()
                        == spec.operations().size(),
                "spec.operations",
                "give each operation a name of its own");
        rules.each("spec.operations", spec.operations(), this::operation);
    }

    private void source(String path, SourceSpec source) {
        name(path, source.name());
        rules.account(path, source);
        rules.range(path + ".heartbeatSeconds", source.heartbeatSeconds(), 1, 3600);
        StartSpec start = source.start();
        rules.require(
                countOf(start.from(), start.file(), start.gtidSet(), start.time()) == 1,
                path + ".start",
                "give only one of from, file, gtidSet and time");
        place(path + ".start", start);
        rules.require(
                source.standbys().size() <= SourceSpec.MAX_STANDBYS,
                path + ".standbys",
                "give at most " + SourceSpec.MAX_STANDBYS + " standbys");
        rules.each(path + ".standbys", source.standbys(), rules::address);
        failover(path + ".failover", source.failover());
    }

    private void failover(String path, FailoverSpec failover) {
        rules.range(path + ".afterProbes", failover.afterProbes(), 1, FailoverSpec.MAX_PROBES);
        if (failover.rewindSeconds() != null) {
            rules.range(path + ".rewindSeconds", failover.rewindSeconds(), 0, FailoverSpec.MAX_REWIND_SECONDS);
        }
        optionalText(path + ".acceptMissing", failover.acceptMissing(), 65536);
    }

    private void operation(String path, OperationSpec operation) {
        name(path, operation.name());
        rules.require(operation.given().count() == 1, path, OperationSpec.EXACTLY_ONE);
        if (operation.backfill() != null) {
            List<String> tables = operation.backfill().tables();
            int most = OperationSpec.Backfill.MAX_TABLES;
            rules.require(
                    !tables.isEmpty() && tables.size() <= most,
                    path + ".backfill.tables",
                    "give 1 to " + most + " patterns such as shop\\.orders");
            rules.each(path + ".backfill.tables", tables, rules::pattern);
        }
        OperationSpec.Verify verify = operation.verify();
        if (verify != null) {
            int most = OperationSpec.Backfill.MAX_TABLES;
            rules.require(
                    verify.tables().size() <= most, path + ".verify.tables", "give at most " + most + " patterns");
            rules.each(path + ".verify.tables", verify.tables(), rules::pattern);
            if (verify.rowsPerSecond() != null) {
                rules.range(
                        path + ".verify.rowsPerSecond", verify.rowsPerSecond(), 1, SnapshotSpec.MAX_ROWS_PER_SECOND);
            }
        }
        OperationSpec.MoveCursor move = operation.moveCursor();
        if (move != null) {
            optionalText(path + ".moveCursor.source", move.source(), 63);
            rules.require(
                    countOf(move.to(), move.file(), move.gtidSet(), move.time()) == 1,
                    path + ".moveCursor",
                    OperationSpec.MoveCursor.EXACTLY_ONE);
            place(path + ".moveCursor", move.place());
        }
        OperationSpec.SkipTransaction skip = operation.skipTransaction();
        if (skip != null) {
            optionalText(path + ".skipTransaction.source", skip.source(), 63);
            rules.require(
                    SpecRules.matches(TablesSpec.PLACE, 533, skip.at()),
                    path + ".skipTransaction.at",
                    "copy file:offset from the message of the stop");
        }
        if (operation.dropSubscriber() != null) {
            rules.text(path + ".dropSubscriber.id", operation.dropSubscriber().id(), 256);
        }
        if (operation.dropSource() != null) {
            rules.text(path + ".dropSource.name", operation.dropSource().name(), 63);
        }
    }

    private void place(String path, StartSpec place) {
        optionalText(path + ".file", place.file(), 512);
        if (place.offset() != null) {
            rules.require(place.file() != null, path, "offset needs file");
            rules.require(
                    place.offset() >= StartSpec.FIRST_OFFSET, path + ".offset", "give 4, the file's start, or more");
        }
        rules.require(
                place.gtidSet() == null || place.gtidSet().length() <= 65536,
                path + ".gtidSet",
                "use at most 65536 characters");
        rules.require(
                place.time() == null || isTime(place.time()),
                path + ".time",
                "give an RFC 3339 time such as 2026-01-31T08:00:00Z");
    }

    private void name(String path, String name) {
        rules.require(
                SpecRules.matches(SourceSpec.NAME, 63, name),
                path + ".name",
                "use up to 63 lower-case letters, digits and dashes");
    }

    private void optionalText(String path, @Nullable String value, int maxLength) {
        if (value != null) {
            rules.text(path, value, maxLength);
        }
    }

    private static long countOf(@Nullable Object... alternatives) {
        return Stream.of(alternatives).filter(Objects::nonNull).count();
    }

    private static boolean isTime(String time) {
        try {
            var _ = OffsetDateTime.parse(time);
            return SpecRules.matches(StartSpec.TIME, time.length(), time);
        } catch (DateTimeException e) {
            return false;
        }
    }
}

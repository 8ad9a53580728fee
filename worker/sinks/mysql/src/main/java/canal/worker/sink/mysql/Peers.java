package canal.worker.sink.mysql;

import canal.worker.mysql.MysqlConnection;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.mysql.SourceSinks.Found;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What one connection knows of the sinks that bring the target's changes to a source. It learns of them from their marks,
 * and asks the source before a snapshot overwrites anything. Tables go by the source's names.
 */
final class Peers {
    private final MysqlSettings settings;
    private final Marks marks;
    private final TargetConnection target;
    private final Warnings warnings;

    /** For each table that goes both ways, the id of the other direction's stream. */
    private final Map<QualifiedName, String> streams = new HashMap<>();

    /** Those whose rows in the source may be older copies of the target's. */
    private final Set<QualifiedName> echoed = new HashSet<>();

    private final Map<String, List<Found>> asked = new HashMap<>();
    private final Set<String> rulesChecked = new HashSet<>();

    // Of the snapshot that is running.
    private String snapshot = "";
    private final Set<QualifiedName> looked = new HashSet<>();
    private final Set<QualifiedName> filling = new HashSet<>();
    private boolean copying = true;

    Peers(MysqlSettings settings, Marks marks, TargetConnection target, Warnings warnings) {
        this.settings = settings;
        this.marks = marks;
        this.target = target;
        this.warnings = warnings;
    }

    boolean exist() {
        return !streams.isEmpty();
    }

    /** Whether the table goes both ways, and both sites are meant to hold the same. */
    boolean share(QualifiedName table) {
        return streams.containsKey(table) && settings.mirrors(table);
    }

    /** Whether the snapshot found the target's table empty, and nobody else has written to it since. */
    boolean isFilling(QualifiedName table) {
        return filling.contains(table);
    }

    /** The other direction gives the opposite answer, once both have met. */
    boolean sourceWinsTie(QualifiedName table) {
        String other = streams.get(table);
        return other == null || other.compareTo(marks.stream()) > 0;
    }

    /** @param direct whether the change came to the source straight from the target, and not round a ring */
    void onEcho(String source, QualifiedName table, Mark mark, boolean direct) {
        if (mark.stream().isEmpty()) {
            return;
        }
        if (direct) {
            onAnswerable(source, table, mark);
        } else if (settings.conflicts().resolves() && !warnings.isRaised(Reason.CANNOT_CONVERGE)) {
            warnings.raise(
                    Reason.CANNOT_CONVERGE,
                    "Changes of %s go round a ring of more than two sites, where resolving conflicts may leave the sites unequal. Write each row at one site, or link the sites in pairs."
                            .formatted(SqlText.shown(table)));
        }
        if (direct && echoed.add(table)) {
            filling.remove(table);
            marks.remember(memory -> memory.notFilling(table));
        }
    }

    /** Call it for a mark of the other direction. Throws if that direction's rule does not go with ours. */
    void onAnswerable(String source, QualifiedName table, Mark mark) {
        streams.put(table, mark.stream());
        if (settings.conflicts().fits(mark.rule()) || !rulesChecked.add(mark.stream() + mark.rule())) {
            return;
        }
        // The mark may be from before the user put that right.
        asked.remove(source);
        Optional<Found> now = sinksOf(source).stream()
                .filter(sink -> sink.mark().stream().equals(mark.stream()))
                .findFirst();
        if (now.isEmpty()) {
            warnings.raise(
                    Reason.CANNOT_CONVERGE,
                    rulesClash(settings, "", mark.rule()).getMessage());
        } else if (!settings.conflicts().fits(now.get().mark().rule())) {
            throw rulesClash(settings, now.get().destination(), now.get().mark().rule());
        }
    }

    /** Call it for a change that comes while a snapshot may be running. Throws if the table cannot be copied safely. */
    void onCopying(String source, String request, QualifiedName table, Label.Kind kind) {
        copying = true;
        if (!request.equals(snapshot)) {
            snapshot = request;
            looked.clear();
            filling.clear();
        }
        if (looked.add(table)) {
            look(source, table);
        }
        if (kind == Label.Kind.ROWS_IN_DOUBT || !share(table) || isFilling(table)) {
            return;
        }
        if (kind == Label.Kind.REFILL) {
            throw cannotCopy(settings, table);
        }
        Optional<Found> other = sinksOf(source).stream()
                .filter(sink -> sink.mark().stream().equals(streams.get(table)))
                .findFirst();
        if (other.isPresent() && !other.get().running()) {
            throw stopped(table, other.get());
        }
    }

    /** Call it for a change that no snapshot overlaps. */
    void onCertain() {
        if (copying) {
            copying = false;
            marks.remember(SinkMemory::fillingNothing);
        }
    }

    static Problem rulesClash(MysqlSettings settings, String destination, String rule) {
        return new Problem(
                Reason.CANNOT_CONVERGE,
                "This destination resolves conflicts by %s, and %s by %s, which would leave the sites unequal. Give one PreferSource and the other PreferTarget, or both Newest with the same column."
                        .formatted(
                                settings.conflicts(),
                                destination.isEmpty()
                                        ? "that of the other direction"
                                        : destination + ", which goes the other way,",
                                rule));
    }

    static Problem cannotCopy(MysqlSettings settings, QualifiedName table) {
        return new Problem(
                Reason.CANNOT_CONVERGE,
                "%s goes both ways and has no key, so a snapshot cannot tell its rows from those that %s has already. Give it a primary key, take the snapshot out of this destination, or empty the target's table with sql_log_bin = 0."
                        .formatted(SqlText.shown(table), settings.target().address()));
    }

    /** It asks the source, unless the log has shown that. */
    boolean goesBothWays(String source, QualifiedName table) {
        if (!streams.containsKey(table)) {
            sinksOf(source).stream()
                    .filter(sink -> sink.brings(settings.renames().apply(table), table))
                    .findFirst()
                    .ifPresent(sink -> streams.put(table, sink.mark().stream()));
        }
        return streams.containsKey(table);
    }

    private void look(String source, QualifiedName table) {
        QualifiedName own = settings.renames().apply(table);
        if (!goesBothWays(source, table) || !share(table) || echoed.contains(table)) {
            return;
        }
        if (marks.memory().isFilling(snapshot, table) || !target.has(own) || !target.holdsRows(own)) {
            filling.add(table);
            marks.remember(memory -> memory.filling(snapshot, table));
        }
    }

    private List<Found> sinksOf(String source) {
        return asked.computeIfAbsent(source, _ -> {
            try (MysqlConnection server = SourceSinks.connect(settings, source)) {
                return SourceSinks.readingFrom(marks.target(), server).stream()
                        .filter(sink -> !sink.mark().stream().equals(marks.stream()))
                        .toList();
            }
        });
    }

    private Problem stopped(QualifiedName table, Found other) {
        return new Problem(
                Reason.CANNOT_CONVERGE,
                "A snapshot of %s could overwrite newer rows on %s, since %s, which brings them to the source, is not running. The stream goes on when it is. If it is gone for good, run on the source: UPDATE %s SET ddl = NULL WHERE id = '%s'"
                        .formatted(
                                SqlText.shown(table),
                                target.address(),
                                other.destination(),
                                DdlRewriter.quoted(other.bookmarks()),
                                other.mark().stream().replace("'", "''")));
    }
}

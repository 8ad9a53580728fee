package canal.worker.sink.mysql;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.util.stream.Collectors.joining;

import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.SqlStatement.Move;
import canal.worker.sink.mysql.ApplyInstruction.Ddl;
import canal.worker.sink.mysql.ApplyInstruction.Outline;
import canal.worker.sink.mysql.CreateTableWriter.Extra;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates a table when a snapshot announces it or its first row comes, as the source had it at that point. Until then
 * DDL and cascades pass it by. A table that has held rows is never created again.
 */
final class MissingTables {
    private static final Logger LOG = LoggerFactory.getLogger(MissingTables.class);

    /** From the whole definition to the barest. */
    private static final List<Set<Extra>> OMISSIONS = Sets.powerSet(EnumSet.allOf(Extra.class)).stream()
            .sorted(Comparator.comparingInt(Set::size))
            .toList();

    private final MysqlSettings settings;
    private final TargetConnection target;
    private final StatementBatch statements;
    private final SourceTables sources;
    private final BookmarkRow row;
    private final TargetGrants grants;
    private final TargetCollations collations;

    /** Null if the account may not keep it. No table is created then. */
    private final @Nullable FilledTables filled;

    /** The tables that this connection has found, and those that it has marked, since the last DDL. */
    private final Set<QualifiedName> present = new HashSet<>();

    private final Set<QualifiedName> marked = new HashSet<>();

    MissingTables(
            MysqlSettings settings,
            String streamId,
            TargetConnection target,
            StatementBatch statements,
            SourceTables sources,
            BookmarkRow row) {
        this.row = row;
        this.settings = settings;
        this.target = target;
        this.statements = statements;
        this.sources = sources;
        this.grants = new TargetGrants(target);
        this.collations = new TargetCollations(target);
        this.filled = FilledTables.open(settings, streamId, target, statements).orElse(null);
    }

    /** Whether the table is still to be created, and the account may do that. Throws if it has vanished. */
    boolean isMissing(QualifiedName table) {
        if (filled == null || exists(table)) {
            return false;
        }
        statements.send();
        if (filled.has(table)) {
            throw filled.vanished(table);
        }
        // An account with no grant on a table does not see it, and DDL must not pass such a table by.
        return grants.allow("CREATE", table);
    }

    /** Call it in the transaction that writes to the table, outside any savepoint. */
    void onWriting(QualifiedName table) {
        if (filled != null && marked.add(table)) {
            filled.mark(table);
        }
    }

    /** No transaction may be open. */
    void create(TableShape shape, SourceTables.Place place) {
        Optional<String> refusal = createDatabase(
                        shape.name().schema(), shape.source().schema(), place.source())
                .or(() -> createTable(shape, place));
        if (refusal.isPresent()) {
            throw new Problem(
                    Reason.CHANGE_NOT_APPLIED,
                    "%s has no table %s, and it cannot be created: %s. Put that right, create the table by hand, or leave it out of spec.tables."
                            .formatted(target.address(), SqlText.shown(shape.name()), refusal.get()));
        }
    }

    static Problem createdMidway(List<QualifiedName> tables) {
        return new Problem(
                Reason.CHANGE_NOT_APPLIED,
                "%s was created in the middle of a large transaction, which begins again. The stream goes on by itself."
                        .formatted(SqlText.shown(tables)));
    }

    /** What is left of a statement once the tables that are still to be created are taken out of it, if anything. */
    Optional<Ddl> narrow(Ddl ddl, Outline outline, String source) {
        QualifiedName first = ddl.subjects().getFirst();
        Optional<Ddl> left = switch (outline.verb()) {
            case CREATE -> {
                QualifiedName like = outline.like();
                yield Optional.of(ddl).filter(_ -> like == null || exists(first) || !isMissing(like));
            }
            case CHANGE -> Optional.of(ddl).filter(_ -> ddl.swaps() || !isMissing(first));
            case RENAME -> narrowRename(ddl, outline.moves());
            case DROP -> Optional.of(ddl).filter(_ -> !first.table().isEmpty() || filled == null || exists(first));
        };
        if (left.isPresent() && filled != null) {
            // If that fails, so does the statement, with a better message.
            outline.arrivals()
                    .forEach(name ->
                            createDatabase(settings.renames().apply(name).schema(), name.schema(), source));
        }
        return left;
    }

    /** Whether a CREATE that the target has refused can be left to {@link #create}, which translates. */
    boolean createsLater(Ddl refused, Outline outline) {
        return filled != null
                && outline.verb() == Outline.Verb.CREATE
                && outline.fromMariaDb() != target.version().mariaDb()
                && !exists(refused.subjects().getFirst());
    }

    /** Call it once the stream has passed a statement, whoever has carried it out. */
    void onPassed(Outline outline) {
        present.clear();
        marked.clear();
        if (filled == null) {
            return;
        }
        statements.send();
        for (Move move : outline.moves()) {
            if (filled.has(move.from())) {
                filled.mark(move.to());
                statements.send();
            }
        }
        outline.departures().stream().filter(name -> !exists(name)).forEach(filled::clear);
        statements.send();
    }

    private Optional<Ddl> narrowRename(Ddl ddl, List<Move> moves) {
        var missing = new HashMap<QualifiedName, Boolean>();
        var kept = new ArrayList<Move>();
        for (Move move : moves) {
            boolean absent = missing.computeIfAbsent(move.from(), this::isMissing);
            missing.put(move.to(), absent);
            if (!absent) {
                kept.add(move);
            }
        }
        if (kept.size() == moves.size()) {
            return Optional.of(ddl);
        }
        String sql = kept.stream()
                .map(move -> DdlRewriter.quoted(move.from()) + " TO " + DdlRewriter.quoted(move.to()))
                .collect(joining(", ", "RENAME TABLE ", ""));
        return Optional.of(new Ddl(ddl.position(), sql, "", ddl.subjects(), false, ddl.session()))
                .filter(_ -> !kept.isEmpty());
    }

    private boolean exists(QualifiedName name) {
        if (present.contains(name)) {
            return true;
        }
        boolean found = name.table().isEmpty()
                ? !target.rows("SELECT 1 FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = "
                                + SqlLiterals.text(name.schema()))
                        .isEmpty()
                : target.has(name);
        if (found) {
            present.add(name);
        }
        return found;
    }

    /** Returns the target's refusal. */
    private Optional<String> createDatabase(String name, String inSource, String source) {
        if (exists(new QualifiedName(name, ""))) {
            return Optional.empty();
        }
        return row.define(
                        statements,
                        "CREATE DATABASE IF NOT EXISTS " + DdlRewriter.quoted(name)
                                + collations.clause(sources.collationOf(source, inSource)))
                .refusal();
    }

    /** Returns the target's refusal of the barest definition. */
    private Optional<String> createTable(TableShape shape, SourceTables.Place place) {
        SourceDefinition definition = sources.definitionAt(place, shape.source());
        boolean fromMariaDb = place.transaction().file().timeline().mariaDb();
        // The source may have a foreign key to columns that are not unique. Only MySQL 8.4 and later know the setting.
        var _ = target.run("SET restrict_fk_on_non_standard_key = 0");
        String firstWords = "";
        String last = "";
        for (Set<Extra> without : OMISSIONS) {
            Optional<String> refusal = row.define(
                            statements,
                            new CreateTableWriter(
                                            settings,
                                            shape,
                                            definition,
                                            fromMariaDb,
                                            target.version(),
                                            collations,
                                            without)
                                    .write())
                    .refusal();
            if (refusal.isEmpty()) {
                logCreation(shape.name(), without, firstWords);
                return Optional.empty();
            }
            last = refusal.get();
            firstWords = without.isEmpty() ? target.takeWords().orElse(last) : firstWords;
            if (ServerErrorRedactor.mayPass(last)) {
                break;
            }
        }
        return Optional.of(last);
    }

    private void logCreation(QualifiedName table, Set<Extra> without, String refusal) {
        if (without.isEmpty()) {
            LOG.info("Created {} on {}", SqlText.shown(table), target.address());
        } else {
            LOG.warn(
                    "Created {} on {} without {}, since the whole definition was refused: {}",
                    SqlText.shown(table),
                    target.address(),
                    without.stream().map(Extra::toString).collect(joining(", and without ")),
                    refusal);
        }
    }
}

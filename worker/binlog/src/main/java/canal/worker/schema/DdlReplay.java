package canal.worker.schema;

import static java.util.stream.Collectors.toSet;

import canal.worker.binlog.QueryEvent;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Works out the schema at a start position from the DDL before it, for a binlog that has created all of the server's
 * databases and tables.
 *
 * <p>DDL can be kept out of the log. So the result counts only once every database and table that the server has now has
 * been seen in that same form, at the start position or later.
 */
public final class DdlReplay {
    private static final Set<String> SYSTEM_SCHEMAS = Set.of("mysql", "sys");
    private static final String NOT_LOGGED = "the table is older than the binlog";

    private final SchemaCatalog present;
    private final List<CatalogEdit> systemEntries = new ArrayList<>();
    private final Set<TableName> unconfirmed = new HashSet<>();
    private SchemaCatalog replayed;
    private @Nullable SchemaCatalog atStart;

    /** @param captured a system table that it accepts needs a proof like any other */
    public DdlReplay(SchemaCatalog present, Predicate<TableName> captured) {
        this.present = present;
        // With no database known in full, no IF NOT EXISTS is taken to have created anything.
        CatalogSettings settings = present.settings();
        this.replayed = new SchemaCatalog(
                new CatalogSettings(
                        settings.server(),
                        settings.foldsNames(),
                        settings.logsCascades(),
                        settings.implicitKey(),
                        Set.of()),
                CatalogEntries.NONE);
        present.entries().stream().filter(edit -> !edit.key().isDependent()).forEach(edit -> {
            CatalogKey key = edit.key();
            if (!SYSTEM_SCHEMAS.contains(key.name().schema()) || (key.isTable() && captured.test(key.name()))) {
                unconfirmed.add(key.name());
            } else {
                systemEntries.add(new CatalogEdit(
                        key,
                        key.isTable()
                                ? new CatalogEntry.Lost(NOT_LOGGED)
                                : new CatalogEntry.Database(null, NOT_LOGGED)));
            }
        });
    }

    /** Takes the log's statements in order, from its beginning. */
    public void follow(QueryEvent statement) {
        List<CatalogEdit> edits = replayed.editsBy(statement);
        replayed = replayed.with(edits);
        if (atStart != null) {
            edits.stream().map(edit -> edit.key().name()).filter(this::agrees).forEach(unconfirmed::remove);
        }
    }

    /** Says that the statements so far were those before the start position. */
    public void reachStart() {
        // Only rows tell a tool's shadow table from a user's table of such a name, and none were read.
        if (replayed.draft().shadows().isEmpty()) {
            atStart = replayed;
            unconfirmed.removeIf(this::agrees);
        }
    }

    /** The catalog at the start position, or empty while it is not proven. */
    public Optional<SchemaCatalog> result() {
        if (atStart == null || !unconfirmed.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(
                new SchemaCatalog(present.settings(), atStart.entries().with(systemEntries)));
    }

    private boolean agrees(TableName name) {
        CatalogEntry logged = replayed.entries().get(CatalogKey.of(name));
        return switch (present.entries().get(CatalogKey.of(name))) {
            case CatalogEntry.Database actual ->
                logged instanceof CatalogEntry.Database database
                        && Objects.equals(database.charset(), actual.charset());
            case CatalogEntry.Table(TableDefinition actual) ->
                logged instanceof CatalogEntry.Table(TableDefinition table)
                        && table.columnsWithoutDetails().equals(actual.columnsWithoutDetails())
                        && table.hashedKeys() >= actual.hashedKeys()
                        && Objects.equals(
                                table.options().charset(), actual.options().charset())
                        && Objects.equals(
                                table.options().versioning(), actual.options().versioning())
                        && cascadingKeys(replayed, name).equals(cascadingKeys(present, name));
            case null, default -> false;
        };
    }

    /** Without their names, which the server may have made up. */
    private static Set<ForeignKey> cascadingKeys(SchemaCatalog catalog, TableName table) {
        return new ForeignKeyTracker(catalog.draft())
                .of(table).stream()
                        .filter(ForeignKey::cascades)
                        .map(key -> key.withChild(table, "", key.columns()))
                        .collect(toSet());
    }
}

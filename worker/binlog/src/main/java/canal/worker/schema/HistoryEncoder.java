package canal.worker.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.binlog.PositionOrder;
import canal.worker.binlog.QueryEvent;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.StoredProgram;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a history's stored form, which {@link HistoryDecoder} reads. Its only SQL is the DDL of shadow tables, and its
 * only values are columns' defaults.
 */
record HistoryEncoder(DataOutputStream out) {
    static final int REMOVED = 0;
    static final int DATABASE = 1;
    static final int TABLE = 2;
    static final int LOST = 3;
    static final int TEMPORARY = 4;
    static final int FOREIGN_KEYS = 5;
    static final int PROGRAM = 6;
    static final int NAME_HISTORY = 7;
    static final int SHADOW = 8;
    static final int CONSTRAINTS = 9;
    static final int MATCHED = 10;
    // The flags of a column. Version 1 has only the first.
    static final int IN_KEY = 1;
    static final int DETAILS_FOLLOW = 2;

    static final int NO_TEXT = -1;

    private interface Part<T> {
        void write(T value) throws IOException;
    }

    void base(HistoryBase base) throws IOException {
        position(base.from());
        CatalogSettings settings = base.catalog().settings();
        out.writeBoolean(settings.server().mariaDb());
        out.writeInt(settings.server().number());
        out.writeBoolean(settings.foldsNames());
        out.writeBoolean(settings.logsCascades());
        text(settings.implicitKey());
        list(settings.readable().stream().sorted().toList(), this::text);
        // Tables of like names tend to be alike, and compress better side by side.
        Comparator<CatalogEdit> byTable =
                Comparator.comparing(edit -> edit.key().name().table());
        list(base.catalog().entries().stream().sorted(byTable).toList(), this::edit);
    }

    void steps(List<HistoryStep> steps) throws IOException {
        list(steps, step -> {
            position(step.at());
            out.writeBoolean(step.learnt());
            list(step.edits(), this::edit);
        });
    }

    private void position(PositionOrder position) throws IOException {
        out.writeInt(position.timeline());
        out.writeLong(position.file());
        out.writeLong(position.offset());
    }

    private void edit(CatalogEdit edit) throws IOException {
        text(edit.key().name().schema());
        text(edit.key().name().table());
        out.writeLong(edit.key().thread());
        entry(edit.entry());
    }

    private void entry(@Nullable CatalogEntry entry) throws IOException {
        switch (entry) {
            case null -> out.write(REMOVED);
            case CatalogEntry.Database database -> {
                out.write(DATABASE);
                text(database.charset());
                text(database.unlisted());
            }
            case CatalogEntry.Table table -> {
                out.write(TABLE);
                table(table.definition());
            }
            case CatalogEntry.Lost lost -> {
                out.write(LOST);
                text(lost.why());
            }
            case CatalogEntry.Temporary _ -> out.write(TEMPORARY);
            case CatalogEntry.Keys keys -> {
                out.write(FOREIGN_KEYS);
                list(keys.keys(), this::foreignKey);
            }
            case CatalogEntry.Stored stored -> {
                out.write(PROGRAM);
                program(stored.program());
            }
            case NameHistory nameHistory -> {
                out.write(NAME_HISTORY);
                nameHistory(nameHistory);
            }
            case ShadowTable shadow -> {
                out.write(SHADOW);
                tableName(shadow.original());
                text(shadow.role().name());
                list(shadow.held(), this::statement);
                entry(shadow.departed());
            }
            case CatalogEntry.Constraints constraints -> {
                out.write(CONSTRAINTS);
                map(constraints.names(), this::text);
            }
            case CatalogEntry.Matched matched -> {
                out.write(MATCHED);
                list(matched.columns(), this::text);
            }
        }
    }

    private void nameHistory(NameHistory nameHistory) throws IOException {
        list(nameHistory.names(), this::tableName);
        list(nameHistory.originals(), this::tableName);
        map(nameHistory.columns(), aliases -> {
            list(aliases.own(), this::text);
            list(aliases.taken(), this::text);
        });
    }

    private void statement(DeferredDdl statement) throws IOException {
        text(statement.text());
        text(statement.database());
        out.writeLong(statement.sqlMode());
        out.writeInt(statement.clientCollation());
        out.writeInt(statement.serverCollation());
        QueryEvent.Session session = statement.session();
        out.writeBoolean(session.foreignKeyChecks());
        text(session.timeZone());
        out.writeInt(session.microseconds());
        map(session.variables(), this::text);
    }

    private void tableName(TableName name) throws IOException {
        text(name.schema());
        text(name.table());
    }

    private <T> void map(Map<String, T> values, Part<T> part) throws IOException {
        list(values.entrySet(), entry -> {
            text(entry.getKey());
            part.write(entry.getValue());
        });
    }

    private void table(TableDefinition table) throws IOException {
        list(table.columns(), column -> {
            text(column.name());
            text(column.type());
            text(column.charset());
            out.write((column.key() ? IN_KEY : 0) | DETAILS_FOLLOW);
            out.write(column.keyPosition());
            text(column.nullability().name());
            text(column.defaultValue().kind().name());
            text(column.defaultValue().text());
        });
        out.writeInt(table.hashedKeys());
        text(table.implicitKey());
        text(table.options().charset());
        TableOptions.Versioning versioning = table.options().versioning();
        out.writeBoolean(versioning != null);
        if (versioning != null) {
            text(versioning.rowEnd());
            out.writeBoolean(versioning.implicit());
        }
        out.writeBoolean(table.options().generatedKey());
        TableTraits.UniqueKey uniqueKey = table.options().traits().uniqueKey();
        out.writeBoolean(uniqueKey != null);
        if (uniqueKey != null) {
            text(uniqueKey.name());
            list(uniqueKey.columns(), this::text);
        }
        list(table.options().traits().booleans(), this::text);
    }

    private void foreignKey(ForeignKey key) throws IOException {
        text(key.name());
        list(key.columns(), this::text);
        TableName parent = key.parent();
        out.writeBoolean(parent != null);
        if (parent != null) {
            text(parent.schema());
            text(parent.table());
        }
        list(key.parentColumns(), this::text);
        text(key.onDelete().name());
        text(key.onUpdate().name());
    }

    private void program(StoredProgram program) throws IOException {
        QualifiedName table = program.table();
        out.writeBoolean(table != null);
        if (table != null) {
            name(table);
        }
        list(program.events(), verb -> text(verb.name()));
        list(program.effects().writes(), write -> {
            text(write.verb().name());
            name(write.table());
            text(write.column());
        });
        list(program.effects().calls(), call -> {
            name(call.routine());
            out.writeBoolean(call.stored());
        });
        out.writeBoolean(program.effects().complete());
    }

    private void name(QualifiedName name) throws IOException {
        text(name.schema());
        text(name.table());
    }

    private <T> void list(Collection<T> values, Part<T> part) throws IOException {
        out.writeInt(values.size());
        for (T value : values) {
            part.write(value);
        }
    }

    private void text(@Nullable String text) throws IOException {
        if (text == null) {
            out.writeInt(NO_TEXT);
        } else {
            byte[] bytes = text.getBytes(UTF_8);
            out.writeInt(bytes.length);
            out.write(bytes);
        }
    }
}

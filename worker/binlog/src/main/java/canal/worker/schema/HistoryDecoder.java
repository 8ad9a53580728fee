package canal.worker.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.binlog.PositionOrder;
import canal.worker.binlog.QueryEvent;
import canal.worker.bytes.HeapGuard;
import canal.worker.mysql.ServerVersion;
import canal.worker.schema.sql.ForeignKeyReference.Action;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.SqlStatement.Verb;
import canal.worker.schema.sql.StatementEffects;
import canal.worker.schema.sql.StoredProgram;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what {@link HistoryEncoder} wrote. It allocates for what it has read, never for what a length claims. */
record HistoryDecoder(DataInputStream in, int version) {
    private interface Part<T> {
        T read() throws IOException;
    }

    HistoryBase base() throws IOException {
        PositionOrder from = position();
        var server = new ServerVersion(in.readBoolean(), in.readInt());
        var settings = new CatalogSettings(
                server, in.readBoolean(), in.readBoolean(), optionalText(), Set.copyOf(list(this::text)));
        return new HistoryBase(new SchemaCatalog(settings, CatalogEntries.NONE.with(edits())), from);
    }

    List<HistoryStep> steps() throws IOException {
        return list(() -> new HistoryStep(position(), in.readBoolean(), edits()));
    }

    private PositionOrder position() throws IOException {
        return new PositionOrder(in.readInt(), in.readLong(), in.readLong());
    }

    private List<CatalogEdit> edits() throws IOException {
        return list(this::edit).stream().flatMap(List::stream).toList();
    }

    /** Version 1 kept the name of each foreign key inside its table's entry, so one edit may become two. */
    private List<CatalogEdit> edit() throws IOException {
        HeapGuard.require(0);
        var key = new CatalogKey(new TableName(text().intern(), text()), in.readLong());

        var oldKeys = new ArrayList<ForeignKey>();
        CatalogEntry entry = entry(key.name(), oldKeys);
        if (version > 1 || !key.isTable()) {
            return List.of(new CatalogEdit(key, entry));
        }
        if (entry instanceof CatalogEntry.Lost) {
            // It kept none for a lost table. An incomplete key makes the reader ask the server.
            oldKeys.add(ForeignKey.incomplete(key.name(), "", false));
        }
        CatalogEntry keys = oldKeys.isEmpty() ? null : new CatalogEntry.Keys(List.copyOf(oldKeys));
        return List.of(new CatalogEdit(key, entry), new CatalogEdit(CatalogKey.ofForeignKeys(key.name()), keys));
    }

    private @Nullable CatalogEntry entry(TableName name, List<ForeignKey> oldKeys) throws IOException {
        int tag = in.readUnsignedByte();
        return switch (tag) {
            case HistoryEncoder.REMOVED -> null;
            case HistoryEncoder.DATABASE -> new CatalogEntry.Database(optionalText(), optionalText());
            case HistoryEncoder.TABLE -> new CatalogEntry.Table(table(name, oldKeys));
            case HistoryEncoder.LOST -> new CatalogEntry.Lost(text().intern());
            case HistoryEncoder.TEMPORARY -> new CatalogEntry.Temporary();
            case HistoryEncoder.FOREIGN_KEYS -> new CatalogEntry.Keys(list(() -> foreignKey(name)));
            case HistoryEncoder.PROGRAM -> new CatalogEntry.Stored(program());
            case HistoryEncoder.NAME_HISTORY ->
                new NameHistory(
                        Set.copyOf(list(this::tableName)),
                        Set.copyOf(list(this::tableName)),
                        map(() -> new NameHistory.Aliases(texts(), texts())));
            case HistoryEncoder.SHADOW -> shadow();
            case HistoryEncoder.CONSTRAINTS -> new CatalogEntry.Constraints(map(this::text));
            case HistoryEncoder.MATCHED -> new CatalogEntry.Matched(texts());
            default -> throw new IOException("no entry has the tag " + tag);
        };
    }

    private ShadowTable shadow() throws IOException {
        TableName original = tableName();
        return new ShadowTable(
                original, constant(ShadowTable.Role.class), list(this::statement), entry(original, new ArrayList<>()));
    }

    private DeferredDdl statement() throws IOException {
        return new DeferredDdl(text(), text(), in.readLong(), in.readInt(), in.readInt(), session());
    }

    private QueryEvent.Session session() throws IOException {
        return new QueryEvent.Session(in.readBoolean(), text(), in.readInt(), null, map(this::text));
    }

    private TableName tableName() throws IOException {
        return new TableName(text().intern(), text());
    }

    private Set<String> texts() throws IOException {
        return Set.copyOf(list(this::text));
    }

    private <T> Map<String, T> map(Part<T> part) throws IOException {
        var values = new HashMap<String, T>();
        list(() -> Map.entry(text(), part.read())).forEach(entry -> values.put(entry.getKey(), entry.getValue()));
        return Map.copyOf(values);
    }

    private TableDefinition table(TableName name, List<ForeignKey> oldKeys) throws IOException {
        List<ColumnDefinition> columns = list(this::column);
        int hashedKeys = in.readInt();
        String implicitKey = optionalText();
        String charset = optionalText();
        if (version == 1) {
            oldKeys.addAll(list(() -> ForeignKey.incomplete(name, text(), in.readBoolean())));
        }
        var versioning = in.readBoolean() ? new TableOptions.Versioning(text(), in.readBoolean()) : null;
        return new TableDefinition(
                name,
                columns,
                hashedKeys,
                implicitKey,
                new TableOptions(charset, versioning, in.readBoolean(), traits()));
    }

    private TableTraits traits() throws IOException {
        if (version < 3) {
            return TableTraits.NONE;
        }
        return TableTraits.of(
                in.readBoolean() ? new TableTraits.UniqueKey(text(), list(this::text)) : null, list(this::text));
    }

    private ColumnDefinition column() throws IOException {
        String name = text();
        String type = text();
        String charset = optionalText();
        int flags = in.readUnsignedByte();
        boolean key = (flags & HistoryEncoder.IN_KEY) != 0;
        if ((flags & HistoryEncoder.DETAILS_FOLLOW) == 0) {
            return new ColumnDefinition(name, type, charset, key);
        }
        return new ColumnDefinition(
                name,
                type,
                charset,
                key,
                in.readUnsignedByte(),
                constant(Nullability.class),
                ColumnDefault.of(constant(ColumnDefault.Kind.class), text()));
    }

    private ForeignKey foreignKey(TableName table) throws IOException {
        return new ForeignKey(
                table,
                text(),
                list(this::text),
                in.readBoolean() ? new TableName(text().intern(), text()) : null,
                list(this::text),
                constant(Action.class),
                constant(Action.class));
    }

    private StoredProgram program() throws IOException {
        return new StoredProgram(
                in.readBoolean() ? name() : null,
                list(() -> constant(Verb.class)),
                new StatementEffects(
                        list(() -> new StatementEffects.Write(constant(Verb.class), name(), optionalText())),
                        list(() -> new StatementEffects.Call(name(), in.readBoolean())),
                        in.readBoolean()));
    }

    private QualifiedName name() throws IOException {
        return new QualifiedName(text().intern(), text());
    }

    private <E extends Enum<E>> E constant(Class<E> type) throws IOException {
        try {
            return Enum.valueOf(type, text());
        } catch (IllegalArgumentException e) {
            throw new IOException("a constant is not known", e);
        }
    }

    private <T> List<T> list(Part<T> part) throws IOException {
        var values = new ArrayList<T>();
        for (int left = in.readInt(); left > 0; left--) {
            values.add(part.read());
        }
        return List.copyOf(values);
    }

    private String text() throws IOException {
        String text = optionalText();
        if (text == null) {
            throw new IOException("a text is missing");
        }
        return text;
    }

    private @Nullable String optionalText() throws IOException {
        int length = in.readInt();
        return length < 0 ? null : new String(in.readNBytes(length), UTF_8);
    }
}

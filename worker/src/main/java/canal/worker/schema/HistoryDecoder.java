package canal.worker.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.binlog.LogOrder;
import canal.worker.mysql.ServerVersion;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what {@link HistoryEncoder} wrote. It allocates for what it has read, never for what a length claims. */
record HistoryDecoder(DataInputStream in) {
    private interface Part<T> {
        T read() throws IOException;
    }

    Base base() throws IOException {
        LogOrder from = position();
        var server = new ServerVersion(in.readBoolean(), in.readInt());
        var settings =
                new Settings(server, in.readBoolean(), in.readBoolean(), optionalText(), Set.copyOf(list(this::text)));
        return new Base(new Catalog(settings, Entries.NONE.with(list(this::edit))), from);
    }

    List<Step> steps() throws IOException {
        return list(() -> new Step(position(), in.readBoolean(), list(this::edit)));
    }

    private LogOrder position() throws IOException {
        return new LogOrder(in.readInt(), in.readLong(), in.readLong());
    }

    private Edit edit() throws IOException {
        var key = new Key(new TableName(text().intern(), text()), in.readLong());
        int tag = in.readUnsignedByte();
        return switch (tag) {
            case HistoryEncoder.REMOVED -> new Edit(key, null);
            case HistoryEncoder.DATABASE -> new Edit(key, new Entry.Database(optionalText(), optionalText()));
            case HistoryEncoder.TABLE -> new Edit(key, new Entry.Table(table(key.name())));
            case HistoryEncoder.LOST -> new Edit(key, new Entry.Lost(text().intern()));
            case HistoryEncoder.TEMPORARY -> new Edit(key, new Entry.Temporary());
            default -> throw new IOException("no entry has the tag " + tag);
        };
    }

    private TableDefinition table(TableName name) throws IOException {
        List<ColumnDefinition> columns =
                list(() -> new ColumnDefinition(text(), text(), optionalText(), in.readBoolean()));
        return new TableDefinition(name, columns, in.readInt(), optionalText(), traits());
    }

    private Traits traits() throws IOException {
        return new Traits(
                optionalText(),
                list(() -> new Traits.ForeignKey(text(), in.readBoolean())),
                in.readBoolean() ? new Traits.Versioning(text(), in.readBoolean()) : null,
                in.readBoolean());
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

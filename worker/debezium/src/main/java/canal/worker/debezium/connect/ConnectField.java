package canal.worker.debezium.connect;

import canal.worker.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/** A field of a struct. */
public final class ConnectField {
    private final String name;
    private final ConnectSchema schema;
    private final byte[] jsonName;

    ConnectField(String name, ConnectSchema schema) {
        this.name = name;
        this.schema = schema;
        var out = new ByteWriter();
        out.put(',');
        ConnectJsonStrings.write(name, out);
        out.put(':');
        jsonName = out.toByteArray();
    }

    public String name() {
        return name;
    }

    public ConnectSchema schema() {
        return schema;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ConnectField field && name.equals(field.name) && schema.equals(field.schema);
    }

    @Override
    public int hashCode() {
        return 31 * name.hashCode() + schema.hashCode();
    }

    /** A comma, the quoted name and a colon. */
    byte[] jsonName() {
        return jsonName;
    }
}

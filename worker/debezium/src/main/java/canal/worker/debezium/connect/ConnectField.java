package canal.worker.debezium.connect;

import canal.worker.bytes.ByteWriter;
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

    /** A comma, the quoted name and a colon. */
    byte[] jsonName() {
        return jsonName;
    }
}

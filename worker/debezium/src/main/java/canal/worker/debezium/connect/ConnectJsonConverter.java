package canal.worker.debezium.connect;

import canal.worker.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Connect's JSON, in which a datum stands alone or beside its schema. */
@SuppressWarnings("IdentityHashMapUsage") // One is copied into another.
public final class ConnectJsonConverter implements Converter {
    private static final Wrapping BARE = new Embedding(new byte[0][]);

    private final boolean keySchemas;
    private final boolean valueSchemas;

    /** The text of the structs that all tables have in common, which is most of a small table's schema. */
    private final IdentityHashMap<ConnectSchema, byte[]> shared = new IdentityHashMap<>();

    public ConnectJsonConverter(boolean keySchemas, boolean valueSchemas, List<ConnectSchema> common) {
        this.keySchemas = keySchemas;
        this.valueSchemas = valueSchemas;
        common.forEach(schema -> shared.put(schema, text(schema)));
    }

    @Override
    public DatumWriter newWriter() {
        return new JsonDatumWriter();
    }

    @Override
    public Wrapping wrapKeys(String topic, Supplier<ConnectSchema> schema) {
        return keySchemas ? embedding(schema.get()) : BARE;
    }

    @Override
    public Wrapping wrapValues(String topic, Supplier<ConnectSchema> schema) {
        return valueSchemas ? embedding(schema.get()) : BARE;
    }

    /** A nested struct is a piece of its own, so that the row's schema is kept once for both images. */
    private Wrapping embedding(ConnectSchema struct) {
        var pieces = new ArrayList<byte[]>();
        var nested = new IdentityHashMap<>(shared);
        var out = new ByteWriter();
        out.putUtf8("{\"schema\":");
        write(struct, out, field -> {
            if (field.type() == ConnectSchema.Type.STRUCT) {
                pieces.add(out.toByteArray());
                out.reset();
                pieces.add(nested.computeIfAbsent(field, ConnectJsonConverter::text));
            } else {
                write(field, out);
            }
        });
        out.putUtf8("},\"payload\":");
        pieces.add(out.toByteArray());
        return new Embedding(pieces.toArray(byte[][]::new));
    }

    private static byte[] text(ConnectSchema schema) {
        var out = new ByteWriter();
        write(schema, out);
        return out.toByteArray();
    }

    private static void write(ConnectSchema schema, ByteWriter out) {
        write(schema, out, field -> write(field, out));
    }

    /** Leaves out the closing brace, before which a struct puts the field's name. */
    private static void write(ConnectSchema schema, ByteWriter out, Consumer<ConnectSchema> fieldWriter) {
        out.putUtf8("{\"type\":\"" + schema.type().label() + '"');
        ConnectSchema items = schema.items();
        if (items != null) {
            boolean map = schema.type() == ConnectSchema.Type.MAP;
            out.putUtf8(map ? ",\"keys\":{\"type\":\"string\",\"optional\":false},\"values\":" : ",\"items\":");
            write(items, out);
            out.put('}');
        } else if (schema.type() == ConnectSchema.Type.STRUCT) {
            out.putUtf8(",\"fields\":[");
            String comma = "";
            for (ConnectField field : schema.fields()) {
                out.putUtf8(comma);
                fieldWriter.accept(field.schema());
                member(",\"field\":", field.name(), out);
                out.put('}');
                comma = ",";
            }
            out.put(']');
        }
        out.putUtf8(schema.optional() ? ",\"optional\":true" : ",\"optional\":false");
        member(",\"name\":", schema.name(), out);
        if (schema.version() != 0) {
            out.putUtf8(",\"version\":" + schema.version());
        }
        member(",\"doc\":", schema.doc(), out);
        String before = ",\"parameters\":{";
        for (Map.Entry<String, String> parameter : schema.parameters()) {
            member(before, parameter.getKey(), out);
            member(":", parameter.getValue(), out);
            before = ",";
        }
        if (!schema.parameters().isEmpty()) {
            out.put('}');
        }
        if (schema.defaultValue() != null) {
            out.putUtf8(",\"default\":");
            new JsonDatumWriter().value(schema, schema.defaultValue(), out);
        }
    }

    private static void member(String before, @Nullable String text, ByteWriter out) {
        if (text != null) {
            out.putUtf8(before);
            ConnectJsonStrings.write(text, out);
        }
    }

    private static final class Embedding implements Wrapping {
        private final byte[][] pieces;

        Embedding(byte[][] pieces) {
            this.pieces = pieces;
        }

        @Override
        public void open(ByteWriter out) {
            for (byte[] piece : pieces) {
                out.put(piece);
            }
        }

        @Override
        public void close(ByteWriter out) {
            if (pieces.length > 0) {
                out.put('}');
            }
        }

        @Override
        public void writeNull(ByteWriter out) {
            open(out);
            out.put(JsonDatumWriter.NULL);
            close(out);
        }
    }
}

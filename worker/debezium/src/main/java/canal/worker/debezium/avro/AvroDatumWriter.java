package canal.worker.debezium.avro;

import canal.worker.bytes.ByteWriter;
import canal.worker.debezium.connect.ConnectField;
import canal.worker.debezium.connect.ConnectSchema;
import canal.worker.debezium.connect.DatumWriter;

/** Values in Avro's binary encoding, for the schemas that {@link AvroSchemas} gives. */
final class AvroDatumWriter implements DatumWriter {
    @Override
    public void beginStruct(ByteWriter out) {}

    @Override
    public void endStruct(ByteWriter out) {}

    @Override
    public void present(ConnectField field, ByteWriter out) {
        branch(field.schema(), false, out);
    }

    @Override
    public void absent(ConnectField field, ByteWriter out) {
        branch(field.schema(), true, out);
    }

    @Override
    public void beginArray(int size, ByteWriter out) {
        integer(size, out);
    }

    @Override
    public void item(ConnectSchema items, int index, ByteWriter out) {
        branch(items, false, out);
    }

    @Override
    public void endArray(int size, ByteWriter out) {
        if (size > 0) {
            integer(0, out);
        }
    }

    @Override
    public void integer(long value, ByteWriter out) {
        long rest = (value << 1) ^ (value >> 63);
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            out.put((int) rest | 0x80);
        }
        out.put((int) rest);
    }

    @Override
    public void float32(float value, ByteWriter out) {
        out.putLittleEndian(Float.floatToRawIntBits(value), Float.BYTES);
    }

    @Override
    public void float64(double value, ByteWriter out) {
        out.putLittleEndian(Double.doubleToRawLongBits(value), Double.BYTES);
    }

    @Override
    public void bool(boolean value, ByteWriter out) {
        out.put(value ? 1 : 0);
    }

    @Override
    public int beginString(ByteWriter out) {
        // Room for a length below 64. A longer content is moved.
        return out.extend(1) + 1;
    }

    @Override
    public void endText(int start, ByteWriter out) {
        endBytes(start, out);
    }

    @Override
    public void endPlainText(int start, ByteWriter out) {
        endBytes(start, out);
    }

    @Override
    public void endBytes(int start, ByteWriter out) {
        long rest = 2L * (out.length() - start);
        int more = (Long.SIZE - 1 - Long.numberOfLeadingZeros(rest | 1)) / 7;
        if (more > 0) {
            out.shift(start, more);
        }
        for (int i = 0; i <= more; i++, rest >>>= 7) {
            out.array()[start - 1 + i] = (byte) (i < more ? rest | 0x80 : rest);
        }
    }

    private void branch(ConnectSchema schema, boolean isNull, ByteWriter out) {
        if (schema.optional()) {
            integer(isNull == AvroSchemas.hasNullFirst(schema) ? 0 : 1, out);
        } else if (isNull) {
            throw new IllegalArgumentException("A field that is not optional has no null");
        }
    }
}

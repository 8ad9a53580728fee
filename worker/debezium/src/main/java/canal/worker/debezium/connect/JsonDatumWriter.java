package canal.worker.debezium.connect;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.DecimalDigits;

/** Values as Connect's JSON converter writes them. */
public final class JsonDatumWriter implements DatumWriter {
    static final byte[] NULL = {'n', 'u', 'l', 'l'};

    private static final byte[] TRUE = {'t', 'r', 'u', 'e'};
    private static final byte[] FALSE = {'f', 'a', 'l', 's', 'e'};

    private final StringBuilder number = new StringBuilder(32);

    @Override
    public void beginStruct(ByteWriter out) {
        out.put('{');
    }

    @Override
    public void endStruct(ByteWriter out) {
        out.put('}');
    }

    @Override
    public void present(ConnectField field, ByteWriter out) {
        boolean first = out.length() > 0 && out.array()[out.length() - 1] == '{';
        byte[] name = field.jsonName();
        out.put(name, first ? 1 : 0, name.length);
    }

    @Override
    public void absent(ConnectField field, ByteWriter out) {
        present(field, out);
        out.put(NULL);
    }

    @Override
    public void beginArray(int size, ByteWriter out) {
        out.put('[');
    }

    @Override
    public void item(ConnectSchema items, int index, ByteWriter out) {
        if (index > 0) {
            out.put(',');
        }
    }

    @Override
    public void endArray(int size, ByteWriter out) {
        out.put(']');
    }

    @Override
    public void integer(long value, ByteWriter out) {
        DecimalDigits.signed(value, out);
    }

    @Override
    public void float32(float value, ByteWriter out) {
        number.append(value);
        writeNumber(Float.isFinite(value), out);
    }

    @Override
    public void float64(double value, ByteWriter out) {
        number.append(value);
        writeNumber(Double.isFinite(value), out);
    }

    @Override
    public void bool(boolean value, ByteWriter out) {
        out.put(value ? TRUE : FALSE);
    }

    @Override
    public int beginString(ByteWriter out) {
        out.put('"');
        return out.length();
    }

    @Override
    public void endText(int start, ByteWriter out) {
        ConnectJsonStrings.escapeFrom(start, out);
        out.put('"');
    }

    @Override
    public void endPlainText(int start, ByteWriter out) {
        out.put('"');
    }

    @Override
    public void endBytes(int start, ByteWriter out) {
        BinaryText.BASE64.encodeFrom(start, out);
        out.put('"');
    }

    /** JSON has no number for NaN or an infinity, so the converter quotes them. */
    private void writeNumber(boolean finite, ByteWriter out) {
        if (!finite) {
            number.insert(0, '"').append('"');
        }
        int at = out.extend(number.length());
        for (int i = 0; i < number.length(); i++) {
            out.array()[at + i] = (byte) number.charAt(i);
        }
        number.setLength(0);
    }
}

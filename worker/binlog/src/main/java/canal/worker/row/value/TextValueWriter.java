package canal.worker.row.value;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.DecimalDigits;
import canal.worker.bytes.Zlib;
import java.time.ZoneId;

/** Writes values as text. */
public final class TextValueWriter {
    private final ValueDecoder decoder;
    private final Floats floats = new Floats();
    private final JsonText json = new JsonText(floats);
    private final TemporalValue temporal = new TemporalValue();
    private final ByteWriter whole = new ByteWriter();

    /** @param zone in which a TIMESTAMP is shown */
    public TextValueWriter(ZoneId zone) {
        decoder = new ValueDecoder(zone);
    }

    /** Whether a double in a JSON document may have an exponent, as it does at first, or gets all of its digits. */
    public void allowJsonExponents(boolean allowed) {
        json.allowExponents(allowed);
    }

    /** The range holds the value without the length that precedes it. */
    public void write(StorageFormat format, byte[] bytes, int from, int to, ByteWriter out) {
        switch (format.storage()) {
            case SIGNED -> DecimalDigits.signed(ValueDecoder.integer(format, bytes, from), out);
            case UNSIGNED, BIT -> DecimalDigits.unsigned(ValueDecoder.integer(format, bytes, from), out);
            case DECIMAL -> Decimals.write(bytes, from, format.precision(), format.scale(), out);
            case FLOAT -> floats.writeFloat((float) ValueDecoder.floatingPoint(format, bytes, from), out);
            case DOUBLE -> floats.writeDouble(ValueDecoder.floatingPoint(format, bytes, from), out);
            case YEAR -> DecimalDigits.padded(ValueDecoder.integer(format, bytes, from), 4, out);
            case DATE -> TimeText.date(decoder.temporal(format, bytes, from, temporal), out);
            case TIME, OLD_TIME -> TimeText.time(decoder.temporal(format, bytes, from, temporal), out);
            case DATETIME, TIMESTAMP, OLD_DATETIME, OLD_TIMESTAMP ->
                TimeText.dateTime(decoder.temporal(format, bytes, from, temporal), out);
            case STRING -> format.charset().toUtf8(bytes, from, to, out);
            case PADDED_BYTES -> {
                format.charset().toUtf8(bytes, from, to, out);
                ValueDecoder.writePadding(format, to - from, out);
            }
            case COMPRESSED_STRING -> writeCompressed(format, bytes, from, to, out);
            case JSON -> json.write(bytes, from, to, out);
            case UUID -> UuidAndInetText.uuid(padded(format, bytes, from, to), out);
            case INET4 -> UuidAndInetText.inet4(padded(format, bytes, from, to), 0, out);
            case INET6 -> UuidAndInetText.inet6(padded(format, bytes, from, to), out);
        }
    }

    /** Writes the whole document that a partial update made of an earlier one. */
    public void writePatched(byte[] bytes, int documentFrom, int documentTo, int from, int to, ByteWriter out) {
        JsonValue document = BinaryJson.document(bytes, documentFrom, documentTo);
        for (JsonEdit edit : JsonEdit.parseAll(bytes, from, to)) {
            document = edit.applyTo(document);
        }
        json.write(document, out);
    }

    /** Writes a partial update as the SQL expression that performs it, for when the earlier document was not logged. */
    public void writeExpression(String column, byte[] bytes, int from, int to, ByteWriter out) {
        JsonExpression.write(column, JsonEdit.parseAll(bytes, from, to), json, out);
    }

    /** An array that starts with the whole value, and is valid until the next call. */
    byte[] padded(StorageFormat format, byte[] bytes, int from, int to) {
        whole.reset();
        ValueDecoder.writeBytes(format, bytes, from, to, whole);
        return whole.array();
    }

    private static void writeCompressed(StorageFormat format, byte[] bytes, int from, int to, ByteWriter out) {
        if (ValueDecoder.isDeflated(bytes, from, to)) {
            byte[] inflated = Zlib.inflate(bytes, from, to);
            format.charset().toUtf8(inflated, 0, inflated.length, out);
        } else {
            format.charset().toUtf8(bytes, Math.min(from + 1, to), to, out);
        }
    }
}

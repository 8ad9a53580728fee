package canal.worker.debezium;

import canal.worker.bytes.ByteWriter;
import canal.worker.debezium.connect.JsonDatumWriter;
import canal.worker.row.RowImage;
import canal.worker.sink.route.MessageHeaders;
import java.util.LinkedHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The headers that only some messages have: the other key of a row whose key has changed, and flattened fields. */
final class RowHeaders {
    private static final byte[] NEW_KEY = Envelope.utf8("__debezium.newkey");
    private static final byte[] OLD_KEY = Envelope.utf8("__debezium.oldkey");

    private final Envelope envelope;
    private final JsonDatumWriter datum = new JsonDatumWriter();
    private final ValueWriter values;
    private final MessageHeaders headers = new MessageHeaders();

    /** Names and values in turn. */
    private final byte[][] context;

    private final EnvelopeField[] added;
    private final byte[][] addedNames;

    RowHeaders(DebeziumFormat format, Envelope envelope) {
        this.envelope = envelope;
        values = new ValueWriter(datum, format.options().invalidDates());
        context = format.contextHeaders().entrySet().stream()
                .flatMap(header -> Stream.of(header.getKey(), header.getValue()))
                .map(Envelope::utf8)
                .toArray(byte[][]::new);
        var byName = new LinkedHashMap<String, EnvelopeField>();
        Flattening flattening = format.flattening();
        if (flattening != null) {
            flattening.headers().forEach(header -> byName.put(header.as().name(), header.from()));
        }
        added = byName.values().toArray(EnvelopeField[]::new);
        addedNames = byName.keySet().stream().map(Envelope::utf8).toArray(byte[][]::new);
    }

    /**
     * Valid until the next call. Null if the context headers are all that the message has.
     *
     * @param otherKey the image with the row's other key, if that has changed
     * @param deletes whether the message is the delete of the old key
     * @param tombstone a tombstone gets no flattened fields
     */
    @Nullable
    MessageHeaders of(TablePlan plan, @Nullable RowImage otherKey, boolean deletes, boolean tombstone) {
        if (otherKey == null && (tombstone || added.length == 0)) {
            return null;
        }
        headers.clear();
        if (otherKey != null) {
            ByteWriter out = headers.add(deletes ? NEW_KEY : OLD_KEY);
            datum.beginStruct(out);
            values.write(plan.name, plan.headerKey(), otherKey, false, out);
            datum.endStruct(out);
        }
        for (int i = 0; i < context.length; i += 2) {
            headers.add(context[i]).put(context[i + 1]);
        }
        for (int i = 0; !tombstone && i < added.length; i++) {
            if (envelope.isSet(added[i])) {
                envelope.writeText(added[i], headers.add(addedNames[i]));
            }
        }
        return headers;
    }
}

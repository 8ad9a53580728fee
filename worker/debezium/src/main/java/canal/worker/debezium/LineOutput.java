package canal.worker.debezium;

import canal.api.StdoutSpec;
import canal.worker.bytes.ByteWriter;
import canal.worker.change.ChangeOrigin;
import canal.worker.debezium.connect.ConnectJsonStrings;
import canal.worker.row.RowImage;
import canal.worker.row.TableLayout;
import canal.worker.sink.route.MessageHeaders;
import canal.worker.sink.route.MessageOutput;
import canal.worker.sink.route.MessageRoute;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Messages as lines of JSON, for standard output. */
public final class LineOutput implements MessageOutput {
    private static final byte[] NULL = Envelope.utf8("null");
    private static final byte[] TOPIC = Envelope.utf8("{\"topic\":\"");
    private static final byte[] KEY = Envelope.utf8("\",\"key\":");
    private static final byte[] HEADERS = Envelope.utf8(",\"headers\":{");
    private static final byte[] VALUE = Envelope.utf8("},\"value\":");

    private final DebeziumFormat format;
    private final boolean wholeRecords;
    private final ByteWriter headerText = new ByteWriter();
    private @Nullable Map<String, String> lastHeaders;
    private int valueStart;

    public LineOutput(DebeziumFormat format, StdoutSpec.Print print) {
        this.format = format;
        this.wholeRecords = print == StdoutSpec.Print.RECORDS;
    }

    @Override
    public MessageRoute routeOf(TableLayout layout) {
        return routeOf(format.topicOf(layout.name()));
    }

    @Override
    public MessageRoute routeOf(String topic) {
        return new MessageRoute(topic);
    }

    @Override
    public void open(
            MessageRoute route, @Nullable RowImage row, Map<String, String> headers, ByteWriter key, ByteWriter out) {
        if (wholeRecords) {
            writeTopicAndKey(route, key, out);
            if (!headers.equals(lastHeaders)) {
                encode(headers);
            }
            out.put(headerText.array(), 0, headerText.length());
        }
        valueStart = out.length();
    }

    @Override
    public void open(
            MessageRoute route, @Nullable RowImage row, MessageHeaders headers, ByteWriter key, ByteWriter out) {
        if (wholeRecords) {
            writeTopicAndKey(route, key, out);
            write(headers, out);
        }
        valueStart = out.length();
    }

    @Override
    public void close(ChangeOrigin origin, ByteWriter out) {
        if (wholeRecords) {
            if (out.length() == valueStart) {
                out.put(NULL);
            }
            out.put('}');
        }
        if (out.length() > valueStart) {
            out.put('\n');
        }
    }

    private static void writeTopicAndKey(MessageRoute route, ByteWriter key, ByteWriter out) {
        out.put(TOPIC);
        int start = out.length();
        out.put(route.topicBytes());
        ConnectJsonStrings.escapeFrom(start, out);
        out.put(KEY);
        if (key.length() == 0) {
            out.put(NULL);
        }
        out.put(key.array(), 0, key.length());
    }

    private void encode(Map<String, String> headers) {
        lastHeaders = headers;
        var listed = new MessageHeaders();
        headers.forEach((name, value) -> listed.add(Envelope.utf8(name)).putUtf8(value));
        headerText.reset();
        write(listed, headerText);
    }

    private static void write(MessageHeaders headers, ByteWriter out) {
        out.put(HEADERS);
        for (int part = 0; part < headers.parts(); part++) {
            if (part > 0) {
                out.put(part % 2 == 0 ? ',' : ':');
            }
            out.put('"');
            int start = out.length();
            headers.write(part, out);
            ConnectJsonStrings.escapeFrom(start, out);
            out.put('"');
        }
        out.put(VALUE);
    }
}

package canal.worker.debezium;

import canal.api.StdoutSpec;
import canal.worker.bytes.ByteWriter;
import canal.worker.change.ChangeOrigin;
import canal.worker.debezium.connect.ConnectJsonStrings;
import canal.worker.row.RowImage;
import canal.worker.row.TableLayout;
import canal.worker.sink.route.MessageOutput;
import canal.worker.sink.route.MessageRoute;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Messages as lines of JSON, for standard output. */
public final class LineOutput implements MessageOutput {
    private static final byte[] NULL = Envelope.utf8("null");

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
            out.putUtf8("{\"topic\":");
            ConnectJsonStrings.write(route.topic(), out);
            out.putUtf8(",\"key\":");
            if (key.length() == 0) {
                out.put(NULL);
            }
            out.put(key.array(), 0, key.length());
            if (!headers.equals(lastHeaders)) {
                encode(headers);
            }
            out.put(headerText.array(), 0, headerText.length());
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

    private void encode(Map<String, String> headers) {
        lastHeaders = headers;
        headerText.reset();
        headerText.putUtf8(",\"headers\":{");
        String comma = "";
        for (Map.Entry<String, String> header : headers.entrySet()) {
            headerText.putUtf8(comma);
            ConnectJsonStrings.write(header.getKey(), headerText);
            headerText.put(':');
            ConnectJsonStrings.write(header.getValue(), headerText);
            comma = ",";
        }
        headerText.putUtf8("},\"value\":");
    }
}

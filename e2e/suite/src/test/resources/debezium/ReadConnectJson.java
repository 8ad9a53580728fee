import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;

/** Prints the rows that Connect's converter, with its defaults, makes of the envelopes on standard input. */
void main() throws Exception {
    var converter = new JsonConverter();
    converter.configure(Map.of(), false);
    for (String message : new String(System.in.readAllBytes(), UTF_8).split("\n")) {
        var envelope = (Struct) converter.toConnectData("topic", message.getBytes(UTF_8)).value();
        envelope.validate();
        Struct row = envelope.getStruct(envelope.get("after") == null ? "before" : "after");
        IO.println(envelope.get("op") + " " + row.schema().fields().stream().map(row::get).toList());
    }
}

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.flink.table.api.DataTypes.*;

import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.debezium.DebeziumJsonDeserializationSchema;
import org.apache.flink.table.data.RowData;

/** Prints the rows that Flink makes of the messages on standard input. It runs from source, on Flink's class path. */
void main() throws Exception {
    var columns = ROW(FIELD("id", INT()), FIELD("name", STRING()), FIELD("price", DECIMAL(6, 2)), FIELD("at", TIMESTAMP_WITH_LOCAL_TIME_ZONE(3)));
    var format = new DebeziumJsonDeserializationSchema(
            columns, List.of(), TypeInformation.of(RowData.class), true, false, TimestampFormat.ISO_8601);
    format.open(null);
    var rows = new ArrayList<RowData>();
    for (String message : new String(System.in.readAllBytes(), UTF_8).split("\n")) {
        format.deserialize(message.getBytes(UTF_8), new ListCollector<>(rows));
    }
    rows.forEach(IO::println);
}

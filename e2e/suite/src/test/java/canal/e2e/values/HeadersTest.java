package canal.e2e.values;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Received;
import canal.e2e.StockClient;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import com.alibaba.otter.canal.protocol.CanalEntry.Header;
import com.alibaba.otter.canal.protocol.CanalEntry.Pair;
import com.alibaba.otter.canal.protocol.CanalEntry.TransactionBegin;
import com.alibaba.otter.canal.protocol.CanalEntry.TransactionEnd;
import com.google.protobuf.InvalidProtocolBufferException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The fields that the recordings leave out, compared with the server's own account of its log. */
@Tag("server")
class HeadersTest {
    @Test
    void eachEntryGivesThePlaceTimeAndGtidOfItsEvent() throws InvalidProtocolBufferException {
        try (var server = MysqlServer.start(Flavor.MYSQL_8_4)) {
            server.execute("CREATE DATABASE shop", "CREATE TABLE shop.t (id INT)");
            var manifest = Manifest.of("headers", server).withTcp(Ports.free()).with("changes/gtid", true);
            try (var worker = Worker.streaming(manifest);
                    var client = StockClient.subscribed(worker)) {
                long start = server.position().offset();
                server.execute(
                        "SET timestamp = 1700000000, pseudo_thread_id = 4242", "INSERT INTO shop.t VALUES (1), (2)");
                List<Received> entries = client.takeUntil(
                        taken -> !taken.isEmpty() && taken.getLast().isEnd());

                // The events are Gtid, Query, Table_map, Write_rows and Xid.
                var events = server.rows("SHOW BINLOG EVENTS FROM " + start);
                assertThat(entries).hasSize(3);
                checkPlace(entries.get(0), events.get(1), server);
                checkPlace(entries.get(1), events.get(3), server);
                checkPlace(entries.get(2), events.get(4), server);

                assertThat(TransactionBegin.parseFrom(entries.get(0).entry().getStoreValue())
                                .getThreadId())
                        .isEqualTo(4242);
                assertThat(events.get(3).getLast())
                        .startsWith("table_id: " + entries.get(1).change().getTableId() + " ");
                assertThat(events.get(4).getLast())
                        .contains("xid="
                                + TransactionEnd.parseFrom(
                                                entries.get(2).entry().getStoreValue())
                                        .getTransactionId() + " ");

                List<Pair> properties = entries.get(1).entry().getHeader().getPropsList();
                assertThat(properties)
                        .extracting(Pair::getKey)
                        .containsExactly("curtGtid", "curtGtidSn", "curtGtidLct", "rowsCount");
                assertThat(events.getFirst().getLast())
                        .contains("'" + properties.get(0).getValue() + "'");
                assertThat(Long.parseLong(properties.get(1).getValue()))
                        .isGreaterThan(Long.parseLong(properties.get(2).getValue()));
            }
        }
    }

    /** @param event its file, offset, type, server id and end */
    private static void checkPlace(Received received, List<String> event, MysqlServer server) {
        Header header = received.entry().getHeader();
        assertThat(header.getLogfileName()).isEqualTo(event.get(0));
        assertThat(header.getLogfileOffset()).hasToString(event.get(1));
        assertThat(header.getServerId()).hasToString(event.get(3));
        assertThat(header.getLogfileOffset() + header.getEventLength()).hasToString(event.get(4));
        assertThat(header.getExecuteTime()).isEqualTo(1_700_000_000_000L);
        assertThat(header.getGtid()).isEqualTo(server.value("SELECT @@gtid_executed"));
    }
}

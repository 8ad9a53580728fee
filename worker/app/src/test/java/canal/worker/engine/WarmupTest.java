package canal.worker.engine;

import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import canal.worker.buffer.ChangeBuffer;
import canal.worker.bytes.MemoryBudget;
import canal.worker.capture.CaptureSettings;
import canal.worker.change.Encoder;
import canal.worker.destination.DestinationConfig;
import canal.worker.destination.SourceConfig;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ColumnFilter;
import canal.worker.filter.TableFilter;
import canal.worker.format.EntryEncoder;
import canal.worker.mysql.Endpoint;
import canal.worker.mysql.TlsSettings;
import canal.worker.sink.Sink;
import canal.worker.sink.SinkThreads;
import canal.worker.snapshot.SnapshotSettings;
import canal.worker.source.BinlogSource;
import canal.worker.source.StartPosition;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class WarmupTest {
    @Test
    void aWarmupReachesThePipelineAndTheSinkAndOpensNoSession() throws InterruptedException {
        assertThat(reachedByWarmup(Ports.free())).containsExactly("sink");
        assertThat(reachedByWarmup(MysqlServer.shared(Flavor.MYSQL_8_4).port())).containsExactly("pipeline", "sink");
    }

    private static Set<String> reachedByWarmup(int port) throws InterruptedException {
        var endpoint = new Endpoint(
                "127.0.0.1",
                port,
                MysqlServer.CAPTURE_USER,
                MysqlServer.CAPTURE_PASSWORD,
                TlsSettings.of(TlsSettings.Mode.PREFERRED));
        var selection =
                new ChangeSelection(TableFilter.of(List.of(), List.of()), new ColumnFilter(List.of()), Set.of());
        var server = new BinlogSource(endpoint, Duration.ofSeconds(5), 1 << 20);
        var source = new SourceConfig("main", List.of(server), new StartPosition.Latest(), 1, null, "", false);
        var config = new DestinationConfig(
                List.of(source), List.of(), new CaptureSettings(selection, List.of(), 1 << 20), Duration.ZERO);
        var destination = new Destination(
                config,
                SnapshotSettings.NOTHING,
                false,
                MemoryBudget.WHOLE_HEAP,
                1 << 20,
                1,
                Thread.ofPlatform().daemon().factory(),
                Timeouts.DEFAULT);
        var sink = new NotingSink(new CopyOnWriteArraySet<>());
        Warmup.hold(destination, sink, Duration.ofMinutes(2));
        return sink.reached();
    }

    private record NotingSink(Set<String> reached) implements Sink {
        @Override
        public Encoder newEncoder() {
            reached.add("pipeline");
            return new EntryEncoder(ZoneOffset.UTC);
        }

        @Override
        public void warmUp() {
            reached.add("sink");
        }

        @Override
        public Session open(ChangeBuffer changeBuffer, SinkThreads threads) {
            reached.add("session");
            throw new UnsupportedOperationException();
        }

        @Override
        public void close() {}
    }
}

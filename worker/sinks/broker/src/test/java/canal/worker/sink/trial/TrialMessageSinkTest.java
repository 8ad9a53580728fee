package canal.worker.sink.trial;

import static canal.worker.sink.trial.Leader.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.MemoryBudget;
import canal.worker.change.Change;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.TableLayout;
import canal.worker.schema.TableName;
import canal.worker.sink.Sink;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.broker.BrokerSink;
import canal.worker.sink.broker.MessageSink;
import canal.worker.sink.broker.Publisher;
import canal.worker.sink.route.BrokerMessage;
import canal.worker.sink.route.MessageFormat;
import canal.worker.sink.route.RoutingRules;
import canal.worker.sink.route.RoutingSettings;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** What the runner gives a message sink and a format that implement nothing but their interfaces. */
class TrialMessageSinkTest {
    private final ListBroker broker = new ListBroker();
    private final Sink sink = new BrokerSink(
            broker,
            new RoutingRules(new RoutingSettings(
                    "orders",
                    List.of(),
                    name -> name,
                    new RoutingSettings.Partitions(null, List.of(), null, List.of(), true, true),
                    new OperationFormat(),
                    true,
                    1024,
                    false)),
            UTC,
            MemoryBudget.WHOLE_HEAP);

    @Test
    void aFormatDecidesKeysValuesHeadersAndTombstones() throws InterruptedException {
        try (var leader = new Leader(sink, 1)) {
            leader.read(1, 1);
            leader.readRows(2, Leader.TABLE.rows(RowOperation.DELETE, List.of(List.of("1", "x"))));
            leader.readCommit(2);
            eventually(() -> leader.hasConfirmed(2));
        }
        assertThat(broker.received)
                .map(message -> key(message) + " " + message.headers() + " "
                        + (message.isTombstone() ? "tombstone" : new String(message.body(), UTF_8)))
                .containsExactly("1 {file=b.1} INSERT", "1 {file=b.1} DELETE", "1 {} tombstone");
    }

    @Test
    void aRefusedMessageHoldsTheCheckpointBackAndIsSentAgain() throws InterruptedException {
        broker.refusedKey = "3";
        try (var leader = new Leader(sink, 1)) {
            leader.read(1, 4);
            // The first batch holds all four. Only smaller ones get the first two confirmed.
            eventually(() -> leader.hasConfirmed(2) && leader.problem().isPresent());
            assertThat(leader.hasConfirmedPartOf(3)).isFalse();

            broker.refusedKey = "";
            eventually(() -> leader.hasConfirmed(4) && leader.problem().isEmpty());
        }
        assertThat(broker.received).map(TrialMessageSinkTest::key).containsExactly("1", "2", "3", "4");
    }

    @Test
    void whatIsUnconfirmedWhenTheLeaseIsLostIsSentByTheNextLeaderAlone() throws InterruptedException {
        broker.confirmation = new CompletableFuture<>();
        try (var deposed = new Leader(sink, 1)) {
            deposed.read(1, 1);
            eventually(() -> broker.received.size() == 1);
            deposed.loseLease();
            deposed.read(2, 2);
            eventually(() -> broker.closed);
            assertThat(deposed.hasConfirmedPartOf(1)).isFalse();
        }
        broker.confirmation = CompletableFuture.completedFuture(true);
        try (var successor = new Leader(sink, 2)) {
            successor.read(1, 2);
            eventually(() -> successor.hasConfirmed(2));
        }
        assertThat(broker.received).map(TrialMessageSinkTest::key).containsExactly("1", "1", "2");
    }

    private static String key(BrokerMessage message) {
        return new String(requireNonNull(message.key()), UTF_8);
    }

    private static final class ListBroker implements MessageSink {
        final List<BrokerMessage> received = new CopyOnWriteArrayList<>();
        volatile CompletableFuture<Boolean> confirmation = CompletableFuture.completedFuture(true);
        volatile String refusedKey = "";
        volatile boolean closed;

        @Override
        public Publisher connect(SinkTerm term) {
            return new Publisher() {
                @Override
                public CompletableFuture<?> publish(List<BrokerMessage> messages, SinkBookmark end) {
                    if (messages.stream().anyMatch(message -> key(message).equals(refusedKey))) {
                        return CompletableFuture.failedFuture(new Problem(Reason.SINK_FAILED, "The list refuses."));
                    }
                    received.addAll(messages);
                    return confirmation;
                }

                @Override
                public void close() {
                    closed = true;
                }
            };
        }

        @Override
        public List<Problem> check(Collection<String> topics) {
            return List.of();
        }
    }

    /** The key is the row's id, and the value is what happened to the row. */
    private static final class OperationFormat implements MessageFormat.ByEvent, MessageFormat.MessageWriter {
        @Override
        public MessageWriter newWriter(ZoneId zone) {
            return this;
        }

        @Override
        public boolean hasTombstones() {
            return true;
        }

        @Override
        public int writeValue(Change change, long messageId, ByteWriter out) {
            out.putUtf8(((Change.Rows) change).event().operation().name());
            return 1;
        }

        @Override
        public void writeKey(
                TableLayout layout, List<Column> keyColumns, RowImage image, RowImage fallback, ByteWriter out) {
            image.writeText(keyColumns.getFirst(), out);
        }

        @Override
        public void writeKeyWithoutRow(TableName table, ByteWriter out) {
            out.putUtf8(table.toString());
        }

        @Override
        public Map<String, String> headers(Change change) {
            return Map.of("file", change.origin().file());
        }
    }
}

package canal.worker.sink.tcp;

import static canal.worker.sink.tcp.RawClient.AT_ONCE;
import static canal.worker.sink.tcp.RawClient.DESTINATION;
import static canal.worker.sink.tcp.RawClient.FOR_EVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import canal.worker.sink.tcp.RawClient.Got;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientHandlerTest {
    @AutoClose
    private final Served served = new Served();

    @Test
    void anEmptyBatchHasCanalsBytes() throws Exception {
        RawClient client = served.subscriber();

        client.ask(1, AT_ONCE);

        assertThat(HexFormat.of().formatHex(client.readPacket())).isEqualTo("100118072a0b08" + "ff".repeat(9) + "01");
    }

    @ParameterizedTest
    @CsvSource({
        "6, orders, 1001, 400 Client 1001 is not subscribed",
        "4, other, 1001, 400 The only destination at this address is orders",
        "4, orders, 40000, 400 A client id is a number",
        "4, '', 1001, 401 A request needs",
        "5, orders, '', 401 A request needs",
        "11, orders, 1001, 400 Packet type 11",
        "2, orders, 1001, 400 This connection is logged in"
    })
    void aRefusalIsShortAndKeepsTheConnection(int type, String destination, String id, String error) throws Exception {
        RawClient client = served.connect().logIn();

        client.send(type, Map.of(1, destination, 2, id));

        assertThat(client.readError()).startsWith(error).hasSizeLessThan(100);
        assertThat(client.subscribe("")).isEmpty();
    }

    @Test
    void aSubscriptionIsConfirmedOnlyOnceItIsStored() throws Exception {
        served.stopStoring();
        RawClient client = served.connect().logIn();
        client.send(4, Map.of(1, DESTINATION, 2, "1001"));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> !served.changeBuffer.storeRequests().isEmpty());

        served.session.close();

        client.assertCleanEnd();
    }

    @Test
    void aGetWaitsForAFullBatch() throws Exception {
        RawClient client = served.subscriber();
        served.put("a");

        client.ask(3, FOR_EVER);
        served.connect().logIn();
        served.put("b", "c", "d");

        assertThat(client.readBatch().entries()).containsExactly("a", "b", "c");
    }

    @Test
    void aGetGivesWhatThereIsAtItsDeadline() throws Exception {
        RawClient client = served.subscriber();
        served.put("a");

        client.ask(3, 20);

        assertThat(client.readBatch().entries()).containsExactly("a");
    }

    @Test
    void aGetForMoreThanTheRingHoldsEndsWhenItIsFullAndAnAckOvertakesTheNext() throws Exception {
        RawClient client = served.subscriber();
        var reader = new FutureTask<>(() -> {
            for (String word : new String[] {"a", "b", "c"}) {
                served.put(word, Served.RING_BYTES * 2 / 3);
            }
            return true;
        });
        new Thread(reader).start();

        client.ask(Integer.MAX_VALUE, FOR_EVER);
        Got first = client.readBatch();
        client.ask(Integer.MAX_VALUE, FOR_EVER);
        client.ack(first.id());
        Got second = client.readBatch();
        client.ack(second.id());

        assertThat(first.entries()).containsExactly("a");
        assertThat(second.entries()).containsExactly("b");
        assertThat(reader.get()).isTrue();
    }

    @Test
    void aWaitingGetGoesWithItsConnection() throws Exception {
        RawClient gone = served.subscriber();
        gone.ask(1, FOR_EVER);
        gone.close();
        RawClient next = served.subscriber();

        next.ask(1, FOR_EVER);
        served.put("a");

        assertThat(next.readBatch().entries()).containsExactly("a");
    }

    @Test
    void repliesKeepTheOrderOfTheirQuestions() throws Exception {
        RawClient client = served.subscriber();
        client.ask(1, FOR_EVER);
        client.send(11, Map.of());
        client.ask(1, FOR_EVER);

        served.put("a", "b");

        assertThat(client.readBatch().entries()).containsExactly("a");
        assertThat(client.readError()).startsWith("400");
        assertThat(client.readBatch().entries()).containsExactly("b");
    }

    @Test
    void anEntryFarLargerThanTheSocketsBuffersArrivesWhole() throws Exception {
        RawClient client = served.subscriber();
        String word = "0123456789".repeat(2_000_000);
        served.put(word, word.length());

        client.ask(1, AT_ONCE);
        client.ask(1, AT_ONCE);

        assertThat(client.readBatch().entries().getFirst().equals(word)).isTrue();
        assertThat(client.readBatch().id()).isEqualTo(-1);
    }

    @Test
    void aClientThatOnlyAsksIsClosed() throws Exception {
        RawClient client = served.subscriber();

        for (int question = 0; question <= ClientHandler.MAX_UNANSWERED; question++) {
            client.ask(1, FOR_EVER);
        }

        client.assertCleanEnd();
    }

    @Test
    void anAckOrRollbackThatDoesNotApplyGetsNoReplyAndChangesNothing() throws Exception {
        RawClient client = served.subscriber();
        served.put("a", "b");
        Got rolledBack = client.get(1);
        client.rollback(0);
        client.get(1);

        for (long id : new long[] {rolledBack.id(), -1, 7}) {
            client.ack(id);
            client.rollback(id);
        }
        client.ack(0);
        client.send(12, Map.of(1, "other", 2, "1001"));

        assertThat(client.get(1).entries()).containsExactly("b");
        assertThat(served.acked()).isZero();
    }

    @Test
    void anAckOutOfOrderEndsTheConnectionAndConfirmsNothing() throws Exception {
        RawClient client = served.subscriber();
        served.put("a", "b");
        client.get(1);

        client.ack(client.get(1).id());

        client.assertCleanEnd();
        assertThat(served.subscriber().get(10).entries()).containsExactly("a", "b");
    }
}

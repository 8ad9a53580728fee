package canal.worker.sink.tcp;

import static canal.worker.sink.tcp.RawClient.DESTINATION;
import static canal.worker.sink.tcp.Served.NEVER;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import canal.testbed.Ports;
import canal.worker.problem.Problem;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AdmissionTest {
    private static final ClientCredentials CANAL = new ClientCredentials("canal", "canal");

    @Test
    void aProofIsCanalsScrambleOfThePasswordWithTheSeed() {
        byte[] seed = {1, 2, 3, 4, 5, 6, 7, 8};
        String proof = "7de44690d8e53782cb61804a2455c284a3bbfb06";

        assertThat(CANAL.admit("canal", proof, seed)).isTrue();
        assertThat(CANAL.admit("other", proof, seed)).isFalse();
        assertThat(CANAL.admit("canal", proof, new byte[8])).isFalse();
        assertThat(CANAL.admit("canal", "Canal", seed)).isFalse();
        assertThat(CANAL.admit("other", "canal", seed)).isFalse();
        assertThat(CANAL.admit("canal", "", seed)).isFalse();
    }

    /** As canal-python and canal-php: a rollback before the subscription, and -1 for a get's timeout and unit. */
    @Test
    void aClientThatSendsThePasswordItselfIsServed() throws Exception {
        var credentials = new ClientCredentials("canal", "Pass 密");
        try (var served = new Served(Served.settings("127.0.0.1", Ports.free(), credentials), Served.PATIENT)) {
            served.put("a");
            RawClient client = served.connect();
            client.readSeed();
            client.send(2, Map.of(1, "canal", 2, "Pass 密", 3, 30_000, 4, 30_000));
            assertThat(client.readError()).isEmpty();
            client.rollback(0);
            assertThat(client.subscribe(".*\\..*")).isEmpty();
            client.send(6, Map.of(1, DESTINATION, 2, "1001", 3, 100, 4, -1, 5, -1, 6, 0));
            RawClient.Got got = client.readBatch();
            client.ack(got.id());

            assertThat(got.entries()).containsExactly("a");
            await().until(() -> served.acked() == 1);
        }
    }

    @Test
    void requestsSentBehindARefusedLoginAreNotServed() throws Exception {
        try (var served = new Served(Served.settings("127.0.0.1", Ports.free(), CANAL), Served.PATIENT)) {
            RawClient client = served.connect();
            assertThat(client.readSeed())
                    .hasSize(8)
                    .isNotEqualTo(served.connect().readSeed());
            byte[] login = RawClient.frame(2, Map.of(1, "canal", 2, "0".repeat(40)));
            byte[] subscribe = RawClient.frame(4, Map.of(1, DESTINATION, 2, "1001"));

            client.write(ByteBuffer.allocate(login.length + subscribe.length)
                    .put(login)
                    .put(subscribe)
                    .array());

            assertThat(client.readError()).isEqualTo("400 Wrong username or password for this destination.");
            client.assertCleanEnd();
            assertThat(served.changeBuffer.consumerStatuses()).isEmpty();
        }
    }

    @Test
    void theFirstRequestMustBeALogin() throws Exception {
        try (var served = new Served()) {
            RawClient client = served.connect();
            client.readSeed();

            assertThat(client.subscribe("")).isEqualTo("400 The first request must be a login.");
            client.assertCleanEnd();
        }
    }

    @Test
    void aLoginThatNamesAClientSubscribesItWithOneReply() throws Exception {
        try (var served = new Served()) {
            served.put("a", "b");
            RawClient client = served.connect();
            client.readSeed();

            client.send(2, Map.of(5, DESTINATION, 6, "1001", 7, "shop.b"));

            assertThat(client.readPacket()).isEqualTo(HexFormat.of().parseHex("10011803"));
            assertThat(client.get(10).entries()).containsExactly("b");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET / HTTP/1.1\r\n\r\n", "\0\0\100\1", "\0\0\0\2\52\177", "\0\0\0\1\17"})
    void whatIsTooLargeOrNotProtobufEndsTheConnection(String bytes) throws Exception {
        try (var served = new Served()) {
            RawClient client = served.connect();
            client.readSeed();

            client.write(bytes.getBytes(US_ASCII));

            client.assertCleanEnd();
        }
    }

    @Test
    void aLoggedInClientMaySendMoreButNotWithoutLimit() throws Exception {
        try (var served = new Served()) {
            RawClient client = served.connect().logIn();
            assertThat(client.subscribe("shop.t,".repeat(5000) + "shop.u")).isEmpty();

            client.write(ByteBuffer.allocate(4)
                    .putInt(RequestDecoder.MAX_REQUEST_BYTES + 1)
                    .array());

            client.assertCleanEnd();
        }
    }

    @Test
    void onlyAClientThatHasNotLoggedInRunsOutOfTime() throws Exception {
        try (var served = new Served(new ClientLimits(256, Duration.ofSeconds(3), NEVER, NEVER))) {
            RawClient prompt = served.connect().logIn();
            RawClient late = served.connect();
            late.readSeed();

            late.assertCleanEnd();
            assertThat(prompt.subscribe("")).isEmpty();
        }
    }

    @Test
    void anIdleClientIsClosedAfterTheTimeoutThatItAskedFor() throws Exception {
        try (var served = new Served()) {
            RawClient client = served.connect();
            client.readSeed();

            client.send(2, Map.of(3, 50));

            assertThat(client.readError()).isEmpty();
            client.assertCleanEnd();
        }
    }

    @Test
    void aConnectionPastTheLimitIsClosedUntilAnotherLeaves() throws Exception {
        try (var served = new Served(new ClientLimits(2, NEVER, NEVER, NEVER))) {
            RawClient first = served.connect().logIn();
            served.connect().logIn();

            served.connect().assertCleanEnd();

            first.close();
            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .until(() -> served.connect().logIn() != null);
        }
    }

    @Test
    void aPortInUseIsAProblem() throws Exception {
        try (var served = new Served()) {
            var settings = Served.settings("127.0.0.1", served.address.getPort(), null);

            assertThatThrownBy(() -> TcpSink.relaying(settings, Optional::empty))
                    .isInstanceOf(Problem.class)
                    .hasMessageContainingAll("127.0.0.1:" + served.address.getPort(), "sink.tcp.port");
        }
    }
}

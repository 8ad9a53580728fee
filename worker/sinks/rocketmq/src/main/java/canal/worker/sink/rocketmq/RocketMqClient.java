package canal.worker.sink.rocketmq;

import canal.api.RocketMqSpec;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.broker.BrokerCredentials;
import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.common.MQVersion;
import org.apache.rocketmq.remoting.exception.RemotingException;
import org.apache.rocketmq.remoting.netty.NettyClientConfig;
import org.apache.rocketmq.remoting.netty.NettyRemotingClient;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.jspecify.annotations.Nullable;

/** Requests to name servers and brokers, and what their failures mean to a user. */
final class RocketMqClient implements AutoCloseable {
    record Settings(
            String name,
            List<String> nameServers,
            NettyClientConfig client,
            int timeoutMillis,
            boolean checksNames,
            BrokerCredentials credentials) {
        private static final int TIMEOUT_MILLIS = 15_000;

        static Settings of(String name, RocketMqSpec spec, BrokerCredentials credentials) {
            var client = new NettyClientConfig();
            client.setUseTLS(credentials.tls() != null);
            client.setDisableNettyWorkerGroup(true);
            client.setClientCallbackExecutorThreads(1);
            client.setConnectTimeoutMillis(number(spec, "connectTimeoutMillis", TIMEOUT_MILLIS));
            client.setClientSocketSndBufSize(number(spec, "clientSocketSndBufSize", 0));
            client.setClientSocketRcvBufSize(number(spec, "clientSocketRcvBufSize", 0));
            client.setClientChannelMaxIdleTimeSeconds(
                    number(spec, "clientChannelMaxIdleTimeSeconds", client.getClientChannelMaxIdleTimeSeconds()));
            List<String> nameServers = Splitter.on(',').trimResults().splitToList(spec.nameServers());
            boolean checksNames = !"".equals(spec.properties().get(RocketMqSpec.NAME_CHECK));
            int timeoutMillis = number(spec, "sendMsgTimeout", TIMEOUT_MILLIS);
            return new Settings(name, nameServers, client, timeoutMillis, checksNames, credentials);
        }

        private static int number(RocketMqSpec spec, String name, int otherwise) {
            Integer number = Ints.tryParse(spec.properties().getOrDefault(name, Integer.toString(otherwise)));
            if (number == null || number < 0) {
                throw new Problem(
                        Reason.INVALID_SPEC,
                        "spec.sink.rocketmq.properties.%s: give a whole number of 0 or more".formatted(name));
            }
            return number;
        }
    }

    private final Settings settings;
    private final NettyRemotingClient client;

    RocketMqClient(Settings settings) {
        this.settings = settings;
        client = new Client(settings);
        BrokerCredentials.Login login = settings.credentials().login();
        if (login != null) {
            client.registerRPCHook(new AclClientRPCHook(new SessionCredentials(login.username(), login.password())));
        }
        client.updateNameServerAddressList(new ArrayList<>(settings.nameServers())); // It shuffles them in place.
        client.start();
    }

    /** @param address of a broker, or null for any name server */
    RemotingCommand call(@Nullable String address, RemotingCommand request) throws InterruptedException {
        try {
            return client.invokeSync(address, versioned(request), settings.timeoutMillis());
        } catch (RemotingException e) {
            throw unreachable(address == null ? "no name server answers" : address + " does not answer", e);
        }
    }

    /** Fails unless the broker answers with success. */
    CompletableFuture<RemotingCommand> send(String address, RemotingCommand request, String topic) {
        return client.invoke(address, versioned(request), settings.timeoutMillis())
                .handle((response, failure) -> {
                    if (failure != null) {
                        throw unreachable(address + " does not answer", failure);
                    }
                    return successful(response, "messages for topic " + topic);
                });
    }

    RemotingCommand successful(RemotingCommand response, String subject) {
        return switch (response.getCode()) {
            case ResponseCode.SUCCESS -> response;
            case ResponseCode.FLUSH_DISK_TIMEOUT, ResponseCode.FLUSH_SLAVE_TIMEOUT, ResponseCode.SLAVE_NOT_AVAILABLE ->
                throw problem(
                        Reason.SINK_FAILED,
                        "has not flushed or replicated %s as it is set to. Check the broker's disk and its slaves."
                                .formatted(subject));
            case ResponseCode.NO_PERMISSION ->
                throw refusal(Reason.GRANT_MISSING, subject, response, "Check the credentials, and their rights.");
            case ResponseCode.MESSAGE_ILLEGAL ->
                throw refusal(
                        Reason.MESSAGE_TOO_LARGE, subject, response, "Lower maxMessageBytes, or raise maxMessageSize.");
            default -> throw refusal(Reason.SINK_FAILED, subject, response, "See the broker's log.");
        };
    }

    Problem problem(Reason reason, String rest) {
        return new Problem(reason, settings.name() + " " + rest);
    }

    @Override
    public void close() {
        client.shutdown();
    }

    private Problem refusal(Reason reason, String subject, RemotingCommand response, String remedy) {
        return problem(
                reason, "refused %s (%d: %s). %s".formatted(subject, response.getCode(), response.getRemark(), remedy));
    }

    private Problem unreachable(String why, Throwable cause) {
        String names = settings.credentials().tls() != null && settings.checksNames()
                ? " Each server's certificate must name the host or IP address by which it is listed."
                : "";
        return new Problem(
                Reason.SINK_UNREACHABLE,
                "%s cannot be reached: %s. Check that it runs, and that nameServers and tls fit it.%s"
                        .formatted(settings.name(), why, names),
                cause);
    }

    private static RemotingCommand versioned(RemotingCommand request) {
        request.setVersion(MQVersion.CURRENT_VERSION);
        return request;
    }

    /** The library's own TLS context trusts every server. */
    private static final class Client extends NettyRemotingClient {
        Client(Settings settings) {
            super(settings.client());
            BrokerCredentials.Certificates tls = settings.credentials().tls();
            if (tls != null) {
                sslContext = settings.checksNames() ? new NameCheckingSslContext(tls.context()) : tls.context();
            }
        }
    }
}

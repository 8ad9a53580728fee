package canal.worker.sink.rabbitmq;

import static java.util.Objects.requireNonNullElse;

import canal.api.RabbitMqSpec;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.broker.BrokerCredentials;
import canal.worker.sink.broker.MessageSink;
import canal.worker.sink.broker.Publisher;
import com.google.common.base.Throwables;
import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Address;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;

public final class RabbitMqBroker implements MessageSink {
    private static final String QUEUE_TYPE = "x-queue-type";
    private static final int HEARTBEAT_SECONDS = 15;
    private static final int TIMEOUT_MILLIS = 15_000;

    private final RabbitMqSpec spec;
    private final String destination;
    private final ConnectionFactory connections = new ConnectionFactory();

    public RabbitMqBroker(RabbitMqSpec spec, BrokerCredentials credentials, String destination) {
        this.spec = spec;
        this.destination = destination;
        connections.setRequestedHeartbeat(HEARTBEAT_SECONDS);
        connections.setConnectionTimeout(TIMEOUT_MILLIS);
        connections.setChannelRpcTimeout(TIMEOUT_MILLIS);
        try {
            connections.load(spec.properties(), "");
        } catch (IllegalArgumentException e) {
            throw new Problem(Reason.INVALID_SPEC, "spec.sink.rabbitmq.properties: give whole numbers of 0 or more", e);
        }
        // A connection that recovered by itself would carry on after the messages that it had lost.
        connections.setAutomaticRecoveryEnabled(false);
        connections.setThreadFactory(Thread.ofPlatform().daemon().factory());
        connections.setVirtualHost(spec.virtualHost());
        if (credentials.login() != null) {
            connections.setUsername(credentials.login().username());
            connections.setPassword(credentials.login().password());
        }
        if (credentials.tls() != null) {
            connections.useSslProtocol(credentials.tls().context().context());
            connections.enableHostnameVerification();
        }
    }

    @Override
    public Publisher connect(SinkTerm term) {
        Connection connection = null;
        try {
            connection = connections.newConnection(Address.parseAddresses(spec.addresses()), "canal." + destination);
            Channel channel = connection.createChannel();
            declare(channel);
            return new ConfirmedPublisher(this, channel, requireNonNullElse(spec.exchange(), ""));
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            if (connection != null) {
                ConfirmedPublisher.drop(connection);
            }
            throw problem(e);
        }
    }

    /** An exchange's bindings cannot be read over AMQP, so only the default one's routes are known. */
    @Override
    public List<Problem> check(Collection<String> topics) {
        try (Connection connection = connections.newConnection(Address.parseAddresses(spec.addresses()))) {
            var problems = new ArrayList<Problem>();
            if (spec.exchange() == null) {
                for (String topic : topics) {
                    if (!topic.equals(spec.declare().queue()) && !hasQueue(connection, topic)) {
                        problems.add(problem(
                                Reason.TOPIC_MISSING,
                                "has no queue %s. Create it, or set declare.queue or an exchange.".formatted(topic)));
                    }
                }
            } else if (spec.declare().exchangeType() == null) {
                connection.createChannel().exchangeDeclarePassive(spec.exchange());
            }
            return problems;
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            throw problem(e);
        }
    }

    private boolean hasQueue(Connection connection, String name) throws IOException {
        Channel channel = connection.createChannel();
        try {
            channel.queueDeclarePassive(name);
            channel.abort();
            return true;
        } catch (IOException e) {
            if (problem(e).reason() == Reason.TOPIC_MISSING) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public String toString() {
        return "RabbitMQ at " + spec.addresses();
    }

    Problem problem(Exception failure) {
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            if (cause instanceof AuthenticationFailureException) {
                return problem(Reason.LOGIN_REFUSED, "refused the login. Check the credentials.");
            }
            if (cause instanceof SSLException) {
                return problem(
                        Reason.TLS_FAILED,
                        "failed in TLS (%s). Check tls, and the names in its certificate."
                                .formatted(cause.getMessage()));
            }
            if (cause instanceof ShutdownSignalException shutdown) {
                if (shutdown.getReason() instanceof AMQP.Channel.Close close) {
                    return refusal(close.getReplyCode(), close.getReplyText());
                }
                if (shutdown.getReason() instanceof AMQP.Connection.Close close) {
                    return refusal(close.getReplyCode(), close.getReplyText());
                }
            }
        }
        return unreachable(requireNonNullElse(Throwables.getRootCause(failure).getMessage(), "no answer"));
    }

    Problem problem(Reason reason, String rest) {
        return new Problem(reason, this + " " + rest);
    }

    private Problem refusal(int code, String text) {
        String says = "says: " + text + ". ";
        return switch (code) {
            case AMQP.CONNECTION_FORCED -> unreachable(text);
            case AMQP.NOT_FOUND -> problem(Reason.TOPIC_MISSING, says + "Create it, or set declare.exchangeType.");
            case AMQP.ACCESS_REFUSED, AMQP.NOT_ALLOWED ->
                problem(Reason.GRANT_MISSING, says + "Check virtualHost, and the user's permissions there.");
            default ->
                text.contains("message size")
                        ? problem(Reason.MESSAGE_TOO_LARGE, says + "Lower maxMessageBytes, or raise max_message_size.")
                        : problem(Reason.SINK_FAILED, says + "Make the spec agree with what the broker has.");
        };
    }

    private Problem unreachable(String why) {
        return problem(
                Reason.SINK_UNREACHABLE,
                "cannot be reached (%s). Check that it runs, and that addresses and tls fit its listener."
                        .formatted(why));
    }

    private void declare(Channel channel) throws IOException {
        RabbitMqSpec.Declare declare = spec.declare();
        String exchange = spec.exchange();
        if (declare.exchangeType() != null) {
            channel.exchangeDeclare(
                    exchange, BuiltinExchangeType.valueOf(declare.exchangeType().name()), true);
        } else if (exchange != null) {
            channel.exchangeDeclarePassive(exchange);
        }
        if (declare.queue() != null) {
            declareQueue(channel.getConnection(), declare.queue());
            if (exchange != null) {
                channel.queueBind(declare.queue(), exchange, spec.bindingKey());
            }
        }
    }

    /** A queue that exists keeps its type. It is declared all the same, which proves that it is durable. */
    private void declareQueue(Connection connection, String queue) throws IOException {
        RabbitMqSpec.QueueType type = spec.declare().queueType();
        try {
            declareQueue(connection, queue, type);
        } catch (IOException e) {
            if (!String.valueOf(Throwables.getRootCause(e).getMessage()).contains("inequivalent arg '" + QUEUE_TYPE)) {
                throw e;
            }
            declareQueue(
                    connection,
                    queue,
                    type == RabbitMqSpec.QueueType.QUORUM
                            ? RabbitMqSpec.QueueType.CLASSIC
                            : RabbitMqSpec.QueueType.QUORUM);
        }
    }

    /** On a channel of its own, since a refusal closes that. */
    private static void declareQueue(Connection connection, String queue, RabbitMqSpec.QueueType type)
            throws IOException {
        Channel channel = connection.createChannel();
        channel.queueDeclare(
                queue,
                true,
                false,
                false,
                type == RabbitMqSpec.QueueType.QUORUM ? Map.of(QUEUE_TYPE, "quorum") : Map.of());
        channel.abort();
    }
}

package canal.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of {@link SpecRules} that concerns message brokers. */
final class BrokerRules {
    private final SpecRules rules;

    BrokerRules(SpecRules rules) {
        this.rules = rules;
    }

    void check(BrokerSpec broker) {
        switch (broker) {
            case KafkaSpec kafka -> kafka("spec.sink.kafka", kafka);
            case RocketMqSpec rocket -> rocketMq("spec.sink.rocketmq", rocket);
            case RabbitMqSpec rabbit -> rabbitMq("spec.sink.rabbitmq", rabbit);
            case PulsarSpec pulsar -> pulsar("spec.sink.pulsar", pulsar);
        }
    }

    private void kafka(String path, KafkaSpec kafka) {
        addresses(path + ".bootstrapServers", kafka.bootstrapServers());
        common(path, kafka);
        rules.require(kafka.exactlyOnce() || kafka.cursorTopic() == null, path, "cursorTopic needs exactlyOnce");
        nameCheckOrAuthority(path, kafka);
        rules.require(
                !kafka.hasTombstones() || (kafka.recordKeys() && kafka.format() != FormatSpec.Format.PROTOBUF),
                path,
                KafkaSpec.NEEDS_KEYS);
        name(path + ".cursorTopic", kafka.cursorTopic(), kafka);
    }

    private void nameCheckOrAuthority(String path, BrokerSpec broker) {
        BrokerTls tls = broker.tls();
        String check = broker.properties().getOrDefault(KafkaSpec.NAME_CHECK, "https");
        rules.require(
                tls == null
                        || tls.caSecretRef() != null
                        || List.of("https", "HTTPS").contains(check),
                path,
                KafkaSpec.NEEDS_AUTHORITY);
    }

    private void rocketMq(String path, RocketMqSpec rocket) {
        addresses(path + ".nameServers", rocket.nameServers());
        common(path, rocket);
        nameCheckOrAuthority(path, rocket);
        rules.require(
                rocket.tag() == null || SpecRules.matches(RocketMqSpec.TAG, RocketMqSpec.MAX_NAME, rocket.tag()),
                path + ".tag",
                "use 1 to " + RocketMqSpec.MAX_NAME + " printable characters");
        name(path + ".producerGroup", rocket.producerGroup(), rocket);
        name(path + ".namespace", rocket.namespace(), rocket);
    }

    private void rabbitMq(String path, RabbitMqSpec rabbit) {
        RabbitMqSpec.Declare declare = rabbit.declare();
        addresses(path + ".addresses", rabbit.addresses());
        common(path, rabbit);
        name(path + ".virtualHost", rabbit.virtualHost(), rabbit);
        name(path + ".exchange", rabbit.exchange(), rabbit);
        name(path + ".declare.queue", declare.queue(), rabbit);
        name(path + ".declare.bindingKey", declare.bindingKey(), rabbit);
        rules.require(
                rabbit.exchange() != null || (declare.exchangeType() == null && declare.bindingKey() == null),
                path,
                RabbitMqSpec.NEEDS_EXCHANGE);
        rules.require(
                declare.queue() != null || declare.bindingKey() == null, path + ".declare", "bindingKey needs a queue");
    }

    private void pulsar(String path, PulsarSpec pulsar) {
        String adminUrl = pulsar.adminUrl();
        rules.require(
                SpecRules.matches(PulsarSpec.SERVICE_URL, PulsarSpec.MAX_URL, pulsar.serviceUrl()),
                path + ".serviceUrl",
                "give pulsar://host:port, or pulsar+ssl://host:port for TLS, with commas between several hosts");
        rules.require(
                adminUrl == null || SpecRules.matches(PulsarSpec.ADMIN_URL, PulsarSpec.MAX_URL, adminUrl),
                path + ".adminUrl",
                "give http://host:port or https://host:port");
        rules.require(
                SpecRules.matches(PulsarSpec.NAMESPACE, PulsarSpec.MAX_NAME, pulsar.namespace()),
                path + ".namespace",
                "give tenant/namespace, such as public/default");
        rules.require(
                pulsar.topic() == null || !pulsar.topic().contains("/"),
                path + ".topic",
                "give the topic's own name, and its tenant/namespace in namespace");
        common(path, pulsar);
        name(path + ".subscription", pulsar.subscription(), pulsar);
        name(path + ".listenerName", pulsar.listenerName(), pulsar);
        rules.secretKey(path + ".tokenSecretRef", pulsar.tokenSecretRef());
        rules.require(
                pulsar.tokenSecretRef() == null || pulsar.credentialsSecretRef() == null, path, PulsarSpec.ONE_LOGIN);
        rules.require(pulsar.tls() == null || pulsar.usesTls(), path, PulsarSpec.TLS_NEEDS_SCHEME);
        rules.require(
                adminUrl == null || adminUrl.startsWith("https:") || !pulsar.usesTls(),
                path,
                PulsarSpec.ADMIN_NEEDS_TLS);
    }

    private void common(String path, BrokerSpec broker) {
        format(path, broker);
        rules.require(broker.topic() != null || broker.topicPrefix() != null, path + ".topic", BrokerSpec.NEEDS_TOPIC);
        rules.require(
                broker.topic() == null
                        || broker.topicPrefix() == null
                        || broker.format().hasEnvelopes(),
                path,
                BrokerSpec.TOPIC_OR_PREFIX);
        name(path + ".topic", broker.topic(), broker);
        name(path + ".statementTopic", broker.statementTopic(), broker);
        rules.each(path + ".topicRules", broker.topicRules(), (at, rule) -> topicRule(at, rule, broker));
        partitioning(path + ".partitioning", broker.partitioning());
        new RowRules(rules).check(path, broker);
        rules.range(
                path + ".maxMessageBytes",
                broker.maxMessageBytes(),
                BrokerSpec.MIN_MESSAGE_BYTES,
                BrokerSpec.MAX_MESSAGE_BYTES);
        if (broker.deadLetters() != null) {
            deadLetters(path, broker, broker.deadLetters());
        }
        tls(path + ".tls", broker.tls());
        rules.secret(path + ".credentialsSecretRef", broker.credentialsSecretRef());
        List<String> allowed = broker.allowedProperties();
        for (String name : broker.properties().keySet()) {
            rules.require(
                    allowed.contains(name),
                    path + ".properties",
                    name + " cannot be set: use only " + String.join(", ", allowed));
        }
    }

    private void deadLetters(String path, BrokerSpec broker, DeadLettersSpec letters) {
        rules.require(broker.oversizedRows() != BrokerSpec.OversizedRows.SKIP, path, BrokerSpec.SKIP_OR_LETTERS);
        rules.range(path + ".deadLetters.limit", letters.limit(), 1, Integer.MAX_VALUE);
        name(path + ".deadLetters.to", broker.deadLetterTopic(), broker);
        rules.require(
                !broker.deadLetterTopic().equals(broker.defaultTopic()),
                path + ".deadLetters.to",
                "name a topic of its own, since consumers of changes cannot read letters");
    }

    private void format(String path, BrokerSpec broker) {
        var formats = new FormatRules(rules);
        formats.format(path, broker);
        name(path + ".debezium.transactionTopic", broker.debezium().transactionTopic(), broker);
        name(path + ".debezium.heartbeatTopic", broker.debezium().heartbeatTopic(), broker);
        SchemaRegistrySpec registry = broker.schemaRegistry();
        rules.require(
                (registry != null) == (broker.format() == FormatSpec.Format.AVRO), path, BrokerSpec.NEEDS_REGISTRY);
        if (registry != null) {
            formats.registry(path + ".schemaRegistry", registry);
            tls(path + ".schemaRegistry.tls", registry.tls());
        }
    }

    private void tls(String path, @Nullable BrokerTls tls) {
        if (tls != null) {
            rules.secretKey(path + ".caSecretRef", tls.caSecretRef());
            rules.secret(path + ".clientCertificateSecretRef", tls.clientCertificateSecretRef());
        }
    }

    private void topicRule(String path, TopicRule rule, BrokerSpec broker) {
        rules.require(
                (rule.tables() == null) != (rule.schemas() == null), path, "give exactly one of tables and schemas");
        if (rule.tables() != null) {
            rules.pattern(path + ".tables", rule.tables());
        }
        if (rule.schemas() != null) {
            rules.pattern(path + ".schemas", rule.schemas());
        }
        name(path + ".topic", rule.topic(), broker);
    }

    private void partitioning(String path, Partitioning partitioning) {
        Integer count = partitioning.count();
        rules.require(partitioning.rules().isEmpty() == (count == null), path, "give rules and count together");
        rules.require(
                count == null ? partitioning.topicCounts().isEmpty() : partitioning.fixedPartition() == 0,
                path,
                "partition is for use without rules, and topicCounts for use with them");
        rules.range(path + ".partition", partitioning.fixedPartition(), 0, Partitioning.MAX_COUNT - 1);
        rules.range(path + ".revision", partitioning.revision(), 0, Partitioning.MAX_COUNT);
        if (count != null) {
            rules.range(path + ".count", count, 1, Partitioning.MAX_COUNT);
        }
        rules.each(path + ".rules", partitioning.rules(), (at, rule) -> {
            rules.pattern(at + ".tables", rule.tables());
            rules.require(
                    (rule.by() == Partitioning.By.COLUMNS) != rule.columns().isEmpty(),
                    at,
                    "give columns and by: Columns together");
        });
        rules.each(path + ".topicCounts", partitioning.topicCounts(), (at, counted) -> {
            rules.pattern(at + ".topics", counted.topics());
            rules.range(at + ".count", counted.count(), 1, Partitioning.MAX_COUNT);
        });
    }

    /** A broker has one syntax for its topics and its other names. */
    private void name(String path, @Nullable String name, BrokerSpec broker) {
        rules.require(name == null || broker.topicSyntax().allows(name), path, "use " + broker.topicSyntax());
    }

    private void addresses(String path, String addresses) {
        rules.require(
                SpecRules.matches(BrokerSpec.ADDRESSES, 4096, addresses),
                path,
                "give host:port, or several with commas between them");
    }
}

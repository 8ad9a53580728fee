package canal.worker.sink.kafka.producer;

import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.utils.internals.ExponentialBackoff;

/** The producer properties that this package reads itself. Kafka's client library reads those of the network. */
record ProducerSettings(
        int maxBatchBytes,
        int maxRequestBytes,
        long bufferBytes,
        int maxInFlight,
        Compression compression,
        ExponentialBackoff backoff,
        int requestTimeoutMillis,
        long deliveryTimeoutMillis,
        long maxBlockMillis,
        int transactionTimeoutMillis) {
    private static final double JITTER = 0.2;

    static ProducerSettings of(ProducerConfig config) {
        int requestTimeout = config.getInt("request.timeout.ms");
        return new ProducerSettings(
                config.getInt("batch.size"),
                config.getInt("max.request.size"),
                config.getLong("buffer.memory"),
                config.getInt("max.in.flight.requests.per.connection"),
                compression(config),
                new ExponentialBackoff(
                        config.getLong("retry.backoff.ms"), 2, config.getLong("retry.backoff.max.ms"), JITTER),
                requestTimeout,
                Math.max(config.getInt("delivery.timeout.ms"), requestTimeout),
                config.getLong("max.block.ms"),
                config.getInt("transaction.timeout.ms"));
    }

    private static Compression compression(ProducerConfig config) {
        return switch (CompressionType.forName(config.getString("compression.type"))) {
            case NONE -> Compression.NONE;
            case GZIP ->
                Compression.gzip()
                        .level(config.getInt("compression.gzip.level"))
                        .build();
            case SNAPPY -> Compression.snappy().build();
            case LZ4 ->
                Compression.lz4().level(config.getInt("compression.lz4.level")).build();
            case ZSTD ->
                Compression.zstd()
                        .level(config.getInt("compression.zstd.level"))
                        .build();
        };
    }
}

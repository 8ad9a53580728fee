package canal.worker.config;

import canal.api.DestinationSpec;
import canal.api.RedisSpec;
import canal.api.SnapshotSpec;
import canal.api.SourceSpec;
import canal.worker.manifest.Manifest;
import canal.worker.sink.Sink;
import canal.worker.sink.redis.RedisSettings;
import canal.worker.sink.redis.RedisSink;

/** Builds the Redis sink from a manifest. */
final class RedisSinkFactory {
    private RedisSinkFactory() {}

    static Sink of(Manifest manifest, RedisSpec redis) {
        DestinationSpec spec = manifest.spec();
        return new RedisSink(RedisSettings.of(
                redis,
                manifest.secrets()::value,
                DestinationFactory.selection(manifest),
                spec.snapshot().mode() == SnapshotSpec.Mode.INITIAL,
                spec.sources().stream().map(SourceSpec::name).toList()));
    }
}

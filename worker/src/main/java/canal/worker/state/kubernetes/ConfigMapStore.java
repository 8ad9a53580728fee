package canal.worker.state.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.api.Names;
import canal.worker.state.Cell;
import canal.worker.state.StateRecord;
import canal.worker.state.StateStore;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.Base64;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The checkpoint's ConfigMap, which only the operator creates, and one ConfigMap for each chunk, which it owns. */
public final class ConfigMapStore implements StateStore {
    private static final String CHECKPOINT_KEY = "checkpoint";
    private static final String CHUNK_KEY = "chunk";

    private final KubernetesApi api;
    private final String namespace;
    private final Names names;
    private volatile @Nullable String checkpointUid;

    public ConfigMapStore(KubernetesApi api, String namespace, Names names) {
        this.api = api;
        this.namespace = namespace;
        this.names = names;
    }

    @Override
    public Cell checkpoint() {
        return new CheckpointCell(names.checkpoint());
    }

    @Override
    public Cell chunk(int slot) {
        return new ChunkCell(names.chunk(slot));
    }

    @Override
    public String howToStartAfresh() {
        return "delete the ConfigMap %1$s if it exists, and run `kubectl -n %2$s create configmap %1$s --from-literal=%3$s=true`"
                .formatted(names.checkpoint(), namespace, Names.FIRST_START_KEY);
    }

    ObjectMeta metadata(String name) {
        var metadata = new ObjectMeta();
        metadata.setNamespace(namespace);
        metadata.setName(name);
        metadata.setLabels(names.labels());
        return metadata;
    }

    private static String versionOf(ConfigMap map) {
        return map.getMetadata().getResourceVersion();
    }

    private abstract class ConfigMapCell implements Cell {
        final ConfigMap stub = new ConfigMap();

        ConfigMapCell(String name) {
            stub.setMetadata(metadata(name));
        }

        @Override
        public void delete(String expectedVersion) {
            api.delete(stub, expectedVersion);
        }

        @Override
        public String location() {
            return KubernetesApi.describe(stub);
        }
    }

    private final class CheckpointCell extends ConfigMapCell {
        CheckpointCell(String name) {
            super(name);
        }

        @Override
        public Optional<Value> read() {
            return api.get(stub).flatMap(map -> {
                checkpointUid = map.getMetadata().getUid();
                return content(map).map(content -> new Value(versionOf(map), content));
            });
        }

        private static Optional<byte[]> content(ConfigMap map) {
            String stored = map.getData().get(CHECKPOINT_KEY);
            if (stored != null) {
                return Optional.of(stored.getBytes(UTF_8));
            }
            boolean firstStart = "true".equals(map.getData().get(Names.FIRST_START_KEY));
            return firstStart ? Optional.of(StateRecord.Checkpoint.FIRST_START.encode()) : Optional.empty();
        }

        @Override
        public Optional<String> write(@Nullable String expectedVersion, byte[] content) {
            if (expectedVersion == null) {
                throw new IllegalArgumentException("A worker never creates the checkpoint's ConfigMap");
            }
            ObjectNode patch = KubernetesApi.patchOf(expectedVersion);
            patch.putObject("data")
                    .put(CHECKPOINT_KEY, new String(content, UTF_8))
                    .putNull(Names.FIRST_START_KEY);
            return api.patch(stub, patch).map(ConfigMapStore::versionOf);
        }
    }

    private final class ChunkCell extends ConfigMapCell {
        ChunkCell(String name) {
            super(name);
        }

        @Override
        public Optional<Value> read() {
            return api.get(stub)
                    .filter(ChunkCell::isFilled)
                    .map(map -> new Value(
                            versionOf(map),
                            Base64.getDecoder().decode(map.getBinaryData().get(CHUNK_KEY))));
        }

        /** An apply cannot insist that the object is new, so it makes an empty one, and a patch then fills that. */
        @Override
        public Optional<String> write(@Nullable String expectedVersion, byte[] content) {
            return Optional.ofNullable(expectedVersion)
                    .or(() -> Optional.of(api.ensure(stub))
                            .filter(map -> !isFilled(map))
                            .map(ConfigMapStore::versionOf))
                    .flatMap(version -> api.patch(stub, filling(version, content)))
                    .map(ConfigMapStore::versionOf);
        }

        private ObjectNode filling(String version, byte[] content) {
            ObjectNode patch = KubernetesApi.patchOf(version);
            patch.withObjectProperty("metadata")
                    .putArray("ownerReferences")
                    .addObject()
                    .put("apiVersion", "v1")
                    .put("kind", "ConfigMap")
                    .put("name", names.checkpoint())
                    .put("uid", checkpointUid);
            patch.putObject("binaryData").put(CHUNK_KEY, Base64.getEncoder().encodeToString(content));
            return patch;
        }

        private static boolean isFilled(ConfigMap map) {
            return map.getBinaryData().containsKey(CHUNK_KEY);
        }
    }
}

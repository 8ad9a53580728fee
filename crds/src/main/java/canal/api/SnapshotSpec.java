package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import org.jspecify.annotations.Nullable;

public record SnapshotSpec(
        @JsonPropertyDescription(
                "Initial copies the existing rows of all captured tables, once, while their changes flow.")
        @Default("Never")
        Mode mode,

        @JsonPropertyDescription(
                "The most rows to copy from each source in a second, in backfills too. By default there is no limit.")
        @Min(1)
        @Max(MAX_ROWS_PER_SECOND)
        @Nullable
        Integer rowsPerSecond,

        @JsonPropertyDescription(
                "The most SELECTs that a copy runs on each source at once, each on a connection of its own.")
        @Default("4")
        @Min(1)
        @Max(MAX_PARALLELISM)
        Integer parallelism) {

    private static final int DEFAULT_PARALLELISM = 4;

    public static final SnapshotSpec DEFAULT = new SnapshotSpec(Mode.NEVER, null, DEFAULT_PARALLELISM);

    static final int MAX_ROWS_PER_SECOND = 1_000_000_000;
    static final int MAX_PARALLELISM = 16;

    public SnapshotSpec {
        mode = requireNonNullElse(mode, Mode.NEVER);
        parallelism = requireNonNullElse(parallelism, DEFAULT_PARALLELISM);
    }

    public enum Mode {
        @JsonProperty("Never")
        NEVER,
        @JsonProperty("Initial")
        INITIAL
    }
}

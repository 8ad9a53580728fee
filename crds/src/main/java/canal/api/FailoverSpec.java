package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import org.jspecify.annotations.Nullable;

public record FailoverSpec(
        @JsonPropertyDescription("How many attempts to connect, a second apart, must fail before a standby is taken.")
        @Default("3")
        @Min(1)
        @Max(MAX_PROBES)
        Integer afterProbes,

        @JsonPropertyDescription(
                "With no GTIDs, reading goes on this long before the last transaction that was delivered. By default 60 if there are standbys; otherwise another server is refused.")
        @Min(0)
        @Max(MAX_REWIND_SECONDS)
        @Nullable
        Integer rewindSeconds,

        @JsonPropertyDescription(
                "Delivered transactions that the new server may lack, copied from the message that refuses it.")
        @Size(min = 1, max = 65536)
        @Nullable
        String acceptMissing) {

    public static final int MAX_PROBES = 3600;
    public static final int MAX_REWIND_SECONDS = 86400;
    public static final int DEFAULT_REWIND_SECONDS = 60;
    public static final FailoverSpec DEFAULT = new FailoverSpec(3, null, null);

    public FailoverSpec {
        afterProbes = requireNonNullElse(afterProbes, 3);
    }
}

package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.model.annotation.SpecReplicas;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ValidationRule(
        value = "timestamp('2000-01-01T00:00:00Z').getHours(self.timeZone) >= 0",
        message = "timeZone must be a zone such as UTC or Asia/Shanghai, or an offset such as +08:00")
public record DestinationSpec(
        @JsonPropertyDescription(
                "Worker pods. One leads, and the others stand by. 0 stops the stream and keeps its state.")
        @Default("2")
        @Min(0)
        @Max(MAX_REPLICAS)
        @SpecReplicas
        Integer replicas,

        @JsonPropertyDescription("Stops the stream and removes its pods, until this is false again. Its state is kept.")
        @Default("false")
        Boolean suspend,

        @JsonPropertyDescription(
                "The MySQL or MariaDB servers to read. Several make a group, and each then needs a name.")
        @Required
        @Size(min = 1, max = MAX_SOURCES)
        List<SourceSpec> sources,

        @JsonPropertyDescription(
                "The order of a group's transactions: as they arrive, or by the second in which they committed.")
        @Default("Arrival")
        Ordering ordering,

        @JsonPropertyDescription("The tables and columns to capture. By default, all but the system schemas.")
        @Default("{}")
        TablesSpec tables,

        @JsonPropertyDescription("The kinds of change to deliver.") @Default("{}")
        ChangesSpec changes,

        @JsonPropertyDescription("Whether and how fast existing rows are copied.") @Default("{}")
        SnapshotSpec snapshot,

        @JsonPropertyDescription(
                "The zone in which TIMESTAMP values are written: a name such as Asia/Shanghai, or an offset such as +08:00.")
        @Default("UTC")
        @Size(min = 1, max = 64)
        String timeZone,

        @JsonPropertyDescription(
                "Memory for changes that wait for the sink, in MiB. Reading pauses while it is full. Raise the pod's memory limit with it.")
        @Default("16")
        @Min(1)
        @Max(MAX_BUFFER_MIB)
        Integer bufferMiB,

        @JsonPropertyDescription("Where the changes go. Exactly one.") @Required
        SinkSpec sink,

        @JsonPropertyDescription("Where the leader is elected and the checkpoint is kept.") @Default("{}")
        StateSpec state,

        @JsonPropertyDescription(
                "How far back, in hours of the log, schema history is kept so that the cursor can be moved there.")
        @Default("168")
        @Min(0)
        @Max(MAX_REWIND_HOURS)
        Integer rewindHours,

        @JsonPropertyDescription(
                "What to do once, in this order. Entries may stay in the spec, and status.operations tells what became of each.")
        @Size(max = OperationSpec.MAX_COUNT)
        List<OperationSpec> operations,

        @JsonPropertyDescription("Settings of the worker pods.") @Default("{}")
        PodOptions pod,

        @JsonPropertyDescription("Settings of the Service through which clients reach the tcp sink.") @Default("{}")
        ServiceOptions service,

        @JsonPropertyDescription("Limits who may connect to the workers. By default there is no NetworkPolicy.")
        @Nullable
        NetworkPolicyOptions networkPolicy) {

    public static final int MAX_REPLICAS = 9;
    public static final int MAX_BUFFER_MIB = 16384;
    public static final int MAX_SOURCES = 16;
    public static final int MAX_REWIND_HOURS = 8784;

    public DestinationSpec {
        replicas = requireNonNullElse(replicas, 2);
        suspend = requireNonNullElse(suspend, false);
        sources = Defaults.list(sources);
        ordering = requireNonNullElse(ordering, Ordering.ARRIVAL);
        rewindHours = requireNonNullElse(rewindHours, 168);
        operations = Defaults.list(operations);
        tables = requireNonNullElse(tables, TablesSpec.DEFAULT);
        changes = requireNonNullElse(changes, ChangesSpec.DEFAULT);
        snapshot = requireNonNullElse(snapshot, SnapshotSpec.DEFAULT);
        timeZone = requireNonNullElse(timeZone, "UTC");
        bufferMiB = requireNonNullElse(bufferMiB, 16);
        sink = requireNonNullElse(sink, SinkSpec.NONE);
        state = requireNonNullElse(state, StateSpec.DEFAULT);
        pod = requireNonNullElse(pod, PodOptions.DEFAULT);
        service = requireNonNullElse(service, ServiceOptions.DEFAULT);
    }

    public int wantedPods() {
        return suspend ? 0 : replicas;
    }

    public enum Ordering {
        @JsonProperty("Arrival")
        ARRIVAL,
        @JsonProperty("CommitTime")
        COMMIT_TIME
    }
}

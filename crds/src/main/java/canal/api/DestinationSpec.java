package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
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
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

@ValidationRule(
        value = "timestamp('2000-01-01T00:00:00Z').getHours(self.timeZone) >= 0",
        message = "timeZone must be a zone such as UTC or Asia/Shanghai, or an offset such as +08:00")
@ValidationRule(value = "has(self.sink) != has(self.sinks)", message = SinkListRules.ONE_OR_A_LIST)
@ValidationRule(
        value = "!has(self.sinks) || self.sinks.filter(sink, has(sink.tcp)).size() <= 1",
        message = SinkListRules.ONE_TCP,
        fieldPath = ".sinks")
@ValidationRule(
        value =
                "!has(self.operations) || self.operations.all(operation, !has(operation.sink) || (has(self.sinks) && self.sinks.exists(sink, sink.name == operation.sink)))",
        message = SinkListRules.KNOWN_SINK,
        fieldPath = ".operations")
@ValidationRule(
        value =
                "!has(self.sinks) || self.sinks.all(one, self.sinks.all(other, !one.?kafka.?oauth.?podToken.hasValue() || !other.?kafka.?oauth.?podToken.hasValue() || one.kafka.oauth.podToken.audience == other.kafka.oauth.podToken.audience))",
        message = SinkListRules.ONE_AUDIENCE,
        fieldPath = ".sinks")
@ValidationRule(
        value =
                "!has(self.sinks) || has(self.tables.hashKeySecretRef) || self.sinks.all(sink, !has(sink.tables) || !has(sink.tables.columns) || sink.tables.columns.all(rule, !has(rule.mask) || rule.mask.all(mask, mask.with != 'Hash')))",
        message = TablesSpec.NEEDS_HASH_KEY,
        fieldPath = ".sinks")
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
                "Memory for changes that wait for the sink, in MiB. Several sinks share it evenly. Reading pauses while it is full. Raise the pod's memory limit with it.")
        @Default("16")
        @Min(1)
        @Max(MAX_BUFFER_MIB)
        Integer bufferMiB,

        @JsonPropertyDescription("Where the changes go. Give this or sinks.")
        SinkSpec sink,

        @JsonPropertyDescription(
                "Several sinks, each with a cursor of its own, that are fed from one binlog connection.")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @Size(min = 1, max = MAX_SINKS)
        List<SinkSpec> sinks,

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
    public static final int MAX_SINKS = 8;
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
        sinks = Defaults.list(sinks);
        state = requireNonNullElse(state, StateSpec.DEFAULT);
        pod = requireNonNullElse(pod, PodOptions.DEFAULT);
        service = requireNonNullElse(service, ServiceOptions.DEFAULT);
    }

    /** The spec as each sink sees it: that sink as {@link #sink}, with its tables, its snapshot and its operations. */
    public List<DestinationSpec> perSink() {
        if (sinks.isEmpty()) {
            return List.of(this);
        }
        return sinks.stream()
                .map(one -> with(
                        one,
                        one.ownTables().addedTo(tables),
                        requireNonNullElse(one.snapshot(), snapshot),
                        operations.stream()
                                .filter(operation -> operation.sink() == null
                                        || operation.sink().equals(one.name()))
                                .toList()))
                .toList();
    }

    /** The sink that clients connect to, of which there is one at most. */
    public Optional<SinkSpec.Tcp> tcpSink() {
        return perSink().stream()
                .flatMap(one -> Stream.ofNullable(one.sink().tcp()))
                .findFirst();
    }

    /** Whom the pod's token is for. A valid spec has one audience at most. */
    public List<String> podTokenAudiences() {
        return perSink().stream()
                .flatMap(one -> Optional.ofNullable(one.sink().kafka())
                        .map(KafkaSpec::oauth)
                        .map(OAuthSpec::podToken)
                        .map(OAuthSpec.PodTokenSpec::audience)
                        .stream())
                .distinct()
                .toList();
    }

    DestinationSpec with(
            SinkSpec only, TablesSpec itsTables, SnapshotSpec itsSnapshot, List<OperationSpec> itsOperations) {
        return new DestinationSpec(
                replicas,
                suspend,
                sources,
                ordering,
                itsTables,
                changes,
                itsSnapshot,
                timeZone,
                bufferMiB,
                only,
                List.of(),
                state,
                rewindHours,
                itsOperations,
                pod,
                service,
                networkPolicy);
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

package canal.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.model.annotation.LabelSelector;
import io.fabric8.kubernetes.model.annotation.StatusReplicas;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

@JsonIgnoreProperties(ignoreUnknown = true)
public record DestinationStatus(
        @JsonPropertyDescription("The generation of the spec that this status describes.")
        long observedGeneration,

        @JsonPropertyDescription("The destination's state in one word.")
        Phase phase,

        @JsonPropertyDescription(
                "Ready is true while changes are flowing, Progressing while pods are being replaced, and Degraded while something needs attention.")
        List<Condition> conditions,

        @JsonPropertyDescription("The leading pod's name.") @Nullable
        String leader,

        @JsonPropertyDescription("The leader's term. It rises with each change of leader.") @Nullable
        Long epoch,

        @JsonPropertyDescription("The pods that are ready to take over.")
        List<String> standbys,

        @JsonPropertyDescription("How far each source has been read.")
        List<WorkerReport.Source> sources,

        @JsonPropertyDescription("The state of each of spec.sinks, while a worker leads.")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        List<WorkerReport.Sink> sinks,

        @JsonPropertyDescription("How far each consumer has acknowledged.")
        List<WorkerReport.Subscriber> subscribers,

        @JsonPropertyDescription(
                "What became of each of spec.operations. One that is not listed has not been reached yet.")
        List<WorkerReport.Operation> operations,

        @JsonPropertyDescription("The sources and subscribers in a few words, for kubectl get.") @Nullable
        Summary summary,

        @JsonPropertyDescription("While no leader can tell, the time from which a source may have purged the position.")
        @Nullable
        String resumeBy,

        @JsonPropertyDescription(
                "When the status was written. Positions and lags alone are written at most every ten seconds.")
        @Required
        String updateTime,

        @JsonPropertyDescription("What needs attention but does not stop the stream.")
        List<WorkerReport.Notice> warnings,

        @JsonPropertyDescription(
                "The ConfigMap that was created for the checkpoint. Once this is set, a missing checkpoint is an error and not a first start.")
        @Nullable
        String checkpoint,

        @JsonPropertyDescription("Worker pods that exist.") @StatusReplicas
        int replicas,

        @JsonPropertyDescription("The label selector of the worker pods.") @LabelSelector
        String selector) {

    public static final String READY = "Ready";
    public static final String PROGRESSING = "Progressing";
    public static final String DEGRADED = "Degraded";

    public DestinationStatus {
        conditions = Defaults.list(conditions);
        standbys = Defaults.list(standbys);
        sources = Defaults.list(sources);
        sinks = Defaults.list(sinks);
        subscribers = Defaults.list(subscribers);
        operations = Defaults.list(operations);
        warnings = Defaults.list(warnings);
    }

    public Optional<Condition> condition(String type) {
        return conditions.stream()
                .filter(condition -> condition.getType().equals(type))
                .findFirst();
    }

    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Summary(
            @JsonPropertyDescription("The position of the source that is furthest behind.") @Nullable
            String position,

            @JsonPropertyDescription("The greatest lag of any source or consumer.") @Nullable
            Long lagSeconds,

            @JsonPropertyDescription("The slowest consumers, as id=position(lag).") @Nullable
            String subscribers,

            @JsonPropertyDescription("The least time that any source leaves before a purge, such as 29d or 40m.")
            @Nullable
            String purgeIn,

            @JsonPropertyDescription("How far the slowest copy of existing rows has come, as percent(time left).")
            @Nullable
            String copied,

            @JsonPropertyDescription("How many of spec.sinks changes are flowing to, such as 2/3.") @Nullable
            String sinks) {}

    public enum Phase {
        @JsonProperty("Starting")
        STARTING,
        @JsonProperty("Streaming")
        STREAMING,
        @JsonProperty("Blocked")
        BLOCKED,
        @JsonProperty("Suspended")
        SUSPENDED,
        @JsonProperty("Stopped")
        STOPPED
    }
}

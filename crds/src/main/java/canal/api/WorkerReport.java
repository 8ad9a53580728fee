package canal.api;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a worker serves as JSON at {@link Names#STATUS_PATH}. Unknown fields are ignored, because during an upgrade the
 * operator and its workers differ in version.
 *
 * @param streaming whether this worker leads, reads its sources and serves its sink
 * @param epoch the term that this worker leads, or 0
 * @param problem what blocks the stream, or keeps a standby from leading
 * @param sinks empty unless the spec lists them
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record WorkerReport(
        Role role,
        boolean streaming,
        long epoch,
        @Nullable Notice problem,
        List<Notice> warnings,
        List<Source> sources,
        List<Subscriber> subscribers,
        List<Operation> operations,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Sink> sinks) {

    public WorkerReport {
        sinks = Defaults.list(sinks);
        requireNonNull(role, "role");
        warnings = Defaults.list(warnings);
        sources = Defaults.list(sources);
        subscribers = Defaults.list(subscribers);
        operations = Defaults.list(operations);
    }

    public static WorkerReport standby(@Nullable Notice problem) {
        return new WorkerReport(Role.STANDBY, false, 0, problem, List.of(), List.of(), List.of(), List.of(), List.of());
    }

    public enum Role {
        @JsonProperty("Leader")
        LEADER,
        @JsonProperty("Standby")
        STANDBY
    }

    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Notice(
            @JsonPropertyDescription("The cause, as one CamelCase word.")
            String reason,

            @JsonPropertyDescription("What happened, and what to do.")
            String message) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Sink(
            @JsonPropertyDescription("The sink's name in the spec.")
            String name,

            @JsonPropertyDescription("Its kind, such as kafka.")
            String kind,

            @JsonPropertyDescription("Whether changes are flowing to it.")
            boolean streaming,

            @JsonPropertyDescription("What blocks it.") @Nullable
            Notice problem,

            @JsonPropertyDescription("What it has confirmed, as file:offset. Absent until it has begun.") @Nullable
            String position,

            @JsonPropertyDescription("The age of the oldest change that it has not confirmed.") @Nullable
            Long lagSeconds,

            @JsonPropertyDescription("Whether its changes come over a binlog connection that another sink uses too.")
            boolean sharesConnection,

            @JsonPropertyDescription("How far its copy of existing rows has come, at the slowest source. ") @Nullable
            Snapshot snapshot,

            @JsonPropertyDescription(
                    "How many of its dead letters wait for a retry. Absent if there has never been one.")
            @Nullable
            Long deadLetters,

            @JsonPropertyDescription(
                    "How many conflicts the MySQL sink has resolved. Absent if there has never been one.")
            @Nullable
            Long conflicts) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Source(
            @JsonPropertyDescription("The source's name in the spec.")
            String name,

            @JsonPropertyDescription("The server that is being read, as host:port.")
            String address,

            @JsonPropertyDescription("Where reading has got to, as file:offset.")
            String position,

            @JsonPropertyDescription("The same place as a GTID set, if the server has GTIDs.") @Nullable
            String gtidSet,

            @JsonPropertyDescription("How far reading is behind the server. Absent while no worker reads.") @Nullable
            Long lagSeconds,

            @JsonPropertyDescription(
                    "How long the server's binlog expiry will still keep what is not confirmed. Absent if it has none.")
            @Nullable
            Long secondsUntilPurge,

            @JsonPropertyDescription("True until this leader has been able to ask the server about its binlog expiry.")
            @Nullable
            Boolean expiryUnknown,

            @JsonPropertyDescription("The last time that reading went on at another server.") @Nullable
            Failover lastFailover,

            @JsonPropertyDescription("How far existing rows have been copied, if any are asked for.") @Nullable
            Snapshot snapshot,

            @JsonPropertyDescription(
                    "Whether the binlog comes over TLS. False if tls.mode Preferred has ended in plain text. Absent until a worker has connected.")
            @Nullable
            Boolean encrypted) {

        /** The part that stays true after the leader that reported it has gone. */
        public Source unread() {
            return new Source(name, address, position, gtidSet, null, null, null, lastFailover, snapshot, null);
        }
    }

    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Snapshot(
            @JsonPropertyDescription("Initial, or the name of a backfill: the one at hand, or else the last.")
            String request,

            @JsonPropertyDescription("Whether the sink has confirmed all rows of all requests.")
            boolean complete,

            @JsonPropertyDescription("The table that is being copied.") @Nullable
            String table,

            @JsonPropertyDescription("The rows of this request that the sink has confirmed.")
            long rows,

            @JsonPropertyDescription("How much of it that is, by the server's estimate of the tables' sizes.")
            int percent,

            @JsonPropertyDescription("How long the rest will take at the pace so far.") @Nullable
            Long secondsLeft,

            @JsonPropertyDescription(
                    "Tables that an earlier release did not copy, for want of a key. The first ten of each request.")
            List<String> refusedTables) {

        public Snapshot {
            refusedTables = Defaults.list(refusedTables);
        }
    }

    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Failover(
            @JsonPropertyDescription("When it happened.") String time,

            @JsonPropertyDescription("From where to where, and what may have been repeated.")
            String message,

            @JsonPropertyDescription("How far reading went back, if there were no GTIDs to go by.") @Nullable
            Long rewindSeconds) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Subscriber(
            @JsonPropertyDescription("The client id.") String id,

            @JsonPropertyDescription("The filter that the client subscribed with.")
            String filter,

            @JsonPropertyDescription("What it has acknowledged, as file:offset.")
            String position,

            @JsonPropertyDescription("The age of the oldest change that it has not acknowledged.")
            long lagSeconds,

            @JsonPropertyDescription("For the MySQL sink, whether the target is written over TLS.") @Nullable
            Boolean encrypted,

            @JsonPropertyDescription("How many dead letters wait for a retry. Absent if there has never been one.")
            @Nullable
            Long deadLetters,

            @JsonPropertyDescription(
                    "How many conflicts the MySQL sink has resolved. Absent if there has never been one.")
            @Nullable
            Long conflicts) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Operation(
            @JsonPropertyDescription("The operation's name in the spec.")
            String name,

            @JsonPropertyDescription("What became of it. It is not tried again under this name.")
            Outcome outcome,

            @JsonPropertyDescription("What was done, or why not.")
            String message,

            @JsonPropertyDescription("What a verify has found so far.") @Nullable
            Verification verify) {

        public Operation(String name, Outcome outcome, String message) {
            this(name, outcome, message, null);
        }
    }

    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Verification(
            @JsonPropertyDescription(
                    "Equal only if every table was seen to be, perhaps after a repair. Absent until it is done.")
            @Nullable
            Verdict result,

            @JsonPropertyDescription("The table that is being compared.") @Nullable
            String table,

            @JsonPropertyDescription("By the server's estimate of the tables' sizes.")
            int percent,

            @JsonPropertyDescription("How many of the source's rows have been read.")
            long rows,

            @JsonPropertyDescription("How many rows differed in the tables that are done, the repaired ones included.")
            long differentRows,

            @JsonPropertyDescription("How many of those have been repaired.")
            long repairedRows) {}

    public enum Verdict {
        @JsonProperty("Equal")
        EQUAL,
        @JsonProperty("Different")
        DIFFERENT,
        @JsonProperty("Unknown")
        UNKNOWN
    }

    public enum Outcome {
        @JsonProperty("Running")
        RUNNING,
        @JsonProperty("Done")
        DONE,
        @JsonProperty("Refused")
        REFUSED,
        @JsonProperty("Ignored")
        IGNORED
    }
}

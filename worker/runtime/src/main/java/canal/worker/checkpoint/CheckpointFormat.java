package canal.worker.checkpoint;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import canal.worker.binlog.Cursor;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.SnapshotProgress;
import canal.worker.buffer.ConsumerProgress;
import canal.worker.buffer.GroupCursor;
import canal.worker.buffer.WaitingLetters;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The checkpoint as JSON. The private records are the stored format: what a release has written, every later one must
 * read.
 */
public final class CheckpointFormat {
    private static final int VERSION = 2;

    static final ObjectMapper JSON = new ObjectMapper()
            .addMixIn(SnapshotProgress.Task.class, StoredTaskNames.class)
            .enable(
                    DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES,
                    DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                    DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES);

    private record StoredCheckpoint(
            int format,
            String id,
            Map<String, StoredSource> sources,
            List<StoredSubscriber> subscribers,
            Map<String, StoredCursor> bookmarked,
            int timelines,
            List<StoredOperation> operations,
            StoredPlacement placement,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<WaitingLetters> deadLetters) {}

    /** @param failovers the last, if there was one */
    private record StoredSource(
            StoredCursor start,
            String address,
            String leftOutGtids,
            List<String> skipped,
            List<String> schemaChunks,
            List<StoredMilestone> milestones,
            List<StoredFailover> failovers) {}

    /** The names under which the components of a snapshot's task are stored. */
    interface StoredTaskNames {
        @JsonProperty("tally")
        SnapshotProgress.Totals totals();

        @JsonProperty("place")
        SnapshotProgress.TableProgress tableProgress();
    }

    private record StoredMilestone(long file, long offset, long time) {}

    private record StoredFailover(long time, String message, boolean byGtid, long rewindSeconds) {}

    private record StoredSubscriber(
            String id, String filter, boolean subscribed, Map<String, StoredCursor> acked, List<StoredBatch> batches) {}

    private record StoredBatch(long id, Map<String, StoredCursor> end) {}

    private record StoredOperation(
            String name,
            Checkpoint.Result result,
            String message,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<VerifyProgress> verify) {}

    private CheckpointFormat() {}

    /** Has Jackson study the stored types, which the first change would otherwise wait for. It logs nothing. */
    public static void preload() {
        var _ = JSON.writerFor(StoredCheckpoint.class);
    }

    public static byte[] write(Checkpoint checkpoint) {
        try {
            return JSON.writeValueAsBytes(stored(checkpoint));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static ObjectNode tree(Checkpoint checkpoint) {
        return JSON.valueToTree(stored(checkpoint));
    }

    private static StoredCheckpoint stored(Checkpoint checkpoint) {
        ConsumerProgress progress = checkpoint.progress();
        var sources = new LinkedHashMap<String, StoredSource>();
        bySource(progress.start())
                .forEach((name, start) -> sources.put(
                        name, stored(start, requireNonNull(checkpoint.sources().get(name)))));
        return new StoredCheckpoint(
                VERSION,
                progress.id(),
                sources,
                progress.subscribers().stream().map(CheckpointFormat::stored).toList(),
                progress.bookmarked() == null ? Map.of() : bySource(progress.bookmarked()),
                checkpoint.timelines(),
                checkpoint.operations().stream()
                        .map(done -> new StoredOperation(
                                done.operation(),
                                done.result(),
                                done.message(),
                                Stream.ofNullable(done.verify()).toList()))
                        .toList(),
                StoredPlacement.of(progress.placement()),
                progress.letters().equals(WaitingLetters.NONE) ? List.of() : List.of(progress.letters()));
    }

    public static Checkpoint read(byte[] bytes) {
        try {
            return read(JSON.readTree(bytes));
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    static Checkpoint read(JsonNode tree) {
        try {
            if (tree.path("format").asInt() > VERSION) {
                throw new Problem(
                        Reason.STATE_DAMAGED,
                        "The checkpoint is in format %s, which a later release wrote. Run that release or a newer one."
                                .formatted(tree.path("format")));
            }
            if (tree instanceof ObjectNode first && first.path("format").asInt() == 1) {
                first.set("placement", JSON.valueToTree(StoredPlacement.OF_FORMAT_ONE));
            }
            if (tree instanceof ObjectNode stored && !stored.has("deadLetters")) {
                stored.putArray("deadLetters");
            }
            for (JsonNode operation : tree.path("operations")) {
                if (operation instanceof ObjectNode stored && !stored.has("verify")) {
                    stored.putArray("verify");
                }
            }
            return checkpoint(JSON.treeToValue(tree, StoredCheckpoint.class));
        } catch (IOException | IllegalArgumentException e) {
            throw unreadable(e);
        }
    }

    static Problem unreadable(Exception cause) {
        return new Problem(
                Reason.STATE_DAMAGED,
                "The checkpoint cannot be read. Restore it from a backup, or start afresh.",
                cause);
    }

    static Map<String, StoredCursor> bySource(GroupCursor groupCursor) {
        var cursors = new LinkedHashMap<String, StoredCursor>();
        for (String name : groupCursor.sources()) {
            cursors.put(name, StoredCursor.of(groupCursor.cursor(cursors.size())));
        }
        return cursors;
    }

    static GroupCursor groupCursor(Map<String, StoredCursor> stored) {
        if (stored.isEmpty()) {
            throw new IllegalArgumentException("it has no source");
        }
        var cursors = new LinkedHashMap<String, Cursor>();
        stored.forEach((name, cursor) -> cursors.put(name, cursor.cursor()));
        return GroupCursor.of(cursors);
    }

    private static StoredSource stored(StoredCursor start, Checkpoint.SourceState source) {
        return new StoredSource(
                start,
                source.address(),
                source.leftOut().toString(),
                source.skipped(),
                source.schemaChunks(),
                source.milestones().stream()
                        .map(milestone ->
                                new StoredMilestone(milestone.file(), milestone.offset(), milestone.epochSeconds()))
                        .toList(),
                Stream.ofNullable(source.lastFailover())
                        .map(last -> new StoredFailover(
                                last.epochSeconds(),
                                last.message(),
                                last.rewindSeconds() == null,
                                requireNonNullElse(last.rewindSeconds(), 0L)))
                        .toList());
    }

    private static StoredSubscriber stored(ConsumerProgress.Subscriber subscriber) {
        return new StoredSubscriber(
                subscriber.id(),
                subscriber.filter(),
                subscriber.subscribed(),
                bySource(subscriber.acked()),
                subscriber.outstanding().stream()
                        .map(batch -> new StoredBatch(batch.id(), bySource(batch.end())))
                        .toList());
    }

    private static Checkpoint checkpoint(StoredCheckpoint stored) {
        var starts = new LinkedHashMap<String, StoredCursor>();
        var sources = new LinkedHashMap<String, Checkpoint.SourceState>();
        stored.sources().forEach((name, source) -> {
            starts.put(name, source.start());
            sources.put(name, source(source));
        });
        return new Checkpoint(
                sources,
                new ConsumerProgress(
                        stored.id(),
                        groupCursor(starts),
                        stored.subscribers().stream()
                                .map(subscriber -> subscriber(subscriber, starts.keySet()))
                                .toList(),
                        stored.bookmarked().isEmpty() ? null : groupCursor(stored.bookmarked()),
                        stored.placement().placement(),
                        stored.deadLetters().stream().findFirst().orElse(WaitingLetters.NONE)),
                stored.timelines(),
                stored.operations().stream()
                        .map(done -> new Checkpoint.Outcome(
                                done.name(),
                                done.result(),
                                done.message(),
                                done.verify().stream().findFirst().orElse(null)))
                        .toList());
    }

    private static Checkpoint.SourceState source(StoredSource source) {
        return new Checkpoint.SourceState(
                source.address(),
                GtidSet.parse(source.leftOutGtids(), source.start().mariaDb()),
                source.skipped(),
                source.schemaChunks(),
                source.milestones().stream()
                        .map(milestone ->
                                new Checkpoint.Milestone(milestone.file(), milestone.offset(), milestone.time()))
                        .toList(),
                source.failovers().stream()
                        .findFirst()
                        .map(last -> new Checkpoint.Failover(
                                last.time(), last.message(), last.byGtid() ? null : last.rewindSeconds()))
                        .orElse(null));
    }

    private static ConsumerProgress.Subscriber subscriber(StoredSubscriber subscriber, Set<String> sources) {
        if (!subscriber.acked().keySet().equals(sources)) {
            throw new IllegalArgumentException("a subscriber has other sources than the destination");
        }
        return new ConsumerProgress.Subscriber(
                subscriber.id(),
                subscriber.filter(),
                subscriber.subscribed(),
                groupCursor(subscriber.acked()),
                subscriber.batches().stream()
                        .map(batch -> new ConsumerProgress.BatchMark(batch.id(), groupCursor(batch.end())))
                        .toList());
    }
}

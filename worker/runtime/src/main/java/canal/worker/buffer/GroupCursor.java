package canal.worker.buffer;

import static java.util.stream.Collectors.joining;

import canal.worker.binlog.Cursor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cursor for each of a destination's sources. Immutable. An entry's source is an index into {@link #sources}. */
public final class GroupCursor {
    private final List<String> names;
    private final Cursor[] cursors;

    private GroupCursor(List<String> names, Cursor[] cursors) {
        this.names = names;
        this.cursors = cursors;
    }

    public static GroupCursor of(String source, Cursor cursor) {
        return of(Map.of(source, cursor));
    }

    /** The sources keep the map's order. */
    public static GroupCursor of(Map<String, Cursor> bySource) {
        return new GroupCursor(List.copyOf(bySource.keySet()), bySource.values().toArray(Cursor[]::new));
    }

    public List<String> sources() {
        return names;
    }

    public Cursor cursor(int source) {
        return cursors[source];
    }

    public Optional<Cursor> cursor(String source) {
        int index = names.indexOf(source);
        return index < 0 ? Optional.empty() : Optional.of(cursors[index]);
    }

    public GroupCursor with(int source, Cursor cursor) {
        Cursor[] moved = cursors.clone();
        moved[source] = cursor;
        return new GroupCursor(names, moved);
    }

    public GroupCursor past(EncodedChange entry) {
        return covers(entry) ? this : with(entry.source(), entry.after());
    }

    /** Whether it has come further in any source that both know. Each of two can be ahead of the other. */
    public boolean isAheadOf(GroupCursor other) {
        for (int i = 0; i < cursors.length; i++) {
            if (cursors[i].isAfter(counterpart(i, other))) {
                return true;
            }
        }
        return false;
    }

    /** These sources, each at the later of the two cursors. */
    public GroupCursor latest(GroupCursor other) {
        return combine(other, (ours, theirs) -> theirs.isAfter(ours) ? theirs : ours);
    }

    public GroupCursor earliest(GroupCursor other) {
        return combine(other, (ours, theirs) -> ours.isAfter(theirs) ? theirs : ours);
    }

    /** These sources, each at the other's cursor if it has one. */
    public GroupCursor overriddenBy(GroupCursor other) {
        return combine(other, (_, theirs) -> theirs);
    }

    /** The snapshot requests that have begun but not finished at this cursor. */
    Set<String> snapshotsInProgress() {
        return Stream.of(cursors)
                .flatMap(cursor -> cursor.snapshot().begun())
                .filter(request ->
                        !Stream.of(cursors).allMatch(cursor -> cursor.snapshot().hasFinished(request)))
                .collect(Collectors.toSet());
    }

    boolean hasSnapshotRows() {
        return Stream.of(cursors)
                .anyMatch(cursor -> cursor.snapshot().begun().findAny().isPresent());
    }

    /** The same positions, with the progress of these snapshot requests reset. */
    GroupCursor beforeSnapshots(Set<String> requests) {
        return new GroupCursor(
                names,
                Stream.of(cursors)
                        .map(at -> new Cursor(
                                at.position(),
                                at.skip(),
                                at.step(),
                                at.snapshot().before(requests),
                                at.partial()))
                        .toArray(Cursor[]::new));
    }

    boolean covers(EncodedChange entry) {
        return !entry.after().isAfter(cursors[entry.source()]);
    }

    private GroupCursor combine(GroupCursor other, BinaryOperator<Cursor> choice) {
        var chosen = new Cursor[cursors.length];
        Arrays.setAll(chosen, i -> choice.apply(cursors[i], counterpart(i, other)));
        return new GroupCursor(names, chosen);
    }

    private Cursor counterpart(int source, GroupCursor other) {
        return names.equals(other.names)
                ? other.cursors[source]
                : other.cursor(names.get(source)).orElse(cursors[source]);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof GroupCursor groupCursor
                && names.equals(groupCursor.names)
                && Arrays.equals(cursors, groupCursor.cursors);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(cursors);
    }

    /** As the status shows it: {@code file:offset}, and in a group each with its source's name. */
    @Override
    public String toString() {
        return IntStream.range(0, cursors.length)
                .mapToObj(i -> (cursors.length > 1 ? names.get(i) + "=" : "") + cursors[i].position())
                .collect(joining(", "));
    }
}

package canal.worker.destination;

import canal.worker.source.StartPosition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that a user wants done once. */
public sealed interface Operation {
    String name();

    /** Asks for a snapshot of some tables. The snapshot request has the same name. */
    record Backfill(String name, List<String> tables) implements Operation {}

    /** Asks for a snapshot of the rows that have dead letters, under the same name. */
    record RetryDeadLetters(String name) implements Operation {}

    /** @param tables patterns, of which none stands for all captured tables */
    record Verify(String name, List<String> tables, boolean repair, Verifier verifier) implements Operation {}

    /** @param source null for all */
    record MoveCursor(String name, @Nullable String source, StartPosition to) implements Operation {}

    /** @param source null if there is only one */
    record SkipTransaction(String name, @Nullable String source, StartPosition.Offset at) implements Operation {}

    /** One that cannot be carried out as it stands, but must not keep a spec that still holds it from running. */
    record Unclear(String name, String remedy) implements Operation {}

    record DropSubscriber(String name, String id) implements Operation {}

    record DropSource(String name, String source) implements Operation {}
}

package canal.worker.source;

import canal.worker.schema.TableName;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Where a new schema history begins, and what can be worked out about the tables there. */
public record StartingPoint(PositionResolver.Found found, HistoricalSchemaResolver schema) {
    static final int MAX_TRIES = 20;

    /**
     * The tables are read a moment after the position, and an ALTER in between may leave one unknown there. Whoever asks
     * for the end of the log is served as well by a later end, so that is tried again.
     *
     * @param search finds the position for {@code start}
     */
    public static StartingPoint find(
            BinlogSource source,
            StartPosition start,
            Supplier<PositionResolver.Found> search,
            Predicate<TableName> captured) {
        for (int tries = 1; ; tries++) {
            PositionResolver.Found found = search.get();
            var schema = new HistoricalSchemaResolver(source, found.position());
            if (!(start instanceof StartPosition.Latest) || tries == MAX_TRIES || !schema.losesAnyOf(captured)) {
                return new StartingPoint(found, schema);
            }
        }
    }
}

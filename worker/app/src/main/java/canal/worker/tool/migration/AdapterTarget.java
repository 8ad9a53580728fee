package canal.worker.tool.migration;

import canal.worker.tool.migration.Route.NotCarriedException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** One of the adapter's {@code outerAdapters} for which there is a sink. */
sealed interface AdapterTarget permits DatabaseTarget, SearchTarget {
    /** What it is called in the names of sinks and Secrets. */
    String name();

    /** @param findings gets what is left out of a mapping that is carried over */
    Route route(SpringSettings mapping, DestinationDraft findings) throws NotCarriedException;

    /** Those of its routes that can be carried over together. */
    List<Route> withoutClashes(List<Route> routes, DestinationDraft findings);

    /** Whether one sink can have both. */
    boolean canShareSink(Route one, Route other);

    /** @param purpose ends the names of its Secrets */
    void write(ObjectNode sink, List<Route> routes, DestinationDraft draft, String purpose);
}

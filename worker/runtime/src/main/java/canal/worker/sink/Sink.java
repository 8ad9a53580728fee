package canal.worker.sink;

import canal.worker.buffer.ChangeBuffer;
import canal.worker.change.Encoder;
import canal.worker.problem.Problem;
import canal.worker.problem.Warnings;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a destination's changes go. It lives as long as the process, and has one session for each term of leadership. */
public interface Sink extends SinkRequirements, AutoCloseable {
    /** An encoder of this sink's format, for one thread. */
    Encoder newEncoder();

    /** Loads what a session will need. It changes nothing at the target, and fences nobody. */
    default void warmUp() {}

    /** Connects to its server, if it has one, and throws if it cannot. It changes nothing there, and fences nobody. */
    default void probe() throws InterruptedException {}

    /**
     * Reports what would keep it from taking these tables, for {@code canal-worker check}. It changes nothing at the
     * target, and may throw a {@link Problem}.
     *
     * @param tables the captured ones, with their delivered columns
     */
    default void check(Map<TableName, List<String>> tables, SinkReport report) throws InterruptedException {
        probe();
        report.ok(this + " answers.");
    }

    /**
     * Reports what would keep it from merging tables, for {@code canal-worker check}.
     *
     * @param catalogs of all sources, in the spec's order
     */
    default void checkShards(List<SchemaCatalog> catalogs, SinkReport report) {}

    /** Starts to deliver what the change buffer holds. */
    Session open(ChangeBuffer changeBuffer, SinkThreads threads);

    @Override
    void close();

    interface Session extends AutoCloseable {
        /** What keeps it from delivering just now. */
        Optional<Problem> problem();

        /** Whether it has reached its server, if it has one. */
        default boolean isConnected() {
            return true;
        }

        /** For a sink whose settings leave it to the server: whether its last connection had TLS. */
        default @Nullable Boolean encrypted() {
            return null;
        }

        /** What a user should know although it delivers. */
        default List<Warnings.Warning> warnings() {
            return List.of();
        }

        /** How many conflicts with the target's other writers it has resolved, in all terms. */
        default long conflicts() {
            return 0;
        }

        /** For a sink that serves clients. */
        default Optional<ClientTraffic.Counts> clientTraffic() {
            return Optional.empty();
        }

        /**
         * Stops handing out batches and, if this worker still leads, waits briefly for outstanding acks. The
         * checkpoint is stored and the lease released as soon as this returns.
         */
        @Override
        void close();
    }
}

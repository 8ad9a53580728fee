package canal.worker.engine;

import canal.worker.buffer.ChangeBuffer;
import canal.worker.buffer.GroupCursor;
import canal.worker.destination.DestinationState;
import java.util.List;

/** Ties a lane's streaming to that of the destination's other lanes. */
interface Sharing {
    Sharing NONE = (_, _, _) -> Seat.NONE;

    Seat join(DestinationState state, ChangeBuffer changeBuffer, List<SourceReader> readers);

    /** One {@link StreamingTask}'s part in it. */
    interface Seat extends AutoCloseable {
        Seat NONE = new Seat() {};

        /** The calling thread starts the lane's own readers. It is interrupted if another lane can fill the buffer. */
        default void onReading(GroupCursor from) {}

        /** The readers and the pipeline have stopped. Returns whether that was to {@link #follow} another lane. */
        default boolean onStopped() {
            return false;
        }

        /** Has the other lane fill the buffer, and returns when it no longer does, or the thread is interrupted. */
        default void follow() {}

        /** Called many times a second. */
        default void review() {}

        @Override
        default void close() {}
    }
}

package canal.worker.config;

import static java.util.Objects.requireNonNullElse;

import canal.api.SinkSpec;
import canal.worker.checkpoint.SinkIdentity;
import canal.worker.engine.Lane;
import canal.worker.manifest.Manifest;
import canal.worker.problem.Problem;
import canal.worker.sink.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Builds a lane for each sink of a manifest, and closes the sinks in the end. */
public final class LaneFactory implements AutoCloseable {
    private final List<Lane> lanes = new ArrayList<>();
    private final List<Sink> sinks = new ArrayList<>();

    /** @param newSink is given the manifest as that sink sees it */
    public LaneFactory(Manifest manifest, Resources resources, Function<Manifest, Sink> newSink) {
        List<Manifest> views = manifest.perSink();
        try {
            for (Manifest view : views) {
                Sink sink = named(view, newSink);
                sinks.add(sink);
                lanes.add(new Lane(
                        identity(view),
                        DestinationFactory.of(view, resources, sink, views.size()),
                        sink,
                        views.size() == 1 ? null : EncodingKey.of(view.spec().sink(), sink)));
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    public List<Lane> lanes() {
        return List.copyOf(lanes);
    }

    @Override
    public void close() {
        sinks.forEach(Sink::close);
    }

    private static Sink named(Manifest view, Function<Manifest, Sink> newSink) {
        String name = view.spec().sink().name();
        try {
            return newSink.apply(view);
        } catch (Problem problem) {
            throw name == null ? problem : problem.ofSink(name);
        }
    }

    private static SinkIdentity identity(Manifest view) {
        SinkSpec sink = view.spec().sink();
        return new SinkIdentity(
                requireNonNullElse(sink.name(), ""),
                sink.kind(),
                view.sinkDigests().getFirst());
    }
}

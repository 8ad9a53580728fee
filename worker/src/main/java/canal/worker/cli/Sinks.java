package canal.worker.cli;

import canal.worker.manifest.Manifest;
import canal.worker.sink.Sink;
import canal.worker.sink.stdout.StdoutSink;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Optional;
import java.util.function.Supplier;

/** Builds the sink that a manifest asks for. */
final class Sinks {
    private Sinks() {}

    static Sink standalone(Manifest manifest, InetAddress bind, Path stateDir, Shutdown shutdown) {
        return stdout(manifest, shutdown);
    }

    static Sink inPod(Manifest manifest, Supplier<Optional<String>> leaderHost, Shutdown shutdown) {
        return stdout(manifest, shutdown);
    }

    private static Sink stdout(Manifest manifest, Shutdown shutdown) {
        // System.out would hide a failed write, and the cursor would pass lines that nobody got.
        return new StdoutSink(
                new FileOutputStream(FileDescriptor.out),
                ZoneId.of(manifest.spec().timeZone()),
                shutdown::because);
    }
}

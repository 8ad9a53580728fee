package canal.worker.cli;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.format.FlatJsonEncoder;
import canal.worker.format.TextEncoder;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.rules.RuleEncoder;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.ZoneId;

/** Prints changes on standard output, for a person or a pipe. Thread-safe. */
final class ChangePrinter implements AutoCloseable {
    private static final int BUFFER_BYTES = 64 * 1024;

    enum Format {
        TEXT,
        JSON
    }

    private final OutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), BUFFER_BYTES);
    private final ByteWriter bytes = new ByteWriter();
    private final Encoder encoder;
    private long messages;

    ChangePrinter(Format format, ZoneId zone) {
        encoder = new RuleEncoder(
                switch (format) {
                    case TEXT -> new TextEncoder(zone);
                    case JSON -> new FlatJsonEncoder(zone);
                });
    }

    synchronized void print(Change change) {
        bytes.reset();
        encoder.encode(change, ++messages, bytes);
        try {
            out.write(bytes.array(), 0, bytes.length());
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    synchronized void flush() {
        try {
            out.flush();
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    @Override
    public void close() {
        flush();
    }

    private static Problem cannotWrite(IOException cause) {
        return new Problem(
                Reason.SINK_FAILED, "Cannot write to standard output (%s).".formatted(cause.getMessage()), cause);
    }
}

package canal.e2e.sink.stdout;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import canal.e2e.Manifest;
import canal.e2e.sink.ReplayedCopy;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Reads a file that a worker's standard output goes to. */
class PrintedCopy extends ReplayedCopy {
    private static final String START = "{\"data\":";

    private Path file;
    private long offset;

    void follow(Path next) {
        if (!next.equals(file)) {
            file = next;
            offset = 0;
        }
    }

    @Override
    public Manifest addressedBy(Manifest manifest) {
        return manifest.with("sink", Map.of("stdout", Map.of()));
    }

    /** A pod's log has the worker's own lines too, and a kill can leave half a message before the next. */
    @Override
    protected void catchUp() {
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(offset);
            String text = new String(in.readAllBytes(), ISO_8859_1);
            String whole = text.substring(0, text.lastIndexOf('\n') + 1);
            offset += whole.length();
            whole.lines()
                    .filter(line -> line.contains(START))
                    .forEach(line ->
                            applyFlat(line.substring(line.lastIndexOf(START)).getBytes(ISO_8859_1)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {}
}

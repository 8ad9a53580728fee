package canal.e2e.cases;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import canal.e2e.Worker;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.InflaterInputStream;

/** What a worker has in its state folder. */
final class StoredState {
    private static final Pattern CURSOR = Pattern.compile("\"file\":\"([^\"]+)\"[^}]*\"gtidSet\":\"([^\"]*)\"");
    private static final String SCHEMA_CHUNK = "\3\0x";

    private StoredState() {}

    record Cursor(String file, String gtidSet) {}

    /** Those of the destination and of its clients. */
    static List<Cursor> cursors(Worker worker) {
        return files(worker).stream()
                .flatMap(content -> CURSOR.matcher(content).results())
                .map(cursor -> new Cursor(cursor.group(1), cursor.group(2)))
                .toList();
    }

    /** All of it as text, with the schema history inflated. */
    static String text(Worker worker) {
        var text = new StringBuilder();
        for (String content : files(worker)) {
            int chunk = content.indexOf(SCHEMA_CHUNK);
            text.append(chunk < 0 ? content : inflated(content.substring(chunk + 2)));
        }
        return text.toString();
    }

    private static String inflated(String compressed) {
        try (var in = new InflaterInputStream(new ByteArrayInputStream(compressed.getBytes(ISO_8859_1)))) {
            return new String(in.readAllBytes(), ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<String> files(Worker worker) {
        var contents = new ArrayList<String>();
        try (Stream<Path> paths = Files.walk(worker.stateFolder())) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                contents.add(Files.readString(file, ISO_8859_1));
            }
            return contents;
        } catch (IOException | UncheckedIOException e) {
            if (e instanceof NoSuchFileException || e.getCause() instanceof NoSuchFileException) {
                return files(worker); // A running worker replaced a file meanwhile.
            }
            throw new IllegalStateException(e);
        }
    }
}

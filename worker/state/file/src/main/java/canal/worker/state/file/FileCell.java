package canal.worker.state.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import canal.worker.state.StateCell;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A file whose version is its content. No two writes are equal, so that is enough for a compare-and-set. */
final class FileCell implements StateCell {
    /** A file lock belongs to the whole process, so its threads must first take this lock. */
    private static final Object IN_PROCESS = new Object();

    private final Path folder;
    private final Path file;

    FileCell(Path folder, String name) {
        this.folder = folder;
        this.file = folder.resolve(name);
    }

    @Override
    public Optional<Value> read() {
        try {
            byte[] content = Files.readAllBytes(file);
            return Optional.of(new Value(versionOf(content), content));
        } catch (NoSuchFileException _) {
            return Optional.empty();
        } catch (IOException e) {
            throw FileStore.unusable(folder, e);
        }
    }

    @Override
    public Optional<String> write(@Nullable String expectedVersion, byte[] content) {
        boolean written = changeIfAt(expectedVersion, () -> {
            Path draft = folder.resolve("draft");
            Files.write(draft, content, CREATE, TRUNCATE_EXISTING, WRITE, SYNC);
            Files.move(draft, file, ATOMIC_MOVE);
            syncFolder(folder);
        });
        return written ? Optional.of(versionOf(content)) : Optional.empty();
    }

    @Override
    public void delete(String expectedVersion) {
        changeIfAt(expectedVersion, () -> Files.delete(file));
    }

    private boolean changeIfAt(@Nullable String expectedVersion, Mutation change) {
        synchronized (IN_PROCESS) {
            try (FileChannel channel = FileChannel.open(folder.resolve("write.lock"), CREATE, WRITE);
                    FileLock _ = channel.lock()) {
                boolean expected = Objects.equals(read().map(Value::version).orElse(null), expectedVersion);
                if (expected) {
                    change.make();
                }
                return expected;
            } catch (NoSuchFileException _) {
                return false; // The folder is gone, which the caller's next read reports.
            } catch (IOException e) {
                throw FileStore.unusable(folder, e);
            }
        }
    }

    static void syncFolder(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder, READ)) {
            channel.force(true);
        }
    }

    private static String versionOf(byte[] content) {
        return new String(content, ISO_8859_1);
    }

    @Override
    public String location() {
        return file.toString();
    }

    private interface Mutation {
        void make() throws IOException;
    }
}

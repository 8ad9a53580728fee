package canal.worker.tool.migration;

import canal.worker.manifest.TextFile;
import canal.worker.problem.Problem;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * What Canal stored for an instance's clients.
 *
 * @param filters one for each client whose filter is known, empty where it has none
 */
record CanalCursors(List<CanalCursor> cursors, List<String> filters) {
    static final CanalCursors NONE = new CanalCursors(List.of(), List.of());

    private static final int MAX_MIB = 3;
    private static final ObjectMapper JSON = new ObjectMapper();

    /**
     * @param offset where the BEGIN, END or DDL event starts that was acknowledged last
     * @param gtids empty, or the set up to and including that event's transaction
     */
    record CanalCursor(ServerAddress server, long serverId, String file, long offset, String gtids, long epochMillis) {}

    /** Canal has, or may have, a cursor that cannot be read from here. The message ends with the remedy. */
    static final class UnreadableCursorException extends Exception {
        private final boolean damaged;

        UnreadableCursorException(String message, boolean damaged) {
            super(message);
            this.damaged = damaged;
        }

        /** Whether a cursor certainly exists, but its file cannot be read. */
        boolean isDamaged() {
            return damaged;
        }
    }

    /** Finds them where the instance's settings say that Canal keeps them. */
    static CanalCursors find(CanalConfFolder conf, String instance, InstanceSettings settings, String layout)
            throws UnreadableCursorException {
        if (layout.contains("default-instance")) {
            throw new UnreadableCursorException(
                    "It keeps its cursor in ZooKeeper. Save the output of zkCli.sh get /otter/canal/destinations/%s/1001/cursor and give it with --cursor."
                            .formatted(instance),
                    false);
        }
        if (layout.contains("memory-instance")) {
            return NONE;
        }
        // A relative path starts from Canal's bin folder.
        String folder = settings.text("canal.file.data.dir").orElse("../conf");
        Path configured = conf.folder().resolveSibling("bin").resolve(folder).normalize();
        boolean inConf = folder.equals(settings.text("canal.conf.dir").orElse("")) || folder.matches("\\.\\./conf/?");
        Path file = (inConf ? conf.folder() : configured).resolve(instance).resolve("meta.dat");
        if (!Files.notExists(file)) {
            try {
                return read(List.of(file));
            } catch (Problem problem) {
                throw new UnreadableCursorException(problem.getMessage(), true);
            }
        }
        if (inConf) {
            return NONE;
        }
        throw new UnreadableCursorException(
                "canal.file.data.dir puts the cursor in %s, which is not there. Give a copy with --cursor."
                        .formatted(file),
                false);
    }

    /** Each file is a {@code meta.dat}, or holds a ZooKeeper node among whatever else its shell printed. */
    static CanalCursors read(List<Path> files) {
        var cursors = new ArrayList<CanalCursor>();
        var filters = new ArrayList<String>();
        for (Path file : files) {
            JsonNode stored = parse(file);
            if (stored.path("clientDatas").isArray()) {
                for (JsonNode client : stored.path("clientDatas")) {
                    filters.add(client.at("/clientIdentity/filter").asText("").strip());
                    if (client.hasNonNull("cursor")) {
                        cursors.add(cursor(file, client.path("cursor")));
                    }
                }
            } else {
                cursors.add(cursor(file, stored));
            }
        }
        return new CanalCursors(cursors, filters);
    }

    /** The one that Canal would resume from. Files and offsets can be compared only on one server. */
    Optional<CanalCursor> earliest() {
        boolean oneServer = cursors.stream().map(CanalCursor::server).distinct().count() == 1;
        Comparator<CanalCursor> byPosition = Comparator.<CanalCursor>comparingInt(
                        cursor -> cursor.file().length())
                .thenComparing(CanalCursor::file)
                .thenComparingLong(CanalCursor::offset);
        return cursors.stream().min(oneServer ? byPosition : Comparator.comparingLong(CanalCursor::epochMillis));
    }

    private static JsonNode parse(Path file) {
        String text = TextFile.read(file, MAX_MIB);
        List<String> objects = text.lines()
                .filter(line -> line.strip().startsWith("{") && line.contains("\"postion\""))
                .toList();
        if (objects.size() > 1) {
            throw TextFile.invalid(file, "it holds several cursors. Give each in a file of its own");
        }
        try {
            return JSON.readTree(objects.isEmpty() || text.strip().startsWith("{") ? text : objects.getFirst());
        } catch (JsonProcessingException _) {
            throw damaged(file);
        }
    }

    private static CanalCursor cursor(Path file, JsonNode stored) {
        JsonNode address = stored.at("/identity/sourceAddress");
        JsonNode position = stored.path("postion");
        if (!position.path("journalName").isTextual()
                || !position.path("position").canConvertToLong()
                || !position.path("timestamp").canConvertToLong()
                || !address.path("address").isTextual()) {
            throw damaged(file);
        }
        return new CanalCursor(
                new ServerAddress(
                        address.path("address").asText(), address.path("port").asInt()),
                position.path("serverId").asLong(),
                position.path("journalName").asText(),
                position.path("position").asLong(),
                position.path("gtid").asText("").replaceAll("\\s", ""),
                position.path("timestamp").asLong());
    }

    private static RuntimeException damaged(Path file) {
        return TextFile.invalid(
                file,
                "it holds no whole cursor. A crash can cut meta.dat short; the last line of Canal's meta.log then names the place, to be written under start");
    }
}

package canal.worker.tool.migration;

import canal.worker.manifest.TextFile;
import canal.worker.manifest.YamlFile;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The {@code conf} folder of Canal's adapter: {@code application.yml}, and a folder of mappings for each kind of target. */
final class AdapterConfFolder {
    private static final String ROOT = "canal.conf";
    private static final List<String> PROFILE_KEYS = List.of("spring.profiles", "spring.config.activate.on-profile");

    private final Path folder;
    private final Map<String, String> overrides;
    private final Set<String> usedOverrides = new HashSet<>();
    private final Placeholders placeholders = new Placeholders(this::valueOf);
    private final SpringSettings application = new SpringSettings("application.yml", placeholders);

    AdapterConfFolder(Path folder, Map<String, String> overrides) {
        this.folder = folder;
        this.overrides = overrides;
        List<JsonNode> documents = documents("application");
        overlay(documents, List.of());
        List<String> profiles = application.texts("spring.profiles.active");
        overlay(documents, profiles);
        profiles.forEach(profile -> overlay(documents("application-" + profile), profiles));
        if (settings().at("canalAdapters").isEmpty()) {
            throw TextFile.invalid(
                    folder,
                    "its application.yml has no canalAdapters under canal.conf. Check the indentation, or choose the profile that has them with -Dspring.profiles.active=NAME");
        }
    }

    /** Takes the folder itself, the adapter's home above it, or a file or a folder of mappings in it. */
    static Optional<Path> find(Path given) {
        Path path = given.toAbsolutePath().normalize();
        Path folder = Files.isRegularFile(path) && nameOf(path).matches(".*\\.ya?ml") ? up(path) : path;
        if (nameOf(folder).matches("rdb|es[678]?") && !Files.exists(folder.resolve("instance.properties"))) {
            folder = up(folder);
        } else if (!folder.equals(path) && !nameOf(path).startsWith("application")) {
            return Optional.empty();
        }
        return Stream.of(folder, folder.resolve("conf"))
                .filter(candidate -> !files(candidate, "application").isEmpty())
                .findFirst();
    }

    /** What lies under {@code canal.conf}. */
    SpringSettings settings() {
        return application.at(ROOT);
    }

    /** The names given with -D that turned out to be the adapter's. */
    Set<String> usedOverrides() {
        return usedOverrides;
    }

    /** Whether the adapter takes its settings from canal-admin's database, which it then writes over these files. */
    boolean isManaged() {
        var bootstrap = new SpringSettings("bootstrap.yml", placeholders);
        documents("bootstrap").forEach(bootstrap::overlay);
        return Stream.of(bootstrap, application)
                .anyMatch(file -> !file.at("canal.manager.jdbc.url").isEmpty());
    }

    /** Such as {@code rdb/orders.yml}, in order. */
    List<String> mappingFiles() {
        try (Stream<Path> all = Files.walk(folder, 2, FileVisitOption.FOLLOW_LINKS)) {
            return all.map(folder::relativize)
                    .filter(file -> file.getNameCount() == 2)
                    .map(Path::toString)
                    // A mounted ConfigMap has hidden folders with the same files, and macOS leaves hidden twins.
                    .filter(name -> name.matches("(?i)[^./][^/]*/[^.].*\\.ya?ml"))
                    .sorted()
                    .toList();
        } catch (IOException | UncheckedIOException e) {
            throw TextFile.invalid(folder, "it cannot be listed (" + e.getMessage() + "). Check its permissions");
        }
    }

    /** One for each document that is not empty. */
    List<SpringSettings> mappings(String file) {
        var mappings = new ArrayList<SpringSettings>();
        for (JsonNode document : objects(folder.resolve(file))) {
            mappings.add(new SpringSettings(file, placeholders));
            mappings.getLast().overlay(document);
        }
        return mappings;
    }

    private void overlay(List<JsonNode> documents, List<String> profiles) {
        for (JsonNode document : documents) {
            var alone = new SpringSettings("application.yml", placeholders);
            alone.overlay(document);
            List<String> onlyFor = PROFILE_KEYS.stream()
                    .flatMap(key -> alone.at(key).written().stream())
                    .flatMap(names -> Stream.of(names.strip().split("\\s*[,|]\\s*")))
                    .toList();
            if (onlyFor.isEmpty() || !Collections.disjoint(onlyFor, profiles)) {
                application.overlay(document);
            }
        }
        overrides.forEach((key, value) -> {
            if (key.startsWith(ROOT + ".") || key.startsWith("spring.")) {
                usedOverrides.add(key);
                application.set(key, value);
            }
        });
    }

    private Optional<String> valueOf(String name) {
        if (overrides.containsKey(name)) {
            usedOverrides.add(name);
            return Optional.of(overrides.get(name));
        }
        return application.at(name).written();
    }

    private List<JsonNode> documents(String name) {
        return files(folder, name).stream()
                .flatMap(file -> objects(file).stream())
                .toList();
    }

    private static List<JsonNode> objects(Path file) {
        List<JsonNode> documents = YamlFile.documents(file).stream()
                .filter(document -> !document.isNull())
                .toList();
        if (!documents.stream().allMatch(JsonNode::isObject)) {
            throw TextFile.invalid(
                    file, "it holds no settings. Write each as name: value, with a plain colon and a plain space");
        }
        return documents;
    }

    private static String nameOf(Path path) {
        return String.valueOf(path.getFileName());
    }

    private static Path up(Path path) {
        return path.resolve("..").normalize();
    }

    private static List<Path> files(Path folder, String name) {
        return Stream.of(".yaml", ".yml")
                .map(extension -> folder.resolve(name + extension))
                .filter(Files::exists)
                .toList();
    }
}

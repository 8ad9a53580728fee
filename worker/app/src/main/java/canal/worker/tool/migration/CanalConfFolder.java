package canal.worker.tool.migration;

import canal.worker.manifest.TextFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Canal's {@code conf} folder: {@code canal.properties}, and a folder for each instance. */
final class CanalConfFolder {
    private static final String SERVER_FILE = "canal.properties";
    private static final String INSTANCE_FILE = "instance.properties";
    private static final Pattern RANGE = Pattern.compile("(.*)\\{(\\d{1,4})-(\\d{1,4})}");

    private final Path folder;
    private final Map<String, String> server;
    private final Map<String, String> overrides;
    private final NavigableSet<String> instances = new TreeSet<>();

    /** Takes the folder itself, Canal's home above it, one instance's folder in it, or a properties file in either. */
    CanalConfFolder(Path given, Map<String, String> overrides) {
        this.overrides = overrides;
        if (!Files.exists(given)) {
            throw TextFile.invalid(
                    given, "there is no such folder or file. Name Canal's conf folder, or a Debezium connector's file");
        }
        Path path = given.toAbsolutePath().normalize();
        path = Files.isDirectory(path) ? path : path.resolve("..").normalize();
        boolean one = Files.exists(path.resolve(INSTANCE_FILE));
        folder = one
                ? path.resolve("..").normalize()
                : Files.isDirectory(path.resolve("conf")) ? path.resolve("conf") : path;
        server = Files.exists(folder.resolve(SERVER_FILE))
                ? InstanceSettings.load(folder.resolve(SERVER_FILE))
                : Map.of();
        if (one) {
            instances.add(path.getFileName().toString());
        } else {
            findInstances();
        }
        if (instances.isEmpty()) {
            throw TextFile.invalid(given, "no folder in it has an instance.properties. Name Canal's conf folder");
        }
    }

    static boolean isAt(Path folder) {
        return Files.exists(folder.resolve(SERVER_FILE));
    }

    NavigableSet<String> instances() {
        return instances;
    }

    boolean hasServerSettings() {
        return !server.isEmpty();
    }

    Path folderOf(String instance) {
        return folder.resolve(instance);
    }

    Path folder() {
        return folder;
    }

    InstanceSettings settingsOf(String instance) {
        Path file = folderOf(instance).resolve(INSTANCE_FILE);
        var settings = new InstanceSettings(List.of(
                Map.of("canal.conf.dir", "../conf"),
                server,
                Files.exists(file) ? InstanceSettings.load(file) : Map.of(),
                overrides,
                Map.of("canal.instance.destination", instance)));
        settings.text("canal.conf.dir", "canal.instance.destination");
        settings.text("canal.destinations", "canal.destinations.expr", "canal.auto.scan");
        return settings;
    }

    private void findInstances() {
        var settings = new InstanceSettings(List.of(server, overrides));
        Stream.of(settings.text("canal.destinations.expr", "canal.destinations")
                        .orElse("")
                        .split(","))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .flatMap(CanalConfFolder::expand)
                .forEach(instances::add);
        if (settings.flag("canal.auto.scan", true)) {
            try (Stream<Path> entries = Files.list(folder)) {
                entries.filter(entry -> Files.exists(entry.resolve(INSTANCE_FILE)))
                        .forEach(entry -> instances.add(entry.getFileName().toString()));
            } catch (IOException e) {
                throw TextFile.invalid(folder, "it cannot be listed (" + e + "). Check its permissions");
            }
        }
    }

    private static Stream<String> expand(String name) {
        Matcher range = RANGE.matcher(name);
        return !range.matches()
                ? Stream.of(name)
                : IntStream.rangeClosed(Integer.parseInt(range.group(2)), Integer.parseInt(range.group(3)))
                        .mapToObj(number -> range.group(1) + number);
    }
}

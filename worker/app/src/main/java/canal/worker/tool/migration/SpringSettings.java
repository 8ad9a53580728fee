package canal.worker.tool.migration;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A part of a YAML file, read as Spring Boot binds it: a dot in a key nests, and case, dashes and underscores do not
 * count in a name. It remembers what was asked for.
 */
final class SpringSettings {
    private static final int MAX_DEPTH = 50;
    private static final Pattern SEPARATOR = Pattern.compile("[.\\[\\]]+");
    private static final Pattern USERS_NAMES =
            Pattern.compile(".*\\.(targetcolumns|targetpk|objfields|srcdatasources)");

    private final String file;
    private final String path;
    private final Placeholders placeholders;
    /** By the names as they are written. A list's are numbers. */
    private final Map<String, SpringSettings> children = new LinkedHashMap<>();

    private final Map<String, SpringSettings> byPlainName = new LinkedHashMap<>();
    private @Nullable String value;
    private boolean asked;

    /** @param file its name in messages */
    SpringSettings(String file, Placeholders placeholders) {
        this(file, "", placeholders);
    }

    private SpringSettings(String file, String path, Placeholders placeholders) {
        this.file = file;
        this.path = path;
        this.placeholders = placeholders;
    }

    /** Lays a document over what is there. A list replaces the whole of an earlier one. */
    void overlay(JsonNode node) {
        if (node.isObject()) {
            node.properties().forEach(field -> made(field.getKey()).overlay(field.getValue()));
        } else if (node.isArray()) {
            children.clear();
            byPlainName.clear();
            node.forEach(item -> made(Integer.toString(children.size())).overlay(item));
        } else {
            value = node.isNull() ? null : node.asText();
        }
    }

    void set(String key, String text) {
        made(key).value = text;
    }

    /** The part at a dotted key, which is empty if the file lacks it. */
    SpringSettings at(String key) {
        SpringSettings part = this;
        for (String name : SEPARATOR.split(key, 0)) {
            SpringSettings child = part.children.getOrDefault(name, part.byPlainName.get(plain(name)));
            if (child == null) {
                return new SpringSettings(file, pathOf(key), placeholders);
            }
            part = child;
        }
        return part;
    }

    boolean isEmpty() {
        return children.isEmpty() && (value == null || value.isBlank());
    }

    /** The entries of a map, or the items of a list. */
    Map<String, SpringSettings> entries() {
        if (children.isEmpty() && !isEmpty()) {
            throw invalid("is one value, but needs entries under it. Put each on a line, with a space after its colon");
        }
        return children;
    }

    /** A list's items, which may also be written as one value with commas. */
    List<String> texts(String key) {
        SpringSettings list = at(key);
        return list.children.isEmpty()
                ? list.text().stream()
                        .flatMap(Pattern.compile("\\s*,\\s*")::splitAsStream)
                        .filter(item -> !item.isEmpty())
                        .toList()
                : list.children.values().stream()
                        .flatMap(item -> item.text().stream())
                        .toList();
    }

    /** With its placeholders still in it. */
    Optional<String> written() {
        asked = true;
        return Optional.ofNullable(value);
    }

    /** With any spaces around it. */
    Optional<String> exactly() {
        if (!children.isEmpty()) {
            throw invalid("has entries under it, but needs one value. Check the indentation, and quote the value");
        }
        return written().map(text -> placeholders.resolve(toString(), text)).filter(text -> !text.isEmpty());
    }

    Optional<String> text() {
        return exactly().map(String::strip).filter(text -> !text.isEmpty());
    }

    Optional<String> text(String key) {
        return at(key).text();
    }

    String required(String key) {
        return text(key)
                .orElseThrow(() -> at(key).invalid("is missing. Add it, or check its spelling and indentation"));
    }

    boolean flag(String key) {
        return text(key)
                .map(text -> InstanceSettings.truth(at(key).toString(), text))
                .orElse(false);
    }

    /** The paths of the values that nobody has asked for. */
    List<String> unasked() {
        var paths = new ArrayList<String>();
        if (!asked && value != null && !value.isBlank()) {
            paths.add(path);
        }
        children.values().forEach(child -> paths.addAll(child.unasked()));
        return paths;
    }

    /** Counts these parts as asked for. */
    void ignore(String... keys) {
        for (String key : keys) {
            at(key).ignoreAll();
        }
    }

    String file() {
        return file;
    }

    Problem invalid(String complaint) {
        return new Problem(Reason.INVALID_SPEC, this + " " + complaint + ".");
    }

    @Override
    public String toString() {
        return path.isEmpty() ? file : path + " in " + file;
    }

    static String plain(String name) {
        return name.replace("-", "").replace("_", "").toLowerCase(Locale.ROOT);
    }

    private void ignoreAll() {
        asked = true;
        children.values().forEach(SpringSettings::ignoreAll);
    }

    private SpringSettings made(String key) {
        String[] names = SEPARATOR.split(key.startsWith("[") ? key.substring(1) : key, 0);
        if (names.length + path.chars().filter(c -> c == '.').count() > MAX_DEPTH) {
            throw invalid("is nested too deeply. Check that it is the right file");
        }
        SpringSettings part = this;
        for (String name : names) {
            part = part.child(name);
        }
        return part;
    }

    /** The columns user_id and userid are two entries, but srcDataSources and src-data-sources are one. */
    private SpringSettings child(String name) {
        SpringSettings child =
                USERS_NAMES.matcher(plain(path)).matches() ? children.get(name) : byPlainName.get(plain(name));
        if (child == null) {
            child = new SpringSettings(file, pathOf(name), placeholders);
            children.put(name, child);
            byPlainName.put(plain(name), child);
        }
        return child;
    }

    private String pathOf(String name) {
        return path.isEmpty() ? name : path + "." + name;
    }
}

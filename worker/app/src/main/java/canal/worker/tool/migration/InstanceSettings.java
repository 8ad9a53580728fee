package canal.worker.tool.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.manifest.TextFile;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The settings that hold for one of Canal's instances. It remembers which were asked for. An empty one is not set. */
final class InstanceSettings {
    /** In a properties file, both would be part of the value. */
    static final String WRITE_IT_BARE = "Correct it, with no quotes around it and no comment after it";

    private static final int MAX_FILE_MIB = 3;

    private final Map<String, String> values = new TreeMap<>();
    private final Set<String> asked = new HashSet<>();

    /** @param layers each overrides those before it */
    InstanceSettings(List<Map<String, String>> layers) {
        layers.forEach(values::putAll);
    }

    /** Comments are often in GBK, so bytes that are not UTF-8 count only once their value is asked for. */
    static Map<String, String> load(Path file) {
        String text = new String(TextFile.bytes(file, MAX_FILE_MIB), UTF_8).replaceFirst("^\uFEFF", "");
        if (text.indexOf('\0') >= 0) {
            throw TextFile.invalid(file, "it is not UTF-8. Save it as UTF-8");
        }
        return parse(file, text);
    }

    static Map<String, String> parse(Path file, String text) {
        var properties = new Properties();
        try {
            properties.load(new StringReader(text));
        } catch (IOException | IllegalArgumentException _) {
            throw TextFile.invalid(file, "a backslash and u are not followed by four hex digits. Double the backslash");
        }
        var values = new TreeMap<String, String>();
        properties.forEach((key, value) -> values.put(key.toString(), value.toString()));
        return values;
    }

    /** With the spaces at its end, which Canal keeps. */
    Optional<String> exactly(String key) {
        asked.add(key);
        return Optional.ofNullable(values.get(key))
                .map(value -> resolve(key, value))
                .filter(value -> !value.isBlank());
    }

    /** The first of these that is set. */
    Optional<String> text(String... keys) {
        Optional<String> first = Optional.empty();
        for (String key : keys) {
            Optional<String> value = exactly(key).map(String::strip);
            first = first.or(() -> value);
        }
        return first;
    }

    Optional<Long> number(String... keys) {
        return text(keys).map(value -> {
            if (!value.matches("\\d{1,18}")) {
                throw invalid(keys[0], "is not a whole number. " + WRITE_IT_BARE);
            }
            return Long.valueOf(value);
        });
    }

    boolean flag(String key, boolean byDefault) {
        return text(key).map(value -> truth(key, value)).orElse(byDefault);
    }

    /** Whether it is set, which does not count as asking for it. */
    boolean has(String key) {
        return !values.getOrDefault(key, "").isBlank();
    }

    /** Whether it is written so, which does not count as asking for it. */
    boolean matches(String key, Pattern value) {
        return value.matcher(values.getOrDefault(key, "").strip()).matches();
    }

    /** Counts it as asked for. */
    void ignore(String key) {
        asked.add(key);
    }

    /** The keys that are set and that nobody has asked for. */
    List<String> unasked() {
        return values.keySet().stream()
                .filter(key -> has(key) && !asked.contains(key))
                .toList();
    }

    static Problem invalid(String key, String complaint) {
        return new Problem(Reason.INVALID_SPEC, key + " " + complaint + ".");
    }

    /** Accepts the same words for true and false as Spring does. */
    static boolean truth(String key, String value) {
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "true", "on", "yes", "1" -> true;
            case "false", "off", "no", "0" -> false;
            default -> throw invalid(key, "is neither true nor false. " + WRITE_IT_BARE);
        };
    }

    private String resolve(String key, String written) {
        String value = new Placeholders(name -> {
                    asked.add(name);
                    return Optional.ofNullable(values.get(name));
                })
                .resolve(key, written);
        if (value.indexOf('\uFFFD') >= 0) {
            throw invalid(key, "is not UTF-8. Save its file as UTF-8");
        }
        return value;
    }
}

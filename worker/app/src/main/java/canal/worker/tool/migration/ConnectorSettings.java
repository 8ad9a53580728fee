package canal.worker.tool.migration;

import com.google.common.base.Splitter;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * The settings of one Debezium connector, under Kafka Connect's names. It remembers which were asked for, and which cannot
 * be carried over. An empty one is not set. No message holds a value, since any may be a secret.
 */
final class ConnectorSettings {
    /** What a config provider, or Debezium Server's environment, fills in. */
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{[^{}]*+}");

    private static final Splitter LIST =
            Splitter.onPattern("(?<!\\\\),").trimResults().omitEmptyStrings();

    private final Map<String, String> values;
    private final Set<String> asked = new HashSet<>();
    private final Set<String> refusals = new LinkedHashSet<>();

    ConnectorSettings(Map<String, String> values) {
        this.values = new TreeMap<>(values);
    }

    /** As it is written, with its spaces and references. */
    Optional<String> raw(String key) {
        asked.add(key);
        return Optional.ofNullable(values.get(key)).filter(value -> !value.isBlank());
    }

    /** The first of these that is set. One whose value is kept elsewhere is refused, since it may be anything. */
    Optional<String> text(String... keys) {
        asked.addAll(List.of(keys));
        String key = keyOf(keys);
        Optional<String> value = raw(key).map(String::strip);
        if (value.filter(ConnectorSettings::refersElsewhere).isPresent()) {
            refusals.add("%s comes from a config provider or the environment. Give it with -D %1$s=VALUE."
                    .formatted(shown(key)));
            return Optional.empty();
        }
        return value;
    }

    /** The first of these that is set, or else the first. */
    String keyOf(String... keys) {
        return List.of(keys).stream().filter(this::has).findFirst().orElse(keys[0]);
    }

    /** Debezium cuts a list at every comma that has no backslash before it, even inside a pattern's brackets. */
    List<String> list(String... keys) {
        return LIST.splitToStream(text(keys).orElse(""))
                .map(item -> item.replace("\\,", ","))
                .toList();
    }

    Optional<Long> number(String key) {
        return text(key)
                .flatMap(value -> value.matches("\\d{1,18}")
                        ? Optional.of(Long.valueOf(value))
                        : malformed(key, "is not a whole number"));
    }

    boolean flag(String key, boolean byDefault) {
        return choice(key, Map.of("true", true, "false", false)).orElse(byDefault);
    }

    /** @param meanings by the value in lower case */
    <T> Optional<T> choice(String key, Map<String, T> meanings) {
        return text(key)
                .flatMap(value -> Optional.ofNullable(meanings.get(value.toLowerCase(Locale.ROOT)))
                        .or(() -> malformed(key, "is none of " + String.join(", ", new TreeSet<>(meanings.keySet())))));
    }

    /** Whether it is set, which does not count as asking for it. */
    boolean has(String key) {
        return !values.getOrDefault(key, "").isBlank();
    }

    /** Whether it is there at all, for a setting that may be empty. */
    boolean isGiven(String key) {
        return values.containsKey(key);
    }

    /** The keys that are set and that nobody has asked for. */
    List<String> unasked() {
        return values.keySet().stream()
                .filter(key -> has(key) && !asked.contains(key))
                .toList();
    }

    void ignoreAllUnder(String prefix) {
        unasked().stream().filter(key -> key.startsWith(prefix)).forEach(asked::add);
    }

    /** Refuses a setting unless its value matches, ignoring case. */
    void requireLike(String key, String pattern, String why) {
        if (text(key).filter(value -> !value.matches("(?i)" + pattern)).isPresent()) {
            refuse(key, why);
        }
    }

    /** For a setting without which data would leak, or consumers would see something else. */
    void refuse(String key, String why) {
        asked.add(key);
        refusals.add(shown(key) + " " + why + ".");
    }

    List<String> refusals() {
        return List.copyOf(refusals);
    }

    static boolean refersElsewhere(String value) {
        return REFERENCE.matcher(value).find();
    }

    /** A hash's salt is part of its key, and a stray line of a properties file is a key too. */
    static String shown(String key) {
        String withoutSalt = key.replaceFirst("(?s)(\\.with\\.salt\\.).*", "$1SALT");
        return withoutSalt.matches("[-\\w.]{1,200}") ? withoutSalt : "A setting with an unusual name";
    }

    private <T> Optional<T> malformed(String key, String complaint) {
        refuse(key, complaint + ". " + InstanceSettings.WRITE_IT_BARE);
        return Optional.empty();
    }
}

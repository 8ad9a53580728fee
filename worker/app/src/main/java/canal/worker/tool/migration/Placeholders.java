package canal.worker.tool.migration;

import canal.worker.problem.Problem;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills in Spring's <code>${name}</code> and <code>${name:default}</code>. */
record Placeholders(Function<String, Optional<String>> values) {
    private static final int MAX_SUBSTITUTIONS = 100;
    private static final int MAX_LENGTH = 3 << 20;
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^${}:]++)(?::([^{}]*+))?}");

    /** @param key names the setting in a message */
    String resolve(String key, String written) {
        String value = written;
        Matcher placeholder = PLACEHOLDER.matcher(value);
        for (int count = 0; placeholder.find(); count++) {
            if (count > MAX_SUBSTITUTIONS || value.length() > MAX_LENGTH) {
                throw InstanceSettings.invalid(
                        key, "has placeholders that refer to each other without end. Write its value out");
            }
            String name = placeholder.group(1);
            String found = values.apply(name).orElse(placeholder.group(2));
            if (found == null) {
                throw unset(key, name);
            }
            value = value.substring(0, placeholder.start()) + found + value.substring(placeholder.end());
            placeholder = PLACEHOLDER.matcher(value);
        }
        return value;
    }

    private static Problem unset(String key, String name) {
        return InstanceSettings.invalid(
                key, "refers to ${%s}, which no file sets. Give it with -D%1$s=VALUE".formatted(name));
    }
}

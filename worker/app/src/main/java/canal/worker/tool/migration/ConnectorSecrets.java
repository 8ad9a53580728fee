package canal.worker.tool.migration;

import java.util.Map;
import java.util.TreeMap;

/** Turns a connector's passwords into Secrets, which is the only place where they are written. */
final class ConnectorSecrets {
    private ConnectorSecrets() {}

    /** Gives the Secret's name. If a value is kept elsewhere, or a console has hidden it, the user must create it. */
    static String add(DestinationDraft draft, String purpose, String setting, Map<String, String> values) {
        var sorted = new TreeMap<>(values);
        if (values.values().stream()
                .noneMatch(value -> ConnectorSettings.refersElsewhere(value) || value.matches("\\*{3,}|\\[hidden]"))) {
            return draft.secret(purpose, sorted);
        }
        String name = draft.name() + "-" + purpose;
        draft.toDo("%s is hidden, or comes from a config provider or the environment. Create the Secret %s, with %s."
                .formatted(setting, name, String.join(" and ", sorted.keySet())));
        return name;
    }
}

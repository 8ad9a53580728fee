package canal.worker.tool.migration;

import canal.worker.problem.Problem;

/** The adapter's passwords that its files do not give away, and whose Secrets the user must create. */
final class AdapterSecrets {
    private AdapterSecrets() {}

    /** Whether it comes from the environment, or is encrypted by Jasypt or Spring Cloud. */
    static boolean isKeptElsewhere(SpringSettings password) {
        if (password.written().isEmpty()) {
            return false;
        }
        try {
            return password.text().orElse("").matches("(?s)ENC\\(.*\\)|\\{cipher}.*");
        } catch (Problem _) {
            return true;
        }
    }

    /** Gives the Secret's name. */
    static String askFor(DestinationDraft draft, String purpose, SpringSettings setting, String keys) {
        String name = draft.name() + "-" + purpose;
        draft.toDo("%s is encrypted, or comes from the environment. Create the Secret %s, with %s."
                .formatted(setting, name, keys));
        return name;
    }
}

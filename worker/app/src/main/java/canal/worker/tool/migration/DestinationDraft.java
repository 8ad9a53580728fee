package canal.worker.tool.migration;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A destination that is being built from Canal's or Debezium's settings, with the notes for its user. */
public final class DestinationDraft {
    /** Marks a note without which the destination would not run, or not as before. */
    private static final String TO_DO = "TO DO: ";

    private static final int MAX_NAME = 200;

    private final String origin;
    private final String instance;
    private final String name;
    private final ObjectNode spec = JsonNodeFactory.instance.objectNode();
    private final Map<String, Map<String, String>> secrets = new LinkedHashMap<>();
    private final Set<String> targetTables = new LinkedHashSet<>();
    private final List<String> toDo = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final List<String> remarks = new ArrayList<>();

    DestinationDraft(String origin, String instance, String name) {
        this.origin = origin;
        this.instance = instance;
        this.name = name;
    }

    /** The nearest name that Kubernetes takes. */
    static String nameOf(String instance) {
        String name = instance.substring(0, Math.min(instance.length(), MAX_NAME))
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^a-z0-9-]+", "-")
                .replaceAll("^-+|-+$", "");
        return name.isEmpty() ? "destination" : name;
    }

    /** The name, with a number if it is taken. It is then taken too. */
    static String unused(String name, Set<String> taken) {
        String unused = name;
        for (int count = 2; !taken.add(unused); count++) {
            unused = name + "-" + count;
        }
        return unused;
    }

    /** The program that it replaces. */
    String origin() {
        return origin;
    }

    /** That program's name for it. */
    public String instance() {
        return instance;
    }

    public boolean isComplete() {
        return toDo.isEmpty();
    }

    /** What needs a decision. */
    public List<String> notes() {
        return lines(Stream.concat(toDo.stream(), notes.stream()));
    }

    /** The notes, and what only explains the manifest. */
    List<String> comments() {
        return lines(Stream.of(toDo, notes, remarks).flatMap(List::stream));
    }

    /** Each on one line, whatever the files held. */
    private static List<String> lines(Stream<String> texts) {
        return texts.distinct()
                .map(note -> note.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}\\p{Cs}\\x{FFFE}\\x{FFFF}]", "?"))
                .toList();
    }

    public String name() {
        return name;
    }

    ObjectNode spec() {
        return spec;
    }

    Map<String, Map<String, String>> secrets() {
        return secrets;
    }

    /** Those that its sinks for databases write to, each with its server. */
    Set<String> targetTables() {
        return targetTables;
    }

    /** Adds a Secret, and gives its name. */
    String secret(String purpose, Map<String, String> values) {
        secrets.put(name + "-" + purpose, values);
        return name + "-" + purpose;
    }

    void addNotesOf(DestinationDraft other) {
        toDo.addAll(other.toDo);
        notes.addAll(other.notes);
    }

    void note(String message) {
        notes.add(message);
    }

    void remark(String message) {
        remarks.add(message);
    }

    void toDo(String message) {
        toDo.add(TO_DO + message);
    }
}

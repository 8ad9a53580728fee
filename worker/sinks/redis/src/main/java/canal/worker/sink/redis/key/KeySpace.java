package canal.worker.sink.redis.key;

import static java.util.stream.Collectors.joining;

import canal.api.RedisSpec.Mode;
import canal.worker.sink.redis.client.Raw;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The keys that one rule gives one table. The components' names are stored.
 *
 * @param template as the rule has it
 * @param literals what stands before, between and after the slots
 * @param unique whether the slots include all columns that tell the table's rows apart
 * @param expireSeconds 0 for none
 * @param maxLength 0 for none
 */
public record KeySpace(
        Mode mode,
        String template,
        List<String> literals,
        List<Slot> slots,
        boolean unique,
        int expireSeconds,
        int maxLength) {

    /** A table with no key has this in its place: bytes that the sink draws for each row, and keeps only in the key. */
    public static final String SURROGATE = KeyTemplate.KEY;

    /** One character of a key, or any number of them. */
    private record Element(IntPredicate allows, boolean repeats) {}

    public boolean keepsRows() {
        return mode == Mode.HASH || mode == Mode.JSON;
    }

    public boolean isOfSameRule(KeySpace other) {
        return mode == other.mode && template.equals(other.template);
    }

    public boolean hasSurrogate() {
        return keepsRows() && columns().contains(SURROGATE);
    }

    public boolean hasSameKeys(KeySpace other) {
        return literals.equals(other.literals) && slots.equals(other.slots);
    }

    /** What TYPE says of its keys, or null if they are the application's own. */
    public @Nullable String redisType() {
        return switch (mode) {
            case HASH -> "hash";
            case JSON -> "string";
            case STREAM -> "stream";
            case DELETE -> null;
        };
    }

    public List<String> columns() {
        return slots.stream().map(Slot::column).toList();
    }

    /** Null if a value is NULL or missing. A unique index lets many rows have a NULL, so none of them has a key. */
    public @Nullable String keyOf(Map<String, ? extends @Nullable String> row) {
        var key = new StringBuilder(literals.getFirst());
        for (int i = 0; i < slots.size(); i++) {
            String value = row.get(slots.get(i).column());
            if (value == null) {
                return null;
            }
            key.append(slots.get(i).escape(value)).append(literals.get(i + 1));
        }
        return key.toString();
    }

    /** The values that give this key, by column, or null if none do. */
    public @Nullable Map<String, String> valuesOf(String key) {
        if (!key.startsWith(literals.getFirst())) {
            return null;
        }
        var values = new HashMap<String, String>();
        int at = literals.getFirst().length();
        for (int i = 0; i < slots.size(); i++) {
            Slot slot = slots.get(i);
            String next = literals.get(i + 1);
            int end = i + 1 == slots.size() ? key.length() - next.length() : endOfValue(key, at, slot, next);
            String value = end >= at && key.startsWith(next, end) ? slot.unescape(key.substring(at, end)) : null;
            if (value == null || !value.equals(values.computeIfAbsent(slot.column(), _ -> value))) {
                return null;
            }
            at = end + next.length();
        }
        return at == key.length() ? values : null;
    }

    public boolean holds(String key) {
        return valuesOf(key) != null;
    }

    /** For SCAN and for an ACL. It matches all of its keys, and others too. */
    public String glob() {
        return globOf(literals);
    }

    /** What all of its keys begin with. */
    public String head() {
        return literals.getFirst();
    }

    /** With anything between these. */
    public static String globOf(List<String> literals) {
        return literals.stream()
                .map(literal -> literal.replaceAll("[*?\\[\\]\\\\]", "\\\\$0"))
                .collect(joining("*"));
    }

    /** The same keys, each with this before it. */
    public KeySpace under(String prefix) {
        var moved = new ArrayList<>(literals);
        moved.set(0, prefix + literals.getFirst());
        return new KeySpace(mode, template, moved, slots, unique, expireSeconds, maxLength);
    }

    /** Whether some key could belong to both. */
    public boolean overlaps(KeySpace other) {
        String head = literals.getFirst();
        String otherHead = other.literals.getFirst();
        if (!head.startsWith(otherHead) && !otherHead.startsWith(head)) {
            return false;
        }
        List<Element> ours = elements();
        List<Element> theirs = other.elements();
        // Whether one string can match the first i of ours and the first j of theirs.
        var reached = new boolean[ours.size() + 1][theirs.size() + 1];
        reached[0][0] = true;
        for (int i = 0; i <= ours.size(); i++) {
            for (int j = 0; j <= theirs.size(); j++) {
                if (!reached[i][j]) {
                    continue;
                }
                boolean weRepeat = i < ours.size() && ours.get(i).repeats();
                boolean theyRepeat = j < theirs.size() && theirs.get(j).repeats();
                if (weRepeat) {
                    reached[i + 1][j] = true;
                }
                if (theyRepeat) {
                    reached[i][j + 1] = true;
                }
                if (i < ours.size() && j < theirs.size() && shareACharacter(ours.get(i), theirs.get(j))) {
                    reached[weRepeat ? i : i + 1][theyRepeat ? j : j + 1] = true;
                }
            }
        }
        return reached[ours.size()][theirs.size()];
    }

    /** With the columns' names in braces, for messages. */
    @Override
    public String toString() {
        var shown = new StringBuilder(Raw.text(literals.getFirst()));
        for (int i = 0; i < slots.size(); i++) {
            shown.append('{').append(slots.get(i).column()).append('}').append(Raw.text(literals.get(i + 1)));
        }
        return shown.toString();
    }

    /** No value holds its separator, a colon or a brace, and the literal after it has one of those. */
    private static int endOfValue(String key, int from, Slot slot, String next) {
        if (slot.form() == Slot.Form.SEVERAL) {
            return key.lastIndexOf(next);
        }
        int mark = 0;
        while (slot.separator() == 0 && KeyTemplate.RESERVED.indexOf(next.charAt(mark)) < 0) {
            mark++;
        }
        return key.indexOf(next.charAt(mark), from) - mark;
    }

    private List<Element> elements() {
        var elements = new ArrayList<Element>();
        for (int i = 0; i < literals.size(); i++) {
            literals.get(i).chars().forEach(literal -> elements.add(new Element(c -> c == literal, false)));
            if (i < slots.size()) {
                if (slots.get(i).form() == Slot.Form.INTEGER) {
                    elements.add(new Element(slots.get(i)::allows, false));
                }
                elements.add(new Element(slots.get(i)::allows, true));
            }
        }
        return elements;
    }

    private static boolean shareACharacter(Element one, Element other) {
        for (int character = 0; character <= 0xFF; character++) {
            if (one.allows().test(character) && other.allows().test(character)) {
                return true;
            }
        }
        return false;
    }
}

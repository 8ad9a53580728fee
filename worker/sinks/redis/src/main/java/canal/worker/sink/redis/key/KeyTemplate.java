package canal.worker.sink.redis.key;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.redis.client.Raw;
import java.util.ArrayList;
import java.util.List;

/**
 * A rule's key, taken apart.
 *
 * @param literals what stands before, between and after the names
 * @param names what stands in braces
 */
record KeyTemplate(String text, List<String> literals, List<String> names) {
    static final String SCHEMA = "@schema";
    static final String TABLE = "@table";
    static final String KEY = "@key";

    /** No value shows these as they are. */
    static final String RESERVED = ":{}";

    private static final String SEPARATORS = " !\"#$&'()*+,-./;<=>?@[\\]^_`|~";

    static KeyTemplate parse(String text) {
        var literals = new ArrayList<String>();
        var names = new ArrayList<String>();
        var literal = new StringBuilder();
        int at = 0;
        while (at < text.length()) {
            char character = text.charAt(at);
            if (text.startsWith("{{", at) || text.startsWith("}}", at)) {
                literal.append(character);
                at += 2;
            } else if (character == '{' && text.indexOf('}', at) > at + 1) {
                int end = text.indexOf('}', at);
                if (literal.toString().endsWith("$")) {
                    throw invalid(text, "has a $ before a brace. Write {name}, not ${name}");
                }
                names.add(text.substring(at + 1, end).strip());
                literals.add(Raw.of(literal.toString()));
                literal.setLength(0);
                at = end + 1;
            } else if (character == '{' || character == '}') {
                throw invalid(text, "has a brace with no name. Write a brace of the key itself twice");
            } else {
                literal.append(character);
                at++;
            }
        }
        literals.add(Raw.of(literal.toString()));
        var template = new KeyTemplate(text, List.copyOf(literals), List.copyOf(names));
        template.requireUnambiguous();
        return template;
    }

    /** See {@link Slot#separator}. */
    int separatorAfter(int name) {
        String next = literals.get(name + 1);
        return name + 1 == names.size() || next.chars().anyMatch(character -> RESERVED.indexOf(character) >= 0)
                ? 0
                : next.isEmpty() ? -1 : next.charAt(0);
    }

    private void requireUnambiguous() {
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            if (name.startsWith("@") && !List.of(SCHEMA, TABLE, KEY).contains(name)) {
                throw invalid(text, "has {%s}. Use {@schema}, {@table}, {@key} or a column's name".formatted(name));
            }
            int separator = separatorAfter(i);
            if (separator != 0 && SEPARATORS.indexOf(separator) < 0) {
                throw invalid(
                        text,
                        "does not show where {%s} ends, so two rows could share a key. Put a colon after it"
                                .formatted(name));
            }
        }
    }

    private static Problem invalid(String text, String why) {
        return new Problem(Reason.INVALID_SPEC, "The key %s in the sink's keys %s.".formatted(text, why));
    }
}

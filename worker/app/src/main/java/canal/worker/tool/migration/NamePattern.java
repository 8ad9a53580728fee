package canal.worker.tool.migration;

import canal.worker.filter.TablePatterns;
import canal.worker.problem.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One of Debezium's regular expressions, which match the whole of a dotted name and ignore case. It has no anchors, and
 * no bar outside a group.
 */
record NamePattern(String text) {
    private static final int MAX_NAMES = 2000;
    private static final int MAX_LENGTH = 4096;
    private static final Pattern TOKEN = Pattern.compile("(?s)\\\\Q.*?\\\\E|\\\\.|\\[[^\\]]*+]|\\(\\?:|.");

    /** The parts before and after a dot, which matches any character unless it is escaped. */
    record Split(NamePattern head, NamePattern tail, boolean escaped) {}

    /** One for each alternative. */
    static List<NamePattern> of(String pattern) {
        return TablePatterns.alternativesOf(withoutAnchors(pattern.replaceFirst("^\\(\\?i\\)", ""))).stream()
                .map(NamePattern::new)
                .toList();
    }

    static String quote(String name) {
        return name.replaceAll("[\\\\.+*?()|\\[\\]{}^$]", "\\\\$0");
    }

    /** RE2 has no look-around or back-references, and would read Java's intersection of classes as plain characters. */
    boolean isPortable() {
        try {
            return text.length() <= MAX_LENGTH && !text.contains("&&") && !new TablePatterns(List.of(text)).isEmpty();
        } catch (Problem _) {
            return false;
        }
    }

    boolean matches(String name) {
        return new TablePatterns(List.of(text)).firstMatch(name).isPresent();
    }

    boolean matchesAll() {
        return text.matches("\\(?\\.[*+]\\)?");
    }

    /**
     * All the names that it matches, if they are few and each has that many dots. Only then can a bare dot, which
     * matches any character, stand for nothing but a dot.
     */
    Optional<List<String>> names(int dots) {
        return spellings().filter(names -> names.stream().allMatch(name -> dotsIn(name) == dots));
    }

    /** The texts that it matches, with each bare dot taken for a dot, if they are few. */
    Optional<List<String>> spellings() {
        var expansion = new Expansion(tokens(text));
        return Optional.ofNullable(expansion.alternatives(0)).filter(_ -> expansion.isAtEnd());
    }

    /** At each dot that lies in no group and is not repeated. */
    List<Split> splits() {
        List<String> tokens = tokens(text);
        var splits = new ArrayList<Split>();
        int depth = 0;
        int offset = 0;
        for (int i = 0; i < tokens.size(); i++) {
            String token = tokens.get(i);
            depth += token.startsWith("(") ? 1 : token.equals(")") ? -1 : 0;
            boolean repeated = i + 1 < tokens.size() && "*+?{".contains(tokens.get(i + 1));
            if (depth == 0 && !repeated && List.of(".", "\\.", "[.]").contains(token)) {
                splits.add(new Split(
                        new NamePattern(text.substring(0, offset)),
                        new NamePattern(text.substring(offset + token.length())),
                        !token.equals(".")));
            }
            offset += token.length();
        }
        return splits;
    }

    static long dotsIn(String name) {
        return name.chars().filter(c -> c == '.').count();
    }

    private static String withoutAnchors(String pattern) {
        List<String> tokens = tokens(pattern);
        var kept = new StringBuilder();
        for (int i = 0; i < tokens.size(); i++) {
            boolean first = i == 0 || List.of("(", "(?:", "|").contains(tokens.get(i - 1));
            boolean last = i == tokens.size() - 1 || List.of(")", "|").contains(tokens.get(i + 1));
            String token = tokens.get(i);
            if (!(first && token.equals("^")) && !(last && token.equals("$"))) {
                kept.append(token);
            }
        }
        return kept.toString();
    }

    private static List<String> tokens(String pattern) {
        return TOKEN.matcher(pattern).results().map(MatchResult::group).toList();
    }

    /** Spells out groups, bars, plain classes and question marks. Its methods give null for anything else. */
    private static final class Expansion {
        private static final int MAX_DEPTH = 20;

        private final List<String> tokens;
        private int next;

        Expansion(List<String> tokens) {
            this.tokens = tokens;
        }

        boolean isAtEnd() {
            return next == tokens.size();
        }

        @Nullable
        List<String> alternatives(int depth) {
            var all = new ArrayList<String>();
            do {
                List<String> names = depth > MAX_DEPTH ? null : sequence(depth);
                if (names == null || all.size() + names.size() > MAX_NAMES) {
                    return null;
                }
                all.addAll(names);
            } while (take("|"));
            return all.stream().distinct().toList();
        }

        private @Nullable List<String> sequence(int depth) {
            List<String> names = List.of("");
            while (!isAtEnd() && !"|)".contains(tokens.get(next))) {
                List<String> term = term(depth);
                if (term == null || names.size() * term.size() > MAX_NAMES) {
                    return null;
                }
                var endings = new ArrayList<>(term);
                if (take("?")) {
                    endings.add("");
                }
                names = names.stream()
                        .flatMap(name -> endings.stream().map(name::concat))
                        .toList();
            }
            return names;
        }

        private @Nullable List<String> term(int depth) {
            String token = tokens.get(next++);
            if (token.startsWith("(")) {
                List<String> inner = alternatives(depth + 1);
                return take(")") ? inner : null;
            }
            if (token.startsWith("\\Q") && token.length() >= 4) {
                return List.of(token.substring(2, token.length() - 2));
            }
            if (token.matches("\\[([\\w.$]|\\d-\\d){1,40}]")) {
                return IntStream.range('$', 'z' + 1)
                        .mapToObj(Character::toString)
                        .filter(character -> character.matches(token))
                        .toList();
            }
            if (token.matches("\\\\\\W")) {
                return List.of(token.substring(1));
            }
            return token.matches("[^\\\\*+?{\\[^$]") ? List.of(token) : null;
        }

        private boolean take(String token) {
            boolean found = !isAtEnd() && tokens.get(next).equals(token);
            next += found ? 1 : 0;
            return found;
        }
    }
}

package canal.worker.sink;

import canal.worker.filter.TablePatterns;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.QualifiedName;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** A pattern for the source's names, and a name in the target in which {@code $1} or <code>${1}</code> stands for its first group. */
final class RenamePattern {
    private static final Pattern REFERENCE = Pattern.compile("\\$(?:(\\d)|\\{(\\d\\d?)\\})");
    private static final int FLAGS = Pattern.CASE_INSENSITIVE | Pattern.DOTALL;

    private final Pattern from;
    private final QualifiedName to;
    private final Pattern schemas;
    private final Pattern tables;

    RenamePattern(String from, QualifiedName to) {
        // It refuses a pattern that is too large to compile.
        var _ = new TablePatterns(List.of(from));
        this.from = Pattern.compile(from, FLAGS);
        this.to = to;
        this.schemas = resultsOf(to.schema());
        this.tables = to.table().isEmpty() ? Pattern.compile(".*", FLAGS) : resultsOf(to.table());
    }

    /** The target's name, if the pattern matches the whole of {@code schema.table}. */
    Optional<QualifiedName> ofTable(QualifiedName name) {
        return name.table().isEmpty() && !to.table().isEmpty()
                ? Optional.empty()
                : apply(name.schema() + "." + name.table(), name);
    }

    /** The same, if it leads to a schema and matches the schema alone. */
    Optional<QualifiedName> ofSchema(QualifiedName name) {
        return to.table().isEmpty() ? apply(name.schema(), name) : Optional.empty();
    }

    /** Whether some name of the source's could become this table, or a table of this schema. */
    boolean mayGive(QualifiedName name) {
        return schemas.matches(name.schema()) && (name.table().isEmpty() || tables.matches(name.table()));
    }

    private Optional<QualifiedName> apply(String text, QualifiedName name) {
        Matcher match = from.matcher(text);
        if (!match.matches()) {
            return Optional.empty();
        }
        return Optional.of(new QualifiedName(
                filled(to.schema(), match), to.table().isEmpty() ? name.table() : filled(to.table(), match)));
    }

    private String filled(String template, Matcher match) {
        String name = expand(template, text -> text, group -> Objects.requireNonNullElse(match.group(group), ""));
        if (name.isEmpty()) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "The pattern '%s' in rename gives %s an empty name, since %s stands for nothing there. Change the pattern."
                            .formatted(from.pattern(), match.group(), template));
        }
        return name;
    }

    private Pattern resultsOf(String template) {
        return Pattern.compile(expand(template, Pattern::quote, _ -> ".*"), FLAGS);
    }

    private String expand(String template, UnaryOperator<String> text, IntFunction<String> groups) {
        var result = new StringBuilder();
        int end = 0;
        for (Matcher reference = REFERENCE.matcher(template); reference.find(); end = reference.end()) {
            int group = Integer.parseInt(Objects.requireNonNullElse(reference.group(1), reference.group(2)));
            if (group > from.groupCount()) {
                throw new Problem(
                        Reason.INVALID_SPEC,
                        "An entry of rename leads to %s, but its pattern '%s' has no group %d. Put parentheses around the part that is meant."
                                .formatted(template, from.pattern(), group));
            }
            result.append(text.apply(template.substring(end, reference.start())))
                    .append(groups.apply(group));
        }
        return result.append(text.apply(template.substring(end))).toString();
    }
}

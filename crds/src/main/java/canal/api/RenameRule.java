package canal.api;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An entry of a database sink's {@code rename}. */
public interface RenameRule {
    String FROM_DOC =
            "A schema of the source, or schema.table, taken literally. Case is ignored. Give this or pattern.";
    String PATTERN_DOC =
            "An RE2 pattern for the whole of schema.table or, if to is a schema, for the schema alone. Case is ignored, and the first that matches counts.";
    String ORIGIN_DOC =
            "A column of the target's table that says where each row is from, as source.schema.table. It is part of the key, so the keys of merged tables may overlap.";

    String ONE_FORM_RULE = "has(self.from) != has(self.pattern)";
    String ONE_FORM = "give either from, which is a name, or pattern";
    String LIKE_FOR_LIKE_RULE = "!has(self.from) || self.from.contains('.') == self.to.contains('.')";
    String LIKE_FOR_LIKE = "rename a schema to a schema, or schema.table to schema.table";
    int MAX_COLUMN = 63;

    @Nullable
    String from();

    @Nullable
    String pattern();

    String to();

    @Nullable
    String originColumn();

    static <T extends RenameRule> void check(SpecRules rules, String path, List<T> entries) {
        rules.each(path, entries, (at, entry) -> check(rules, at, entry));
        rules.once(
                path,
                entries.stream()
                        .flatMap(entry -> Stream.ofNullable(entry.from()))
                        .map(RenameRule::folded));
        rules.once(path, entries.stream().flatMap(entry -> Stream.ofNullable(entry.pattern())));
        entries.stream()
                .filter(entry -> entry.originColumn() != null
                        && entry.to().contains(".")
                        && !entry.to().contains("$"))
                .filter(entry -> entries.stream()
                        .anyMatch(other -> other.to().equals(entry.to())
                                && !Objects.equals(other.originColumn(), entry.originColumn())))
                .findFirst()
                .ifPresent(entry -> rules.require(
                        false, path, "give every entry that leads to " + entry.to() + " the same originColumn"));
    }

    private static void check(SpecRules rules, String path, RenameRule entry) {
        String from = entry.from();
        String pattern = entry.pattern();
        String origin = entry.originColumn();
        rules.require((from == null) != (pattern == null), path, ONE_FORM);
        if (pattern != null) {
            rules.pattern(path + ".pattern", pattern);
        }
        if (origin != null) {
            rules.text(path + ".originColumn", origin, MAX_COLUMN);
        }
        rules.require(
                SpecRules.matches(MysqlSinkSpec.SCHEMA_OR_TABLE, 129, entry.to())
                        && (from == null
                                || (SpecRules.matches(MysqlSinkSpec.SCHEMA_OR_TABLE, 129, from)
                                        && from.contains(".") == entry.to().contains("."))),
                path,
                LIKE_FOR_LIKE);
    }

    private static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}

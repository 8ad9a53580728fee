package canal.worker.sink.redis.key;

import static java.util.Objects.requireNonNullElse;

import canal.api.RedisSpec.KeyRule;
import canal.api.RedisSpec.Mode;
import canal.worker.filter.TablePatterns;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.TableName;
import canal.worker.sink.redis.client.Raw;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The spec's rules, each of which gives a {@link KeySpace} to every table that it matches. */
public final class KeyRules {
    private static final String ROW_KEY = "{@schema}:{@table}:{@key}";
    private static final String STREAM_KEY = "{@schema}:{@table}";

    private record Rule(KeyRule spec, TablePatterns tables, KeyTemplate template) {
        boolean keepsRows() {
            return KeyRules.keepsRows(spec);
        }
    }

    private final List<Rule> rules;

    /** Throws a problem if a template is not valid. */
    public KeyRules(List<KeyRule> given) {
        List<KeyRule> all = given.isEmpty() ? List.of(new KeyRule(null, null, Mode.HASH, null, null)) : given;
        rules = all.stream()
                .map(rule -> new Rule(
                        rule,
                        new TablePatterns(List.of(requireNonNullElse(rule.tables(), ".*"))),
                        KeyTemplate.parse(
                                requireNonNullElse(rule.key(), rule.mode() == Mode.STREAM ? STREAM_KEY : ROW_KEY))))
                .toList();
    }

    public static boolean keepsRows(KeyRule rule) {
        return rule.mode() == Mode.HASH || rule.mode() == Mode.JSON;
    }

    public List<KeyRule> all() {
        return rules.stream().map(Rule::spec).toList();
    }

    public List<KeyRule> of(TableName table) {
        return matching(table).map(Rule::spec).toList();
    }

    /** The patterns of the tables whose rows are kept, or none if those are all tables. */
    public List<String> tablesWithRows() {
        List<KeyRule> keeping =
                rules.stream().filter(Rule::keepsRows).map(Rule::spec).toList();
        return keeping.stream().anyMatch(rule -> rule.tables() == null)
                ? List.of()
                : keeping.stream()
                        .flatMap(rule -> Stream.ofNullable(rule.tables()))
                        .toList();
    }

    /** Throws a problem if a rule cannot give this table's rows their keys. */
    public TableShape shapeOf(TableName table, List<Field> fields, List<String> identity) {
        var bare = new TableShape(table, fields, identity, List.of());
        List<KeySpace> spaces = matching(table).map(rule -> bind(rule, bare)).toList();
        return new TableShape(table, fields, identity, spaces);
    }

    /** Throws the same problem if a template names a column that is not among these. */
    public void requireColumns(TableName table, List<String> columns) {
        matching(table)
                .forEach(rule -> rule.template().names().stream()
                        .filter(name ->
                                !name.startsWith("@") && columns.stream().noneMatch(name::equalsIgnoreCase))
                        .findFirst()
                        .ifPresent(name -> {
                            throw noColumn(rule, table, name, columns);
                        }));
    }

    /** For a table whose columns are not known, so that any text may stand for a value. */
    public List<KeySpace> guess(TableName table) {
        return matching(table).map(rule -> guess(rule, table)).toList();
    }

    /** The problem, if two spaces get in each other's way. Tables may share a stream, or a key that is deleted. */
    public static Optional<Problem> clash(TableName table, KeySpace space, TableName otherTable, KeySpace other) {
        boolean harmless = space.mode() == other.mode() && !space.keepsRows();
        if (harmless || !space.overlaps(other)) {
            return Optional.empty();
        }
        return Optional.of(new Problem(
                Reason.INVALID_SPEC,
                "The key %s of %s and the key %s of %s may be the same key. Give their rules different prefixes, or put {@schema} and {@table} in the key."
                        .formatted(space, table, other, otherTable)));
    }

    private Stream<Rule> matching(TableName table) {
        return rules.stream().filter(rule -> rule.tables().matches(table));
    }

    private static KeySpace guess(Rule rule, TableName table) {
        return space(
                rule,
                table,
                List.of(KeyTemplate.KEY),
                (name, separator) ->
                        new Slot(name, name.equals(KeyTemplate.KEY) ? Slot.Form.SEVERAL : Slot.Form.TEXT, separator));
    }

    private static KeySpace bind(Rule rule, TableShape shape) {
        boolean keyless = shape.identity().isEmpty();
        if (keyless && rule.keepsRows() != rule.template().names().contains(KeyTemplate.KEY)) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "%s has no primary key, or tables.columns leaves out or blurs a part of it, so the key %s does not fit it. %s"
                            .formatted(
                                    shape.table(),
                                    rule.template().text(),
                                    rule.keepsRows()
                                            ? "Give it one, or put {@key} in the key."
                                            : "Give it one, or name columns in place of {@key}, or keep that rule from matching it."));
        }
        List<String> identity = keyless ? List.of(KeySpace.SURROGATE) : shape.identity();
        return space(rule, shape.table(), identity, (name, separator) -> {
            if (name.equals(KeySpace.SURROGATE)) {
                return new Slot(name, Slot.Form.BYTES, separator);
            }
            Field field = shape.field(name)
                    .orElseThrow(() -> noColumn(
                            rule,
                            shape.table(),
                            name,
                            shape.fields().stream().map(Field::name).toList()));
            return new Slot(field.name(), Slot.Form.of(field.kind()), separator);
        });
    }

    private static KeySpace space(
            Rule rule, TableName table, List<String> identity, BiFunction<String, Integer, Slot> slotOf) {
        KeyTemplate template = rule.template();
        var literals = new ArrayList<String>();
        var slots = new ArrayList<Slot>();
        String literal = template.literals().getFirst();
        for (int i = 0; i < template.names().size(); i++) {
            String name = template.names().get(i);
            int separator = template.separatorAfter(i);
            if (name.equals(KeyTemplate.SCHEMA) || name.equals(KeyTemplate.TABLE)) {
                String value = name.equals(KeyTemplate.SCHEMA) ? table.schema() : table.table();
                literal += new Slot(name, Slot.Form.TEXT, separator).escape(Raw.of(value));
            } else {
                List<String> columns = name.equals(KeyTemplate.KEY) ? identity : List.of(name);
                for (int part = 0; part < columns.size(); part++) {
                    literals.add(part == 0 ? literal : ":");
                    slots.add(slotOf.apply(columns.get(part), part + 1 == columns.size() ? separator : 0));
                }
                literal = "";
            }
            literal += template.literals().get(i + 1);
        }
        literals.add(literal);
        return new KeySpace(
                rule.spec().mode(),
                template.text(),
                List.copyOf(literals),
                List.copyOf(slots),
                slots.stream().map(Slot::column).toList().containsAll(identity),
                requireNonNullElse(rule.spec().expireSeconds(), 0),
                requireNonNullElse(rule.spec().maxLength(), 0));
    }

    private static Problem noColumn(Rule rule, TableName table, String name, List<String> columns) {
        return new Problem(
                Reason.INVALID_SPEC,
                "The key %s names %s, which is no delivered column of %s. Use {@schema}, {@table}, {@key} or one of: %s."
                        .formatted(
                                rule.template().text(),
                                name,
                                table,
                                String.join(", ", columns.stream().limit(20).toList())));
    }
}

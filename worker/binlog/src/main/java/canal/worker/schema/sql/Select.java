package canal.worker.schema.sql;

import java.util.List;

/** A query, as far as it only picks columns from joined tables. All else in it is an {@link Expression}. */
public sealed interface Select {
    static Select parse(String text, String database) {
        return SelectParser.parse(text, database);
    }

    /** @param why quotes no value */
    record Unclear(String why) implements Select {}

    /** @param where conditions that must all hold */
    record Query(List<Item> items, List<From> tables, List<Condition> where, List<Value> groupBy) implements Select {}

    /** @param name its alias, or else its column's name, or else empty */
    record Item(Value value, String name) {}

    /** @param optional whether a LEFT JOIN brings it in */
    record From(Relation relation, String alias, boolean optional, List<Condition> on) {}

    sealed interface Relation {}

    record Table(QualifiedName name) implements Relation {}

    record Subquery(Query query) implements Relation {}

    /** @param operator in upper case, such as {@code <>} or {@code IS NOT NULL}. Empty if it is no plain comparison */
    record Condition(Value left, String operator, List<Value> right) {}

    sealed interface Value {}

    /** @param owner the table's alias, or empty */
    record Column(String owner, String name) implements Value {}

    /** A star. */
    record AllColumns(String owner) implements Value {}

    record Literal(String text, boolean isNumber) implements Value {}

    /** @param arranged whether it has DISTINCT or ORDER BY */
    record GroupConcat(Column column, String separator, boolean arranged) implements Value {}

    record Expression() implements Value {}
}

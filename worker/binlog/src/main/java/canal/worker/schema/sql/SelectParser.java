package canal.worker.schema.sql;

import canal.worker.mysql.ServerVersion;
import canal.worker.schema.sql.Select.AllColumns;
import canal.worker.schema.sql.Select.Column;
import canal.worker.schema.sql.Select.Condition;
import canal.worker.schema.sql.Select.Expression;
import canal.worker.schema.sql.Select.From;
import canal.worker.schema.sql.Select.GroupConcat;
import canal.worker.schema.sql.Select.Item;
import canal.worker.schema.sql.Select.Literal;
import canal.worker.schema.sql.Select.Query;
import canal.worker.schema.sql.Select.Relation;
import canal.worker.schema.sql.Select.Value;
import canal.worker.schema.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;

/** Reads a {@link Select}. */
final class SelectParser {
    private static final SqlDialect MYSQL = new SqlDialect(ServerVersion.parse("8.0.40"), 0);
    private static final int MAX_DEPTH = 20;

    /** They end a list of items, a table or a condition. */
    private static final Set<String> CLAUSES = words("""
            FROM WHERE GROUP HAVING ORDER LIMIT UNION EXCEPT INTERSECT WINDOW FOR INTO
            JOIN LEFT RIGHT INNER CROSS NATURAL STRAIGHT_JOIN ON USING USE FORCE IGNORE""");

    /** They look like a column's name or an alias, and are neither. */
    private static final Set<String> OPERANDS = words("""
            NULL TRUE FALSE CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER LOCALTIME LOCALTIMESTAMP
            UTC_DATE UTC_TIME UTC_TIMESTAMP NOT BINARY DISTINCT CASE INTERVAL AS""");

    private final TokenStream in;

    private SelectParser(TokenStream in) {
        this.in = in;
    }

    static Select parse(String text, String database) {
        var in = new TokenStream(text, MYSQL, database);
        try {
            Query query = new SelectParser(in).query();
            in.skipAll(";");
            if (in.peek().kind() != Kind.END) {
                throw in.unclear();
            }
            return query;
        } catch (SqlSyntaxException e) {
            return new Select.Unclear(e.why());
        }
    }

    private Query query() {
        if (in.depth() > MAX_DEPTH) {
            throw in.unclear();
        }
        in.expect("SELECT");
        if (in.at("DISTINCT")) {
            throw in.unclear();
        }
        List<Item> items = listOf(this::item);
        in.expect("FROM");
        var tables = new ArrayList<>(List.of(new From(relation(), alias(), false, List.of())));
        while (in.atAny("LEFT", "INNER", "JOIN")) {
            boolean optional = in.take("LEFT");
            in.takeAny("OUTER", "INNER");
            in.expect("JOIN");
            Relation relation = relation();
            String alias = alias();
            in.expect("ON");
            tables.add(new From(relation, alias, optional, conditions()));
        }
        List<Condition> where = in.take("WHERE") ? conditions() : List.of();
        List<Value> groupBy = in.take("GROUP", "BY") ? listOf(this::operand) : List.of();
        if (in.take("ORDER", "BY")) {
            do {
                skipExpression(in.depth());
            } while (in.take(","));
        }
        return new Query(items, tables, where, groupBy);
    }

    private Item item() {
        int depth = in.depth();
        Value value = operand();
        if (in.depth() == depth && (atEndOfItem() || in.at("AS") || endsInAlias())) {
            String alias = alias();
            return new Item(value, alias.isEmpty() && value instanceof Column column ? column.name() : alias);
        }
        return new Item(new Expression(), skipExpression(depth));
    }

    private boolean endsInAlias() {
        return (atName() || in.peek().kind() == Kind.STRING)
                && (in.peek(1).is(",") || in.peek(1).is("FROM"));
    }

    /** Moves to the end of an item, and gives what looks like its alias. */
    private String skipExpression(int depth) {
        String alias = "";
        boolean afterSymbol = true;
        while (!in.atEnd() && (in.depth() > depth || !atEndOfItem())) {
            Token token = in.next();
            alias = !afterSymbol && (token.isName() || token.kind() == Kind.STRING) ? token.text() : "";
            afterSymbol = token.kind() == Kind.SYMBOL && !token.is(")");
        }
        return alias;
    }

    private boolean atEndOfItem() {
        boolean function = in.atAny("LEFT", "RIGHT") && in.peek(1).is("(");
        return in.atEnd() || in.atAny(",", ")") || (CLAUSES.contains(in.keyword()) && !function);
    }

    /** An {@link Expression} is read only as far as it looked like something simpler. */
    private Value operand() {
        if (in.take("*")) {
            return new AllColumns("");
        }
        if (in.take("GROUP_CONCAT", "(")) {
            return groupConcat();
        }
        if (in.at("-") && in.peek(1).kind() == Kind.NUMBER) {
            return new Literal(in.next().text() + in.next().text(), true);
        }
        Kind kind = in.peek().kind();
        if (kind == Kind.NUMBER || kind == Kind.STRING) {
            return new Literal(in.next().text(), kind == Kind.NUMBER);
        }
        if (in.atAny("TRUE", "FALSE")) {
            return new Literal(in.next().is("TRUE") ? "1" : "0", true);
        }
        if (!atName() || in.peek(1).is("(")) {
            return new Expression();
        }
        String owner = "";
        String name = in.name();
        while (in.take(".")) {
            owner = name;
            if (in.take("*")) {
                return new AllColumns(owner);
            }
            name = in.name();
        }
        return new Column(owner, name);
    }

    private Value groupConcat() {
        int depth = in.depth();
        boolean arranged = in.take("DISTINCT");
        if (in.at("GROUP_CONCAT") || !(operand() instanceof Column column)) {
            return new Expression();
        }
        if (in.take("ORDER", "BY")) {
            arranged = true;
            while (!in.atEnd() && !(in.depth() == depth && in.atAny("SEPARATOR", ")"))) {
                in.next();
            }
        }
        String separator = in.take("SEPARATOR") ? in.next().text() : ",";
        return in.take(")") ? new GroupConcat(column, separator, arranged) : new Expression();
    }

    private Relation relation() {
        if (!in.take("(")) {
            return new Select.Table(in.table());
        }
        Query query = query();
        in.expect(")");
        return new Select.Subquery(query);
    }

    private String alias() {
        return in.take("AS") || atName() || in.peek().kind() == Kind.STRING ? in.nameOrString() : "";
    }

    private boolean atName() {
        return in.peek().isName() && !CLAUSES.contains(in.keyword()) && !OPERANDS.contains(in.keyword());
    }

    /** Comparisons joined by AND. If there is more to it, the last has no operator and stands for the rest. */
    private List<Condition> conditions() {
        int depth = in.depth();
        var conditions = new ArrayList<Condition>();
        do {
            in.skipAll("(");
            conditions.add(comparison());
            while (in.depth() > depth && in.at(")")) {
                in.next();
            }
        } while (in.take("AND"));
        if (in.depth() > depth || !atEndOfItem()) {
            skipExpression(depth);
            conditions.add(new Condition(new Expression(), "", List.of()));
        }
        return conditions;
    }

    private Condition comparison() {
        Value left = operand();
        if (in.take("IS", "NULL")) {
            return new Condition(left, "IS NULL", List.of());
        }
        if (in.take("IS", "NOT", "NULL")) {
            return new Condition(left, "IS NOT NULL", List.of());
        }
        if (in.take("IN", "(")) {
            List<Value> values = listOf(this::operand);
            return new Condition(left, in.take(")") ? "IN" : "", values);
        }
        var operator = new StringBuilder();
        while (in.atAny("<", ">", "=", "!")) {
            operator.append(in.next().text());
        }
        return new Condition(left, operator.toString(), operator.isEmpty() ? List.of() : List.of(operand()));
    }

    private <T> List<T> listOf(Supplier<T> element) {
        var elements = new ArrayList<T>();
        do {
            elements.add(element.get());
        } while (in.take(","));
        return elements;
    }

    private static Set<String> words(String text) {
        return Set.of(text.toUpperCase(Locale.ROOT).split("\\s+"));
    }
}

package canal.worker.schema.sql;

import canal.worker.schema.sql.Sql.Dml;
import canal.worker.schema.sql.Sql.Verb;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Finds the tables of a statement that changes rows. It stops before the values, which may be megabytes long. */
final class DmlParser {
    private final Tokens in;

    private DmlParser(Tokens in) {
        this.in = in;
    }

    static Sql parse(Tokens in) {
        return new DmlParser(in).statement();
    }

    private Sql statement() {
        while (!in.atEnd() && !in.atAny("INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD")) {
            in.skip(); // The common table expressions after WITH.
        }
        String verb = in.keyword();
        in.next();
        in.skipAll("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE", "QUICK");
        return switch (verb) {
            case "INSERT" -> into(Verb.INSERT);
            case "REPLACE" -> into(Verb.REPLACE);
            case "UPDATE" -> new Dml(Verb.UPDATE, List.copyOf(references()));
            case "DELETE" -> new Dml(Verb.DELETE, deleted());
            case "LOAD" -> load();
            default -> new Sql.Other(List.of());
        };
    }

    private Sql into(Verb verb) {
        in.take("INTO");
        return new Dml(verb, List.of(in.table()));
    }

    private Sql load() {
        Verb verb = Verb.INSERT;
        while (!in.atEnd() && !in.take("INTO", "TABLE")) {
            verb = in.next().is("REPLACE") ? Verb.REPLACE : verb;
        }
        return into(verb);
    }

    /** What stands before FROM or USING may be aliases, so the tables are taken from the join. */
    private List<Name> deleted() {
        var named = new ArrayList<Name>();
        if (!in.take("FROM") && !in.take("HISTORY", "FROM")) {
            targets(named);
            in.expect("FROM");
        } else {
            targets(named);
            if (!in.take("USING")) {
                return named;
            }
        }
        Set<Name> joined = references();
        named.retainAll(joined);
        var ordered = new LinkedHashSet<>(named);
        ordered.addAll(joined);
        return List.copyOf(ordered);
    }

    private void targets(List<Name> named) {
        do {
            String first = in.name();
            boolean qualified = !in.at(".", "*") && in.take(".");
            named.add(qualified ? new Name(first, in.name()) : new Name(in.defaultDatabase(), first));
            in.take(".", "*");
        } while (in.take(","));
    }

    /** Every table of a join. Which of them an UPDATE changes cannot be told without their columns. */
    private Set<Name> references() {
        var tables = new LinkedHashSet<Name>();
        boolean tableIsDue = true;
        while (!in.atEnd() && !in.atAny("SET", "WHERE")) {
            if (in.at("(", "SELECT") || in.at("(", "WITH") || (in.at("(") && !tableIsDue)) {
                in.skip();
                tableIsDue = false;
            } else if (tableIsDue && in.peek().isName()) {
                Name table = in.table();
                if (!in.at("(")) { // Otherwise it is LATERAL or a function such as JSON_TABLE.
                    tables.add(table);
                }
                tableIsDue = false;
            } else if (!in.take("FOR", "JOIN")) {
                tableIsDue = in.atAny(",", "JOIN", "STRAIGHT_JOIN", "(");
                in.next();
            }
        }
        return tables;
    }
}

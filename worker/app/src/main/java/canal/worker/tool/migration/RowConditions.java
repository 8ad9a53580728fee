package canal.worker.tool.migration;

import canal.worker.schema.sql.Select;
import canal.worker.tool.migration.Route.NotCarriedException;
import java.math.BigDecimal;
import java.util.ArrayList;

/** Writes SQL's comparisons of a column with constants in CEL. */
final class RowConditions {
    /** A double holds this many digits. */
    private static final int EXACT_DIGITS = 15;

    private RowConditions() {}

    /** @param column the table's own name for the left side */
    static String inCel(String column, Select.Condition condition) throws NotCarriedException {
        String name = "row[" + quoted(column) + "]";
        var values = new ArrayList<String>();
        for (Select.Value value : condition.right()) {
            values.add(constant(value));
        }
        String operator = condition.operator();
        return switch (operator) {
            case "IS NULL" -> name + " == null";
            case "IS NOT NULL" -> name + " != null";
            case "IN" -> name + " in [" + String.join(", ", values) + "]";
            case "=" -> name + " == " + values.getFirst();
            // In SQL, NULL differs from nothing.
            case "<>", "!=" -> "%s != null && %1$s != %s".formatted(name, values.getFirst());
            case "<", "<=", ">", ">=" -> name + " " + operator + " " + values.getFirst();
            default -> throw tooRich();
        };
    }

    static NotCarriedException tooRich() {
        return new NotCarriedException(
                "it has a condition that is more than a table's own columns compared with constants and joined by AND. Write that in tables.rows");
    }

    private static String constant(Select.Value value) throws NotCarriedException {
        if (!(value instanceof Select.Literal literal)) {
            throw tooRich();
        }
        if (!literal.isNumber()) {
            boolean isDate = literal.text().matches("(?s)\\d{4}-\\d\\d?-\\d.*");
            if (isDate || literal.text().chars().anyMatch(Character::isISOControl)) {
                throw tooRich();
            }
            return quoted(literal.text());
        }
        if (!literal.text().matches("-?\\d{1,65}(\\.\\d{1,30})?")) {
            throw tooRich();
        }
        var number = new BigDecimal(literal.text());
        return number.precision() > EXACT_DIGITS ? "decimal('" + number.toPlainString() + "')" : number.toPlainString();
    }

    private static String quoted(String text) {
        return "\"" + text.replace("\\", "\\\\").replace("\"", "\\\"") + "\"";
    }
}

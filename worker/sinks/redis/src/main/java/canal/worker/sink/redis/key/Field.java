package canal.worker.sink.redis.key;

import canal.worker.format.typed.ValueKind;
import canal.worker.schema.ColumnDefault;
import org.jspecify.annotations.Nullable;

/**
 * A delivered column. The components' names are stored.
 *
 * @param type as the server spells it
 * @param charset null unless it holds text
 * @param numbered whether it is AUTO_INCREMENT
 */
public record Field(
        String name, ValueKind kind, String type, @Nullable String charset, boolean nullable, boolean numbered) {

    public static Field of(
            String name, String type, @Nullable String charset, boolean nullable, ColumnDefault byDefault) {
        ValueKind kind = kindOf(baseOf(type));
        return new Field(
                name,
                kind,
                type,
                kind == ValueKind.TEXT ? charset : null,
                nullable,
                byDefault.kind() == ColumnDefault.Kind.AUTO_INCREMENT);
    }

    /** Its type with no length and no attributes. */
    public String baseType() {
        return baseOf(type);
    }

    private static String baseOf(String type) {
        return type.split("[( ]", 2)[0];
    }

    /** DDL gives a type only by its name. */
    private static ValueKind kindOf(String type) {
        return switch (type) {
            case "tinyint", "smallint", "mediumint", "int", "bigint", "bit", "year" -> ValueKind.INTEGER;
            case "decimal" -> ValueKind.DECIMAL;
            case "float" -> ValueKind.FLOAT;
            case "double" -> ValueKind.DOUBLE;
            case "date" -> ValueKind.DATE;
            case "time" -> ValueKind.TIME;
            case "datetime" -> ValueKind.DATETIME;
            case "timestamp" -> ValueKind.TIMESTAMP;
            case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "uuid", "inet4", "inet6" ->
                ValueKind.TEXT;
            case "enum", "set" -> ValueKind.LABELS;
            case "json" -> ValueKind.JSON;
            default -> ValueKind.BYTES;
        };
    }
}

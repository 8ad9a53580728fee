package canal.worker.sink.opensearch;

import canal.worker.format.typed.ValueKind;
import canal.worker.row.Column;
import canal.worker.schema.ColumnDefault;
import java.math.BigInteger;
import java.util.Base64;
import java.util.Optional;

/** The value that a column gets with no trace in the log: from an ALTER that adds it, or in a MINIMAL image's insert. */
final class ColumnDefaults {
    private ColumnDefaults() {}

    /** As JSON, or empty if the definition does not tell. */
    static Optional<String> of(Column column) {
        ColumnDefault value = column.defaultValue();
        return switch (value.kind()) {
            case LITERAL -> literal(column, value.text());
            case NONE -> column.nullable() ? Optional.of(Json.NULL) : implicit(column);
            case UNKNOWN, CURRENT_TIMESTAMP, EXPRESSION, AUTO_INCREMENT, GENERATED -> Optional.empty();
        };
    }

    private static Optional<String> literal(Column column, String text) {
        return switch (ValueKind.of(column)) {
            case INTEGER -> Optional.of(new BigInteger(text).toString());
            case FLOAT -> Optional.of(Float.toString(Float.parseFloat(text)));
            case DOUBLE -> Optional.of(Double.toString(Double.parseDouble(text)));
            case DECIMAL, DATE, TIME, TEXT, LABELS -> Optional.of(Json.quote(text));
            case DATETIME -> Optional.of(Json.quote(text.replace(' ', 'T')));
            // Only the zero date is the same in every zone.
            case TIMESTAMP ->
                Optional.of(Json.quote(text.replace(' ', 'T') + "Z")).filter(_ -> text.startsWith("0000"));
            case BYTES, JSON -> Optional.empty();
        };
    }

    /** What the server gives a NOT NULL column that declares no default. */
    private static Optional<String> implicit(Column column) {
        int scale = column.format().scale();
        String fraction = scale == 0 ? "" : "." + "0".repeat(scale);
        return switch (column.type()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, BIT, YEAR, FLOAT, DOUBLE -> literal(column, "0");
            case DECIMAL -> literal(column, "0" + fraction);
            case DATE -> literal(column, "0000-00-00");
            case TIME -> literal(column, "00:00:00" + fraction);
            case DATETIME, TIMESTAMP -> literal(column, "0000-00-00 00:00:00" + fraction);
            case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT, SET -> literal(column, "");
            case VARBINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB -> Optional.of(Json.quote(""));
            case BINARY ->
                Optional.of(Json.quote(Base64.getEncoder().encodeToString(new byte[column.declaredLength()])));
            case ENUM ->
                column.labels().names().stream()
                        .findFirst()
                        .filter(_ -> column.labels().exact())
                        .map(Json::quote);
            case JSON -> Optional.of(Json.NULL);
            default -> Optional.empty();
        };
    }
}

package canal.worker.sink.redis;

import canal.worker.schema.ColumnDefault;
import canal.worker.sink.redis.client.Raw;
import canal.worker.sink.redis.key.Field;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a column holds in a row that has never set it. */
record DefaultValue(@Nullable String value) {
    /** Empty unless it is certain. */
    static Optional<DefaultValue> of(Field field, ColumnDefault declared) {
        return switch (declared.kind()) {
            case LITERAL -> Optional.of(new DefaultValue(Raw.of(spelled(field, declared.text()))));
            case NONE ->
                field.nullable()
                        ? Optional.of(new DefaultValue(null))
                        : implicit(field).map(DefaultValue::new);
            case UNKNOWN, CURRENT_TIMESTAMP, EXPRESSION, AUTO_INCREMENT, GENERATED -> Optional.empty();
        };
    }

    private static String spelled(Field field, String literal) {
        return switch (field.kind()) {
            case INTEGER -> literal.equals("0000") ? "0" : literal;
            case FLOAT -> Float.toString(Float.parseFloat(literal));
            case DOUBLE -> Double.toString(Double.parseDouble(literal));
            case DATETIME -> literal.replace(' ', 'T');
            case TIMESTAMP -> literal.replace(' ', 'T') + "Z";
            case DECIMAL, DATE, TIME, TEXT, LABELS, BYTES, JSON -> literal;
        };
    }

    private static Optional<String> implicit(Field field) {
        return switch (field.kind()) {
            case INTEGER -> Optional.of("0");
            case FLOAT, DOUBLE -> Optional.of("0.0");
            case TEXT -> field.charset() == null ? Optional.empty() : Optional.of("");
            case DECIMAL, DATE, TIME, DATETIME, TIMESTAMP, LABELS, BYTES, JSON -> Optional.empty();
        };
    }
}

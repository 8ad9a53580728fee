package canal.worker.sink.postgresql.mapping;

import canal.worker.row.DataType;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.TypeLabels;
import java.math.BigInteger;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The values that a source gives a column without logging them. */
public final class DefaultValues {
    private DefaultValues() {}

    /** @param text as PostgreSQL reads it, or null for NULL */
    public record Value(@Nullable String text) {}

    /** Empty unless the default is a constant that is known. */
    public static Optional<Value> of(String spelling, ColumnDefault given, boolean nullable) {
        SourceType type = SourceType.parse(spelling);
        return switch (given.kind()) {
            case NONE -> nullable ? Optional.of(new Value(null)) : implicit(spelling);
            case LITERAL ->
                Optional.of(new Value(type.type() == DataType.BIT ? bits(given.text(), type) : given.text()));
            case UNKNOWN, CURRENT_TIMESTAMP, EXPRESSION, AUTO_INCREMENT, GENERATED -> Optional.empty();
        };
    }

    /** What a NOT NULL column with no default gets. */
    public static Optional<Value> implicit(String spelling) {
        SourceType type = SourceType.parse(spelling);
        String text = switch (type.family()) {
            case INTEGER, DECIMAL, FLOATING -> "0";
            case BIT -> bits("0", type);
            case DATE -> type.type() == DataType.DATE ? "0000-00-00" : "0000-00-00 00:00:00";
            case TIME -> "00:00:00";
            case TEXT -> "";
            case LABELS ->
                type.type() == DataType.SET
                        ? ""
                        : TypeLabels.of(spelling).stream().findFirst().orElse(null);
            case BYTES -> "\\x" + "00".repeat(type.type() == DataType.BINARY ? type.length() : 0);
            case JSON -> "null";
            case UUID -> "00000000-0000-0000-0000-000000000000";
            case ADDRESS -> type.type() == DataType.INET4 ? "0.0.0.0" : "::";
            case SPATIAL, VECTOR -> null;
        };
        return Optional.ofNullable(text).map(Value::new);
    }

    private static String bits(String decimal, SourceType type) {
        String digits = new BigInteger(decimal).toString(2);
        return "0".repeat(Math.max(0, type.bits() - digits.length())) + digits;
    }
}

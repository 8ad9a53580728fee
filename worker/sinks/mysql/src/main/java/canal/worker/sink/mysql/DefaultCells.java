package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.row.Column;
import java.util.List;
import java.util.stream.Stream;

/**
 * The defaults of a shard's columns, for an insert whose MINIMAL image leaves them out. The merged table has only one default,
 * and that may be another shard's.
 */
final class DefaultCells {
    private DefaultCells() {}

    /** SQL as the encoder writes it, or nothing if the target must know best. */
    static byte[] of(Column column) {
        String text = column.defaultValue().text();
        String sql = switch (column.defaultValue().kind()) {
            case NONE -> column.nullable() ? "NULL" : "";
            case LITERAL -> literal(column, text);
            default -> "";
        };
        return sql.getBytes(UTF_8);
    }

    private static String literal(Column column, String text) {
        List<String> labels = column.labels().names();
        return switch (column.type()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, DECIMAL, FLOAT, DOUBLE, BIT, YEAR ->
                text.matches("[-+.\\deE]+") ? text : "";
            case ENUM -> labels.contains(text) ? Integer.toString(labels.indexOf(text) + 1) : "";
            case SET ->
                Long.toUnsignedString(Stream.of(text.split(",", -1))
                        .filter(labels::contains)
                        .mapToLong(label -> 1L << labels.indexOf(label))
                        .sum());
            case CHAR, VARCHAR, DATE, TIME, DATETIME ->
                "'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
            default -> "";
        };
    }
}

package canal.worker.snapshot;

import canal.worker.bytes.ByteWriter;
import canal.worker.mysql.SqlLiterals;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowReader;
import canal.worker.row.TableLayout;
import canal.worker.row.value.SqlValueWriter;
import canal.worker.row.value.StorageFormat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Renders a row's key as SQL literals. Two keys have the same literals exactly if they have the same bytes, so this can
 * tell keys apart. Only the server can order them, because that depends on collations. Not thread-safe.
 */
final class KeyValues {
    private static final Pattern LITERAL = Pattern.compile("-?[\\d.]+(E-?\\d+)?|'[-\\da-f:. ]+'|_\\w+ X'[\\da-f]*'");

    private final SqlValueWriter sql = new SqlValueWriter();
    private final ByteWriter text = new ByteWriter();

    /** A stored key becomes SQL, so it must be nothing but values. */
    static boolean areLiterals(List<String> key) {
        return key.stream().allMatch(LITERAL.asMatchPredicate());
    }

    /** The columns of these names, or none if the layout lacks one. */
    static List<Column> columns(List<String> names, TableLayout layout) {
        List<Column> found = names.stream()
                .flatMap(name -> layout.columns().stream()
                        .filter(column -> column.name().equalsIgnoreCase(name))
                        .limit(1))
                .toList();
        return found.size() == names.size() ? found : List.of();
    }

    /** Empty if the image lacks some of the key. */
    List<String> of(List<Column> key, RowImage image) {
        return of(key, image, image);
    }

    /** The key after an update, whose image may leave out what it has not changed. */
    List<String> of(List<Column> key, RowImage after, RowImage before) {
        var values = new ArrayList<String>(key.size());
        for (Column column : key) {
            RowImage image = after.has(column) ? after : before;
            if (!image.has(column) || image.isNull(column)) {
                return List.of();
            }
            values.add(literal(column, image));
        }
        return values;
    }

    /** Whether an update gives its row another key, and yet leaves some of its values out. */
    boolean movesInPart(List<Column> key, RowReader update) {
        RowImage after = update.after();
        return !after.isComplete()
                && key.stream().anyMatch(after::has)
                && !of(key, after, update.before()).equals(of(key, update.before()));
    }

    private String literal(Column column, RowImage image) {
        StorageFormat format = column.format();
        return switch (format.storage()) {
            case STRING -> SqlLiterals.bytes(format.charset().name(), image.stored(column));
            case PADDED_BYTES -> SqlLiterals.bytes("binary", Arrays.copyOf(image.stored(column), format.size()));
            default -> {
                text.reset();
                image.writeSql(column, "", sql, text);
                yield text.toString();
            }
        };
    }
}

package canal.worker.sink.redis;

import canal.api.RedisSpec.Mode;
import canal.worker.schema.TypeLabels;
import canal.worker.sink.redis.TableEffect.Origin;
import canal.worker.sink.redis.key.Field;
import canal.worker.sink.redis.key.KeySpace;
import canal.worker.sink.redis.key.Slot;
import canal.worker.sink.redis.key.TableShape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How an ALTER changes a stored row. A row that it has changed already stays as it is, since a scan may give a key twice,
 * and a crash has the scan start over.
 *
 * @param earlierNames of the columns that keep their values, by their new names
 * @param added the values of the other columns
 */
record AlterPlan(
        TableShape before, TableShape after, Map<String, String> earlierNames, Map<String, @Nullable String> added) {
    private static final List<String> INTEGERS = List.of("tinyint", "smallint", "mediumint", "int", "bigint");
    private static final Pattern SIZE = Pattern.compile("\\((\\d+)(?:,(\\d+))?\\)");
    private static final int MOST_BYTES_OF_A_CHARACTER = 4;

    /** Empty if the new values cannot be told from the old ones. */
    static Optional<AlterPlan> of(TableShape before, TableEffect.Altered alter) {
        TableShape after = alter.shape();
        if (alter.changesRows() || after.spaces().isEmpty()) {
            return Optional.empty();
        }
        var earlierNames = new HashMap<String, String>();
        var added = new HashMap<String, @Nullable String>();
        for (int i = 0; i < after.fields().size(); i++) {
            Field field = after.fields().get(i);
            Origin origin = alter.origins().get(i);
            Field old = origin.column() == null
                    ? null
                    : before.field(origin.column()).orElse(null);
            boolean nameWasTaken = before.field(field.name())
                    .filter(taken -> !taken.equals(old))
                    .isPresent();
            if (nameWasTaken) {
                return Optional.empty();
            } else if (old == null && origin.otherwise() != null) {
                added.put(field.name(), origin.otherwise().value());
            } else if (old != null && keepsValues(old, field, alter.strict())) {
                earlierNames.put(field.name(), old.name());
            } else {
                return Optional.empty();
            }
        }
        return Optional.of(new AlterPlan(before, after, earlierNames, added));
    }

    /** Whether each row has the same key in the two. */
    boolean keepsKeys(KeySpace old, KeySpace now) {
        List<Slot> renamed = now.slots().stream()
                .map(slot -> new Slot(
                        earlierNames.getOrDefault(slot.column(), KeySpace.SURROGATE), slot.form(), slot.separator()))
                .toList();
        return old.literals().equals(now.literals())
                && old.slots().equals(renamed)
                && old.unique() == now.unique()
                && old.hasSurrogate() == now.hasSurrogate();
    }

    /** A hash has no field for a NULL. */
    boolean rewrites(Mode mode) {
        return earlierNames.size() < before.fields().size()
                || earlierNames.entrySet().stream()
                        .anyMatch(names -> !names.getKey().equals(names.getValue()))
                || added.values().stream().anyMatch(value -> value != null || mode != Mode.HASH);
    }

    /** Those that a stored row may have, whether it has been changed or not. */
    List<Field> fieldsOfEither() {
        return Stream.concat(before.fields().stream(), after.fields().stream()).toList();
    }

    Map<String, @Nullable String> apply(Map<String, @Nullable String> row) {
        var changed = new HashMap<String, @Nullable String>(added);
        earlierNames.forEach((name, earlier) -> changed.put(name, row.get(row.containsKey(earlier) ? earlier : name)));
        return changed;
    }

    private static boolean keepsValues(Field old, Field now, boolean strict) {
        return old.kind() == now.kind()
                && (strict || now.nullable() || !old.nullable())
                && (old.numbered() || !now.numbered())
                && (Objects.equals(old.charset(), now.charset())
                        || (old.charset() != null && "utf8mb4".equals(now.charset())))
                && (old.type().equals(now.type()) || widens(old, now));
    }

    private static boolean widens(Field old, Field now) {
        return switch (old.kind()) {
            case INTEGER -> {
                int from = INTEGERS.indexOf(old.baseType());
                int to = INTEGERS.indexOf(now.baseType());
                yield from >= 0 && (isUnsigned(old) == isUnsigned(now) ? to >= from : isUnsigned(old) && to > from);
            }
            case DECIMAL ->
                size(old, 2) == size(now, 2) && size(old, 1) <= size(now, 1) && (isUnsigned(old) || !isUnsigned(now));
            case TEXT, BYTES -> {
                // CHAR drops trailing spaces, and BINARY pads.
                boolean fixed = now.baseType().equals("binary")
                        || (now.baseType().equals("char") && !old.baseType().equals("char"));
                int perCharacter =
                        now.baseType().endsWith("text") && !old.baseType().endsWith("text")
                                ? MOST_BYTES_OF_A_CHARACTER
                                : 1;
                yield !fixed && capacity(old) > 0 && capacity(old) * perCharacter <= capacity(now);
            }
            case LABELS -> old.baseType().equals(now.baseType()) && keepsLabels(old, now);
            case FLOAT, DOUBLE, DATE, TIME, DATETIME, TIMESTAMP, JSON -> false;
        };
    }

    /** The labels of a SET's value are in the order of its type's. */
    private static boolean keepsLabels(Field old, Field now) {
        List<String> labels = TypeLabels.of(old.type());
        var kept = new ArrayList<>(TypeLabels.of(now.type()));
        kept.retainAll(labels);
        return old.baseType().equals("set") ? kept.equals(labels) : kept.containsAll(labels);
    }

    /** In characters for CHAR and VARCHAR, and otherwise in bytes. It is 0 for a type that is no string. */
    private static long capacity(Field field) {
        return switch (field.baseType()) {
            case "char", "varchar", "binary", "varbinary" -> size(field, 1);
            case "tinytext", "tinyblob" -> 0xFF;
            case "text", "blob" -> 0xFFFF;
            case "mediumtext", "mediumblob" -> 0xFF_FFFF;
            case "longtext", "longblob" -> 0xFFFF_FFFFL;
            default -> 0;
        };
    }

    private static int size(Field field, int which) {
        Matcher size = SIZE.matcher(field.type());
        return size.find() && size.group(which) != null ? Integer.parseInt(size.group(which)) : 0;
    }

    private static boolean isUnsigned(Field field) {
        return field.type().contains("unsigned");
    }
}

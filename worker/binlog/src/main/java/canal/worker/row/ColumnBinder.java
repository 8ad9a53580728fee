package canal.worker.row;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gives each column of a table map its name, its type and its position in the key. */
final class ColumnBinder {
    private static final Pattern HASH_COLUMN = Pattern.compile("DB_ROW_HASH_\\d+");
    private static final String FUNCTIONAL_INDEX_COLUMN = "!hidden!";
    private static final List<String> IMPLICIT_KEYS = List.of("__#alibaba_rds_row_id#__", "_drds_implicit_id_");

    /** The name of a hidden column of the server's. No column of a user's can have it. */
    private static final String INTERNAL = "";

    private final TableMap map;
    private final List<TableMapColumn> logged;
    private final Predicate<String> keepsColumn;

    ColumnBinder(TableMap map, Predicate<String> keepsColumn) {
        this.map = map;
        this.logged = map.columns();
        this.keepsColumn = keepsColumn;
    }

    List<Column> columns(@Nullable TableDefinition definition) {
        if (map.hasFullMetadata()) {
            return byName(definition == null ? List.of() : definition.columns());
        }
        if (definition == null) {
            throw unknown("the definition of " + map.name());
        }
        return byPosition(definition);
    }

    List<Column> unnamed() {
        return IntStream.range(0, logged.size())
                .mapToObj(index -> internal(index, typeOf(logged.get(index))))
                .toList();
    }

    boolean confirms(TableDefinition definition) {
        List<ColumnDefinition> defined = definition.columns();
        List<TableMapColumn> own =
                logged.stream().filter(column -> !isInternal(column)).toList();
        boolean keyIsPromoted = keyIsPromoted(defined);
        return own.size() == defined.size()
                && IntStream.range(0, own.size()).allMatch(i -> {
                    ColumnDefinition column = defined.get(i);
                    return column.name().equals(own.get(i).name)
                            && (keyIsPromoted || column.key() == (own.get(i).keyPosition > 0))
                            && DeclaredType.of(column)
                                    .flatMap(type -> fitting(type, own.get(i)))
                                    .isPresent();
                });
    }

    private List<Column> byPosition(TableDefinition definition) {
        List<ColumnDefinition> defined = definition.columns();
        long keyColumns = defined.stream().filter(ColumnDefinition::key).count();
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < Math.min(defined.size(), logged.size()); i++) {
            ColumnDefinition column = defined.get(i);
            DeclaredType declared = DeclaredType.of(column).orElseThrow(() -> unsupported(map.name(), column));
            TableMapColumn loggedColumn = logged.get(i);
            DeclaredType type = fitting(declared, loggedColumn)
                    .orElseThrow(() -> mismatch("column %s is defined as %s, but was logged as %s"
                            .formatted(column.name(), declared, describe(loggedColumn))));
            int keyPosition = column.key() && keyColumns == 1 ? 1 : column.keyPosition();
            columns.add(column(i, column.name(), type, keyOf(column.key()), keyPosition, column));
        }
        if (defined.size() > logged.size()) {
            throw mismatch("its rows have %d columns, and so lack column %s"
                    .formatted(logged.size(), defined.get(logged.size()).name()));
        }
        for (int i = defined.size(); i < logged.size(); i++) {
            columns.add(unlisted(i, definition));
        }
        return columns;
    }

    private Optional<DeclaredType> fitting(DeclaredType declared, TableMapColumn column) {
        return Utf8Alias.readings(declared, map.server())
                .filter(reading -> ColumnTypeCheck.fits(reading, column))
                .findFirst();
    }

    /**
     * A column after the defined ones is accepted only if the definition allows for a hidden column of the server's.
     */
    private Column unlisted(int index, TableDefinition definition) {
        List<ColumnDefinition> defined = definition.columns();
        int extra = logged.size() - defined.size();
        TableMapColumn column = logged.get(index);
        if (column.type == BinlogType.LONGLONG) {
            DeclaredType type = typeOf(column);
            if (extra <= definition.hashedKeys()) {
                return internal(index, type);
            }
            if (extra == 1
                    && definition.implicitKey() != null
                    && defined.stream().noneMatch(ColumnDefinition::key)) {
                return implicitKey(index, definition.implicitKey(), type);
            }
        }
        throw mismatch("it has %d columns, but its rows have %d, and column number %d was logged as %s"
                .formatted(defined.size(), logged.size(), index + 1, describe(column)));
    }

    private List<Column> byName(List<ColumnDefinition> defined) {
        Map<String, ColumnDefinition> definitions =
                defined.stream().collect(toMap(ColumnDefinition::name, column -> column, (first, _) -> first));
        boolean keyIsPromoted = keyIsPromoted(defined);
        List<Column> columns = new ArrayList<>();
        for (TableMapColumn column : logged) {
            int index = columns.size();
            String name = requireNonNull(column.name);
            ColumnDefinition definition = definitions.get(name);
            if (definition == null && isInternal(column)) {
                columns.add(internal(index, typeOf(column)));
            } else if (definition == null && IMPLICIT_KEYS.contains(name)) {
                columns.add(implicitKey(index, name, typeOf(column)));
            } else {
                Optional<DeclaredType> declared = Optional.ofNullable(definition)
                        .flatMap(DeclaredType::of)
                        .flatMap(candidate -> fitting(candidate, column));
                DeclaredType type = declared.orElseGet(() -> typeWithoutDefinition(column));
                int keyPosition = keyIsPromoted ? 0 : column.keyPosition;
                columns.add(column(
                        index,
                        name,
                        type,
                        keyOf(keyPosition > 0),
                        keyPosition,
                        declared.isEmpty() ? null : definition));
            }
        }
        return columns;
    }

    /**
     * A server logs a unique key as primary when the table has no other. Only a definition that is current can tell.
     */
    private boolean keyIsPromoted(List<ColumnDefinition> defined) {
        List<String> loggedNames = logged.stream()
                .filter(column -> !isInternal(column))
                .map(column -> requireNonNull(column.name))
                .toList();
        return defined.stream().noneMatch(ColumnDefinition::key)
                && defined.stream().map(ColumnDefinition::name).toList().equals(loggedNames);
    }

    private boolean isInternal(TableMapColumn column) {
        String name = requireNonNull(column.name);
        return map.server().mariaDb()
                ? column.type == BinlogType.LONGLONG
                        && HASH_COLUMN.matcher(name).matches()
                : name.startsWith(FUNCTIONAL_INDEX_COLUMN);
    }

    private DeclaredType typeWithoutDefinition(TableMapColumn column) {
        boolean fractionUnknown = switch (column.type) {
            case OLD_TIME, OLD_DATETIME, OLD_TIMESTAMP -> map.server().mariaDb();
            default -> false;
        };
        if (fractionUnknown
                || (column.type.isString() && column.charset == null)
                || (column.type.isNumber() && column.unsigned == null)) {
            throw unknown("the type of column %s of %s".formatted(column.name, map.name()));
        }
        return typeOf(column);
    }

    private static DeclaredType typeOf(TableMapColumn column) {
        return DeclaredType.parse(TableMapTypeNames.of(column), column.charset).orElseThrow();
    }

    private static Column.Key keyOf(boolean declared) {
        return declared ? Column.Key.DECLARED : Column.Key.NONE;
    }

    private Column implicitKey(int index, String name, DeclaredType type) {
        return column(index, name, type, Column.Key.IMPLICIT, 1, null);
    }

    private Column internal(int index, DeclaredType type) {
        return column(index, INTERNAL, type, Column.Key.NONE, 0, null);
    }

    /** @param definition null unless there is one that fits the table map */
    private Column column(
            int index,
            String name,
            DeclaredType type,
            Column.Key key,
            int keyPosition,
            @Nullable ColumnDefinition definition) {
        TableMapColumn column = logged.get(index);
        boolean delivered = !name.equals(INTERNAL) && keepsColumn.test(name);
        return new Column(
                index,
                name,
                type.type(),
                key == Column.Key.IMPLICIT ? type.type().sqlName() : type.spelling(),
                key,
                delivered,
                StorageFormatResolver.of(column, Utf8Alias.forReading(type, map.server())),
                keyPosition,
                column.nullable,
                delivered && definition != null ? definition.defaultValue() : ColumnDefault.UNKNOWN,
                Labels.of(type, column, definition == null ? null : definition.charset()));
    }

    private static String describe(TableMapColumn column) {
        if (!column.type.isString() || column.charset != null) {
            return typeOf(column).toString();
        }
        return "text or bytes the size of " + TableMapTypeNames.of(column);
    }

    private Problem mismatch(String how) {
        return new Problem(
                Reason.SCHEMA_MISMATCH,
                "The rows of %s do not fit its known definition: %s. The table may have been changed with sql_log_bin=0."
                                .formatted(map.name(), how)
                        + " Exclude the table to pass these rows; binlog_row_metadata=FULL keeps it from recurring.");
    }

    private static Problem unknown(String what) {
        return new Problem(
                Reason.SCHEMA_UNKNOWN,
                "Neither the binlog nor the schema history gives " + what + ". Grant the user SELECT on the table, or"
                        + " exclude it.");
    }

    static Problem unsupported(TableName table, ColumnDefinition column) {
        return new Problem(
                Reason.SCHEMA_UNKNOWN,
                "This version cannot read column %s of %s, which has type %s and character set %s. Exclude the table."
                        .formatted(column.name(), table, column.type(), column.charset()));
    }
}

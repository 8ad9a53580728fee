package canal.worker.schema;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.mysql.ServerVersion;
import canal.worker.schema.sql.ColumnClause;
import canal.worker.schema.sql.ColumnClause.Attribute;
import canal.worker.schema.sql.DdlClause;
import canal.worker.schema.sql.DefaultClause;
import canal.worker.schema.sql.DefaultClause.Form;
import canal.worker.schema.sql.SqlDialect;
import com.google.common.base.Utf8;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out the nullability and the default of columns. What is not certain becomes unknown, and nothing here throws. */
record ColumnDetails(ServerVersion server) {
    /** Adds what a row of {@code information_schema.COLUMNS} says. */
    ColumnDefinition read(
            ColumnDefinition column,
            String isNullable,
            @Nullable String shownDefault,
            String extra,
            String generation) {
        ColumnDefinition known = column.with(isNullable.equals("NO") ? Nullability.NOT_NULL : Nullability.NULLABLE);
        if (extra.contains("auto_increment")) {
            return known.with(ColumnDefault.AUTO_INCREMENT);
        }
        if (extra.contains("VIRTUAL GENERATED") || extra.contains("STORED GENERATED")) {
            return known.with(ColumnDefault.of(ColumnDefault.Kind.GENERATED, decodedOnce(generation)));
        }
        return withDefault(known, shownDefault == null ? DefaultClause.NULL : shown(column, shownDefault, extra));
    }

    /** MySQL 8 shows each byte of an expression's UTF-8 as a character of its own. */
    private static String decodedOnce(String expression) {
        byte[] bytes = expression.getBytes(ISO_8859_1);
        return ISO_8859_1.newEncoder().canEncode(expression) && Utf8.isWellFormed(bytes)
                ? new String(bytes, UTF_8)
                : expression;
    }

    /** MariaDB shows a default as SQL, and MySQL shows most literals without quotes. */
    private DefaultClause shown(ColumnDefinition column, String text, String extra) {
        boolean holdsTime = isTimestamp(column) || column.type().startsWith("datetime");
        if (!server.mariaDb() && holdsTime && text.matches("CURRENT_TIMESTAMP(?:\\(\\d\\))?")) {
            return DefaultClause.CURRENT_TIMESTAMP;
        }
        if (extra.contains("DEFAULT_GENERATED")) {
            return DefaultClause.EXPRESSION;
        }
        return server.mariaDb() || column.type().startsWith("bit(")
                ? DefaultClause.parse(text, new SqlDialect(server, 0))
                : new DefaultClause(Form.STRING, text);
    }

    /**
     * Adds what a column's clause in CREATE or ALTER says.
     *
     * @param explicitTimestamps the statement's {@code explicit_defaults_for_timestamp}, or null if it was not logged
     */
    ColumnDefinition stated(ColumnDefinition column, ColumnClause clause, @Nullable Boolean explicitTimestamps) {
        ColumnDefinition known = column.with(nullability(column, clause, explicitTimestamps));
        if (clause.has(Attribute.AUTO_INCREMENT) || clause.has(Attribute.SERIAL)) {
            return known.with(ColumnDefault.AUTO_INCREMENT);
        }
        DefaultClause value = clause.defaultValue();
        if (clause.has(Attribute.GENERATED) || clause.has(Attribute.ROW_START) || clause.has(Attribute.ROW_END)) {
            return known.with(ColumnDefault.of(ColumnDefault.Kind.GENERATED, value == null ? "" : value.text()));
        }
        if (value == null) {
            // Some servers give a column with ON UPDATE the zero date as its default.
            boolean implied = clause.has(Attribute.ON_UPDATE) && known.nullability() != Nullability.NULLABLE;
            value = implied ? DefaultClause.UNCLEAR : DefaultClause.NULL;
        }
        return withDefault(known, value);
    }

    private static Nullability nullability(
            ColumnDefinition column, ColumnClause clause, @Nullable Boolean explicitTimestamps) {
        boolean notNull =
                clause.has(Attribute.NOT_NULL) || clause.has(Attribute.AUTO_INCREMENT) || clause.has(Attribute.SERIAL);
        if (clause.has(Attribute.ROW_START) || clause.has(Attribute.ROW_END)) {
            return Nullability.UNKNOWN;
        }
        if (clause.has(Attribute.NULL)) {
            return notNull ? Nullability.UNKNOWN : Nullability.NULLABLE;
        }
        if (notNull) {
            return Nullability.NOT_NULL;
        }
        if (!isTimestamp(column) || Boolean.TRUE.equals(explicitTimestamps)) {
            return Nullability.NULLABLE;
        }
        return explicitTimestamps == null || clause.has(Attribute.GENERATED)
                ? Nullability.UNKNOWN
                : Nullability.NOT_NULL;
    }

    /** Carries the details over to the column that CONVERT TO CHARACTER SET has made of another. */
    ColumnDefinition converted(ColumnDefinition old, ColumnDefinition column) {
        ColumnDefinition known = column.with(old.nullability()).with(old.defaultValue());
        return old.charset() != null && old.defaultValue().kind() == ColumnDefault.Kind.LITERAL
                ? withDefault(
                        known, new DefaultClause(Form.STRING, old.defaultValue().text()))
                : known;
    }

    /**
     * Applies the SET DEFAULT and DROP DEFAULT among an ALTER's clauses.
     *
     * @param certain false if they may or may not have taken effect, or if other clauses change the same column
     * @param oldName the column's name before the ALTER
     */
    ColumnDefinition altered(ColumnDefinition column, String oldName, List<DdlClause> clauses, boolean certain) {
        List<DefaultClause> values = clauses.stream()
                .filter(DdlClause.ChangeDefault.class::isInstance)
                .map(DdlClause.ChangeDefault.class::cast)
                .filter(change -> change.column().equalsIgnoreCase(oldName)
                        || change.column().equalsIgnoreCase(column.name()))
                .map(DdlClause.ChangeDefault::value)
                .toList();
        if (values.isEmpty() || mayIgnoreNewDefault(column)) {
            return column;
        }
        return withDefault(column, certain && values.size() == 1 ? values.getFirst() : DefaultClause.UNCLEAR);
    }

    /** The same for an ALTER that changes nothing else about any column. */
    TableDefinition altered(TableDefinition table, List<DdlClause> clauses, boolean certain) {
        return table.withColumns(table.columns().stream()
                .map(column -> altered(column, column.name(), clauses, certain))
                .toList());
    }

    /** Servers accept SET DEFAULT for a column that they fill themselves. One of unknown default may be such a column. */
    private static boolean mayIgnoreNewDefault(ColumnDefinition column) {
        return switch (column.defaultValue().kind()) {
            case AUTO_INCREMENT, GENERATED -> true;
            case UNKNOWN -> column.nullability() != Nullability.NULLABLE;
            case NONE, LITERAL, CURRENT_TIMESTAMP, EXPRESSION -> false;
        };
    }

    private ColumnDefinition withDefault(ColumnDefinition column, DefaultClause value) {
        return withImpliedDefault(column.with(
                switch (value.form()) {
                    case NULL -> ColumnDefault.NONE;
                    case NUMBER, STRING, BITS -> literal(column, value);
                    case CURRENT_TIMESTAMP -> ColumnDefault.CURRENT_TIMESTAMP;
                    case EXPRESSION -> ColumnDefault.EXPRESSION;
                    case UNCLEAR -> ColumnDefault.UNKNOWN;
                }));
    }

    /** Without {@code explicit_defaults_for_timestamp}, any ALTER may give a default to a TIMESTAMP that is NOT NULL. */
    static ColumnDefinition withImpliedDefault(ColumnDefinition column) {
        boolean mayGetOne = isTimestamp(column)
                && column.nullability() != Nullability.NULLABLE
                && column.defaultValue().equals(ColumnDefault.NONE);
        return mayGetOne ? column.with(ColumnDefault.UNKNOWN) : column;
    }

    private ColumnDefault literal(ColumnDefinition column, DefaultClause value) {
        // Outside strict mode, MySQL accepts a default for TEXT and ignores it.
        boolean ignored = !server.mariaDb() && column.type().endsWith("text");
        String text = ignored ? null : DefaultLiterals.spell(value, column);
        return text == null ? ColumnDefault.UNKNOWN : ColumnDefault.literal(text);
    }

    static boolean areMissing(ColumnDefinition column) {
        boolean inputsUnknown = column.defaultValue().equals(ColumnDefault.GENERATED);
        return ((column.nullability() == Nullability.UNKNOWN || inputsUnknown) && !isTimestamp(column))
                || (column.key() && column.keyPosition() == 0);
    }

    private static boolean isTimestamp(ColumnDefinition column) {
        return column.type().startsWith("timestamp");
    }
}

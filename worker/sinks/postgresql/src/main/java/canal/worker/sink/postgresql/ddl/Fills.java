package canal.worker.sink.postgresql.ddl;

import canal.worker.binlog.QueryEvent;
import canal.worker.binlog.ZoneOffsets;
import canal.worker.row.DataType;
import canal.worker.schema.ColumnDefault;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.Nullability;
import canal.worker.schema.sql.DefaultClause;
import canal.worker.sink.postgresql.mapping.DefaultValues;
import canal.worker.sink.postgresql.mapping.DefaultValues.Value;
import canal.worker.sink.postgresql.mapping.SourceType;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What one ALTER has put into a new column of the rows that were there. */
record Fills(QueryEvent event, long epochSeconds) {
    private static final DateTimeFormatter SECONDS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

    /**
     * Empty if the log does not say.
     *
     * @param written the default as the statement has it
     */
    Optional<Value> of(ColumnDefinition column, @Nullable DefaultClause written) {
        if (written != null
                && written.form() == DefaultClause.Form.STRING
                && column.defaultValue().kind() == ColumnDefault.Kind.UNKNOWN
                && SourceType.of(column).type() == DataType.TIMESTAMP) {
            return instant(written.text()).map(Value::new);
        }
        if (column.defaultValue().kind() == ColumnDefault.Kind.CURRENT_TIMESTAMP) {
            return now(SourceType.of(column)).map(Value::new);
        }
        if (column.defaultValue().kind() == ColumnDefault.Kind.NONE && column.nullability() == Nullability.UNKNOWN) {
            return Optional.empty();
        }
        return DefaultValues.of(column.type(), column.defaultValue(), column.nullability() == Nullability.NULLABLE);
    }

    /** How far the session was ahead of UTC, if that is known and the same on every day. */
    @Nullable
    Integer zoneSeconds() {
        OptionalInt seconds = zoneBetween(0, Long.MAX_VALUE);
        return seconds.isPresent() ? seconds.getAsInt() : null;
    }

    /** A definition lacks such a default, because it is written in the zone of one session. */
    private Optional<String> instant(String literal) {
        try {
            var local = LocalDateTime.parse(literal, SECONDS);
            long day = local.toLocalDate().toEpochDay();
            return zoneBetween(day - 1, day + 2).stream()
                    .mapToObj(zone -> SECONDS.format(local.minusSeconds(zone)))
                    .findFirst();
        } catch (DateTimeParseException _) {
            return Optional.empty();
        }
    }

    /** A tool fills its copy of the table row by row, at times that the log does not tell. */
    private Optional<String> now(SourceType type) {
        long today = TimeUnit.SECONDS.toDays(epochSeconds);
        OptionalInt zone = type.type() == DataType.TIMESTAMP ? OptionalInt.of(0) : zoneBetween(today, today + 1);
        if (event.isRestated()
                || zone.isEmpty()
                || (type.type() != DataType.TIMESTAMP && type.type() != DataType.DATETIME)) {
            return Optional.empty();
        }
        String fraction = "%06d".formatted(event.session().microseconds()).substring(0, type.length());
        return Optional.of(
                SECONDS.format(LocalDateTime.ofEpochSecond(epochSeconds + zone.getAsInt(), 0, ZoneOffset.UTC))
                        + (fraction.isEmpty() ? "" : "." + fraction));
    }

    private OptionalInt zoneBetween(long firstDay, long lastDay) {
        ZoneOffsets system = event.session().systemZone();
        String name = event.session().timeZone();
        if (system != null && !system.shifts().isEmpty()) {
            return system.between(firstDay, lastDay);
        }
        if (name.matches("[-+]\\d\\d:\\d\\d") || name.equals("UTC")) {
            return OptionalInt.of(name.equals("UTC") ? 0 : ZoneOffset.of(name).getTotalSeconds());
        }
        return OptionalInt.empty();
    }
}

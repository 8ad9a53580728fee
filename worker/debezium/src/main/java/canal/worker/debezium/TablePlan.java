package canal.worker.debezium;

import canal.worker.debezium.connect.ConnectField;
import canal.worker.debezium.connect.ConnectSchema;
import canal.worker.debezium.connect.Converter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.TableLayout;
import canal.worker.schema.TableName;
import canal.worker.schema.TableTraits;
import canal.worker.sink.route.MessageRoute;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that is prepared for one version of a table. Thread-safe. */
final class TablePlan {
    final TableName name;
    final byte[] database;
    final byte[] table;
    final MessageRoute route;
    final ColumnField[] columns;
    final List<Column> keyColumns;
    final ColumnField[] key;

    /** The columns that may be NULL and have a default. */
    final ColumnField[] hidingNull;

    /** Null if the table has no key. */
    final Converter.@Nullable Wrapping keyWrapping;

    private final DebeziumFormat format;
    private final TableTraits traits;

    // Each is made at its first use, so that no schema is registered that no message has. Two threads may both make
    // one.
    private volatile Converter.@Nullable Wrapping value;
    private volatile Converter.@Nullable Wrapping valueShowingNull;
    private volatile Converter.@Nullable Wrapping deletedRow;
    private volatile ColumnField @Nullable [] headerKey;

    TablePlan(DebeziumFormat format, TableLayout layout, TableTraits traits, MessageRoute route) {
        this.format = format;
        this.traits = traits;
        this.route = route;
        name = layout.name();
        database = Envelope.utf8(name.schema());
        table = Envelope.utf8(name.table());
        columns = layout.columns().stream()
                .filter(Column::delivered)
                .map(column -> format.mapping().of(column, traits))
                .toArray(ColumnField[]::new);
        requireDistinctNames();
        hidingNull = format.isAvro() || !format.options().valueSchemas()
                ? new ColumnField[0]
                : Arrays.stream(columns).filter(ColumnField::hidesNull).toArray(ColumnField[]::new);
        keyColumns = format.keys().of(layout, traits);
        key = keyColumns.stream()
                .map(column -> format.mapping().of(column, traits))
                .toArray(ColumnField[]::new);
        keyWrapping = key.length == 0 ? null : format.converter().wrapKeys(route.topic(), this::keySchema);
    }

    /**
     * @param showsNull whether one of {@link #hidingNull} is NULL. A consumer's converter would read the default, so the
     *     schema of such a message has none
     */
    Converter.Wrapping value(boolean showsNull) {
        Converter.Wrapping wrapping = showsNull ? valueShowingNull : value;
        if (wrapping == null) {
            wrapping = wrapValues(() -> valueSchema(showsNull));
            if (showsNull) {
                valueShowingNull = wrapping;
            } else {
                value = wrapping;
            }
        }
        return wrapping;
    }

    /** For a flattened delete, which is a null in place of the row. */
    Converter.Wrapping deletedRow() {
        Converter.Wrapping wrapping = deletedRow;
        if (wrapping == null) {
            wrapping = wrapValues(() -> rowSchema(false, List.of()).orNull());
            deletedRow = wrapping;
        }
        return wrapping;
    }

    /** The key as a header spells it. */
    ColumnField[] headerKey() {
        ColumnField[] fields = headerKey;
        if (fields == null) {
            fields = keyColumns.stream()
                    .map(column -> format.headerMapping().of(column, traits))
                    .toArray(ColumnField[]::new);
            headerKey = fields;
        }
        return fields;
    }

    private Converter.Wrapping wrapValues(Supplier<ConnectSchema> schema) {
        return format.converter().wrapValues(route.topic(), schema);
    }

    private ConnectSchema keySchema() {
        return ConnectSchema.struct(
                format.schemaName(name, "Key"),
                0,
                Arrays.stream(key).map(ColumnField::field).toList());
    }

    private ConnectSchema valueSchema(boolean showsNull) {
        Flattening flattening = format.flattening();
        if (flattening != null) {
            return rowSchema(showsNull, flattening.extraFields());
        }
        ConnectSchema row = rowSchema(showsNull, List.of()).orNull();
        var fields = new ArrayList<>(
                List.of(row.field("before"), row.field("after"), EnvelopeField.SOURCE, EnvelopeField.TRANSACTION));
        fields.addAll(EnvelopeField.fieldsOf(EnvelopeField.Block.ENVELOPE));
        return ConnectSchema.struct(format.schemaName(name, "Envelope"), 2, fields);
    }

    private ConnectSchema rowSchema(boolean showsNull, List<ConnectField> extra) {
        Stream<ConnectField> own = Arrays.stream(columns)
                .map(mapped -> showsNull && mapped.hidesNull()
                        ? mapped.field()
                                .schema()
                                .withDefault(null)
                                .field(mapped.field().name())
                        : mapped.field());
        return ConnectSchema.struct(
                format.schemaName(name, "Value"),
                0,
                Stream.concat(own, extra.stream()).toList());
    }

    private void requireDistinctNames() {
        var owners = new HashMap<String, String>();
        if (format.flattening() != null) {
            format.flattening().extraFields().forEach(field -> owners.put(field.name(), "debezium.flatten"));
        }
        for (ColumnField mapped : columns) {
            String other = owners.put(
                    mapped.field().name(), "column " + mapped.column().name());
            if (other != null) {
                throw new Problem(
                        Reason.INVALID_SPEC,
                        "Column %s of %s and %s both give a field named %s. Set debezium.fieldNames to AvroUnicode, rename the added field, or exclude the column."
                                .formatted(
                                        mapped.column().name(),
                                        name,
                                        other,
                                        mapped.field().name()));
            }
        }
    }
}

package canal.worker.debezium;

import canal.api.DebeziumSpec;
import canal.worker.debezium.connect.ConnectField;
import canal.worker.debezium.connect.ConnectSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What a flattened row has beside its columns.
 *
 * @param fields to add to the row
 * @param headers to add to the message
 */
record Flattening(DebeziumSpec.Deletes deletes, List<Added> fields, List<Added> headers) {
    static final ConnectField DELETED = ConnectSchema.STRING.orNull().field("__deleted");

    record Added(EnvelopeField from, ConnectField as) {}

    /** @param names for the fields that are added */
    static Flattening of(DebeziumSpec.Flatten spec, NameAdjuster names) {
        return new Flattening(
                spec.deletes(),
                added(spec.addFields(), name -> names.field(spec.addFieldsPrefix() + name)),
                added(spec.addHeaders(), name -> spec.addHeadersPrefix() + name));
    }

    /** Whether a delete is the old row, and each row says whether it was deleted. */
    boolean rewrites() {
        return deletes == DebeziumSpec.Deletes.REWRITE || deletes == DebeziumSpec.Deletes.REWRITE_WITH_TOMBSTONE;
    }

    List<ConnectField> extraFields() {
        return Stream.concat(
                        rewrites() ? Stream.of(DELETED) : Stream.empty(),
                        fields.stream().map(Added::as))
                .toList();
    }

    private static List<Added> added(List<String> entries, UnaryOperator<String> naming) {
        var added = new ArrayList<Added>();
        for (String entry : entries) {
            String[] parts = entry.strip().split(":", 2);
            EnvelopeField from = EnvelopeField.named(parts[0]);
            String name = parts.length > 1 ? parts[1] : parts[0].replace('.', '_');
            added.add(new Added(
                    from, from.field().schema().withDefault(null).orNull().field(naming.apply(name))));
        }
        return List.copyOf(added);
    }
}

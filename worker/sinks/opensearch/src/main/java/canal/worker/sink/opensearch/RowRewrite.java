package canal.worker.sink.opensearch;

import static canal.worker.sink.opensearch.Alteration.folded;

import canal.worker.format.typed.ValueKind;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Makes the rows of a table's new shape from those of its earlier one. */
final class RowRewrite {
    /** A field's new value, or empty if that is not known. */
    private interface Rule {
        Optional<String> apply(Row row);
    }

    private final Map<String, Rule> rules = new LinkedHashMap<>();
    private final Alteration alteration;
    private final Conversion.Zone zone;
    private boolean changesValues;
    private boolean fills;
    private boolean mayReplaceNulls;

    /** @param shared whether another source may have made the same change already, so that some rows have its values */
    RowRewrite(Index.Copy copy, Shape to, Alteration alteration, Conversion.Zone zone, boolean shared) {
        this.alteration = alteration;
        this.zone = zone;
        Shape from = copy.shape();
        var kept = new HashSet<Field>();
        for (Field field : to.fields()) {
            String name = folded(field.column());
            Optional<Field> origin =
                    from.column(alteration.renamed().getOrDefault(name, name)).or(() -> from.column(name));
            boolean added = alteration.added().contains(name)
                    && !(alteration.ifMissing().contains(name) && origin.isPresent());
            if (added && shared) {
                origin.ifPresent(kept::add);
                Optional<String> value = fill(field);
                rules.put(field.name(), row -> row.has(field.name()) ? Optional.of(row.get(field.name())) : value);
            } else if (added) {
                Optional<String> value = fill(field);
                rules.put(field.name(), _ -> value);
            } else if (origin.filter(old -> !copy.leftOut().contains(old.name()))
                    .isPresent()) {
                kept.add(origin.get());
                rules.put(field.name(), carry(origin.get(), field));
            } else if (origin.isPresent() || to.key().contains(field.name())) {
                changesValues = true;
                rules.put(field.name(), _ -> Optional.empty());
            }
        }
        changesValues |=
                !kept.containsAll(copy.stored().fields()) || !from.key().equals(to.key());
    }

    /** Whether any document may come out other than it is. */
    boolean isNeeded() {
        return changesValues || fills || mayReplaceNulls;
    }

    /** Whether it does more than fill new columns. */
    boolean changesValues() {
        return changesValues;
    }

    /** @param unknown is told of each field whose value is not known, which is left out */
    Row apply(Row row, Consumer<String> unknown) {
        var fields = new LinkedHashMap<String, String>();
        rules.forEach((name, rule) ->
                rule.apply(row).ifPresentOrElse(value -> fields.put(name, value), () -> unknown.accept(name)));
        return new Row(fields);
    }

    private Optional<String> fill(Field field) {
        String name = folded(field.column());
        String local = alteration.localTimes().get(name);
        Optional<String> value = Optional.ofNullable(alteration.values().get(name))
                .or(() -> local == null
                        ? Optional.empty()
                        : Conversion.time(local.replace(' ', 'T'), ValueKind.DATETIME, field, zone))
                .or(() -> alteration.clocks().contains(name)
                        ? Conversion.clock(alteration.epochMicros(), field, zone)
                        : Optional.empty());
        fills |= !value.equals(Optional.of(Json.NULL));
        return value;
    }

    private Rule carry(Field from, Field to) {
        String name = folded(to.column());
        boolean same = to.widens(from);
        boolean lenient = alteration.lenient() && alteration.restated().contains(name);
        boolean cut = lenient
                && !same
                && (to.kind() != from.kind() || to.capacity() < from.capacity() || to.unsigned() != from.unsigned());
        boolean opaque = alteration.opaque().contains(name) || cut || (!same && (from.blurred() || to.blurred()));
        // Outside strict mode the server gives a NULL some other value.
        boolean replacesNulls = lenient && alteration.required().contains(name);
        mayReplaceNulls |= replacesNulls;
        changesValues |= opaque || !same || !from.name().equals(to.name());
        return row -> {
            String value = row.get(from.name());
            if (value.equals(Json.NULL)) {
                return Optional.of(value)
                        .filter(_ -> !replacesNulls && !alteration.opaque().contains(name));
            }
            if (opaque) {
                return Optional.empty();
            }
            return same ? Optional.of(value) : Conversion.convert(value, from, to, zone);
        };
    }
}

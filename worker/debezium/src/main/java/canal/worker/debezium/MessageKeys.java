package canal.worker.debezium;

import canal.api.DebeziumSpec;
import canal.worker.bytes.ByteWriter;
import canal.worker.filter.TablePatterns;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.RowReader;
import canal.worker.row.TableLayout;
import canal.worker.schema.TableTraits;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Chooses the columns of a table's message key. Immutable. */
final class MessageKeys {
    private final List<DebeziumSpec.KeyColumns> rules;
    private final TablePatterns patterns;

    MessageKeys(List<DebeziumSpec.KeyColumns> rules) {
        this.rules = rules;
        patterns = new TablePatterns(
                rules.stream().map(DebeziumSpec.KeyColumns::tables).toList());
    }

    /** None unless all of them are delivered, since a part of a key does not tell rows apart. */
    List<Column> of(TableLayout layout, TableTraits traits) {
        OptionalInt rule = rules.isEmpty()
                ? OptionalInt.empty()
                : patterns.firstMatch(layout.name().toString());
        if (rule.isPresent()) {
            return rules.get(rule.getAsInt()).columns().stream()
                    .map(name -> delivered(layout, name)
                            .orElseThrow(() -> new Problem(
                                    Reason.INVALID_SPEC,
                                    "debezium.keyColumns names the column %s, which %s does not deliver. Correct the name, or narrow the rule's tables."
                                            .formatted(name, layout.name()))))
                    .map(column -> requireDistinguishing(column, layout))
                    .distinct()
                    .toList();
        }
        List<String> names = layout.columns().stream()
                .filter(Column::isKey)
                .sorted(Comparator.comparingInt(Column::keyPosition))
                .map(Column::name)
                .toList();
        if (names.isEmpty() && traits.uniqueKey() != null) {
            names = traits.uniqueKey().columns();
        }
        List<Column> key =
                names.stream().flatMap(name -> delivered(layout, name).stream()).toList();
        return key.size() == names.size() ? key : List.of();
    }

    /** Whether the current row, of an update, has another key than before. */
    static boolean hasChanged(List<Column> key, RowReader rows, ByteWriter scratch) {
        for (int i = 0; i < key.size(); i++) {
            if (rows.after().has(key.get(i)) && rows.changed(key.get(i), scratch)) {
                return true;
            }
        }
        return false;
    }

    private static Column requireDistinguishing(Column column, TableLayout layout) {
        if (layout.rules().hasBlurred(column.name())) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "debezium.keyColumns names the column %s of %s, whose mask would give different rows one key. Mask it with a Hash of at least 20 digits, or choose other columns."
                            .formatted(column.name(), layout.name()));
        }
        return column;
    }

    private static Optional<Column> delivered(TableLayout layout, String name) {
        return layout.columns().stream()
                .filter(column -> column.delivered() && column.name().equalsIgnoreCase(name))
                .findFirst();
    }
}

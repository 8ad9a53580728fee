package canal.worker.schema;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;

/** Compares tracked nullability, defaults and key order with the server's. A detail may be unknown, but never wrong. */
final class DetailComparison {
    private int columns;
    private int knownNullabilities;
    private int knownDefaults;

    /** The two have the same columns. */
    List<String> differences(TableDefinition tracked, TableDefinition server) {
        var differences = new ArrayList<String>();
        for (int i = 0; i < server.columns().size(); i++) {
            ColumnDefinition ours = tracked.columns().get(i);
            ColumnDefinition theirs = server.columns().get(i);
            boolean nullabilityKnown = ours.nullability() != Nullability.UNKNOWN;
            boolean defaultKnown = !ours.defaultValue().equals(ColumnDefault.UNKNOWN)
                    && !theirs.defaultValue().equals(ColumnDefault.UNKNOWN);
            columns++;
            knownNullabilities += nullabilityKnown ? 1 : 0;
            knownDefaults += defaultKnown ? 1 : 0;
            // DDL leaves the order of a key unknown only if it lists the end of a system-versioned row's period.
            boolean keyPositionKnown =
                    ours.keyPosition() > 0 || tracked.options().versioning() == null;
            if ((keyPositionKnown && ours.keyPosition() != theirs.keyPosition())
                    || (nullabilityKnown && ours.nullability() != theirs.nullability())
                    || (defaultKnown && !comparable(ours).equals(comparable(theirs)))) {
                differences.add("%s %s of %s is %s, not %s"
                        .formatted(theirs.name(), theirs.type(), server.name(), shown(theirs), shown(ours)));
            }
        }
        return differences;
    }

    void assertMostWereKnown() {
        assertThat(knownNullabilities).as("known nullabilities").isGreaterThan(columns * 8 / 10);
        assertThat(knownDefaults).as("known defaults").isGreaterThan(columns * 7 / 10);
    }

    static String shown(ColumnDefinition column) {
        ColumnDefault value = comparable(column);
        return (column.keyPosition() + " " + column.nullability() + " " + value.kind() + " " + value.text()).strip();
    }

    /** A server spells a generated column's expression in its own way. */
    private static ColumnDefault comparable(ColumnDefinition column) {
        ColumnDefault value = column.defaultValue();
        return value.kind() == ColumnDefault.Kind.GENERATED ? ColumnDefault.GENERATED : value;
    }
}

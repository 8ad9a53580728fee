package canal.worker.sink.redis.key;

import canal.worker.schema.TableName;
import java.util.List;
import java.util.Optional;

/**
 * One version of a table, as Redis has it. The components' names are stored.
 *
 * @param identity the columns that tell its rows apart, or none
 * @param spaces one for each rule that matches it
 */
public record TableShape(TableName table, List<Field> fields, List<String> identity, List<KeySpace> spaces) {
    public Optional<Field> field(String name) {
        return fields.stream()
                .filter(field -> field.name().equalsIgnoreCase(name))
                .findFirst();
    }

    /** The columns by which a row is found: with no key, all of them. */
    public List<Field> identifying() {
        return identity.isEmpty()
                ? fields
                : identity.stream().map(name -> field(name).orElseThrow()).toList();
    }

    /** Whether some rows may have no key in that space, for a NULL. */
    public boolean mayLackKeysIn(KeySpace space) {
        return space.columns().stream()
                .flatMap(column -> field(column).stream())
                .anyMatch(Field::nullable);
    }

    public List<KeySpace> rowSpaces() {
        return spaces.stream().filter(KeySpace::keepsRows).toList();
    }

    /** Its own space for the rule that has made another version's. */
    public Optional<KeySpace> counterpartOf(KeySpace other) {
        return spaces.stream().filter(other::isOfSameRule).findFirst();
    }
}

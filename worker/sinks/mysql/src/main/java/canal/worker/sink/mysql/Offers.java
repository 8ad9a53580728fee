package canal.worker.sink.mysql;

import static java.util.Objects.requireNonNullElse;

import canal.worker.schema.sql.QualifiedName;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.List;

/**
 * The {@link Offer}s of one mark.
 *
 * @param table in the log that has the mark
 * @param from what the sender's source calls it
 * @param key the {@linkplain TargetRows#tagsOf tags} of the primary key's columns
 * @param columns those of the columns that the digests cover
 */
@JsonIgnoreProperties(ignoreUnknown = true)
record Offers(QualifiedName table, QualifiedName from, List<String> key, List<String> columns, List<Offer> rows) {
    Offers {
        table = requireNonNullElse(table, new QualifiedName("", ""));
        from = requireNonNullElse(from, new QualifiedName("", ""));
        key = List.copyOf(requireNonNullElse(key, List.of()));
        columns = List.copyOf(requireNonNullElse(columns, List.of()));
        rows = List.copyOf(requireNonNullElse(rows, List.of()));
    }

    Offers with(List<Offer> others) {
        return new Offers(table, from, key, columns, others);
    }
}

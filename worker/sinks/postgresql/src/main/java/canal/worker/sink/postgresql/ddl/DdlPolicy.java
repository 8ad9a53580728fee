package canal.worker.sink.postgresql.ddl;

import canal.api.ChangesSpec;
import canal.worker.filter.ChangeSelection;
import canal.worker.schema.sql.QualifiedName;
import java.util.List;

/**
 * What the destination's spec says of the statements to follow.
 *
 * @param sources their names, in the spec's order
 */
public record DdlPolicy(
        ChangeSelection selection, ChangesSpec changes, List<String> sources, QualifiedName bookmarkTable) {}

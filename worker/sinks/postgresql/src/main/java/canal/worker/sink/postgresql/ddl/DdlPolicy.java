package canal.worker.sink.postgresql.ddl;

import canal.api.ChangesSpec;
import canal.worker.filter.ChangeSelection;
import canal.worker.schema.sql.QualifiedName;

/**
 * What the destination's spec says of the statements to follow.
 *
 * @param severalSources whether each table may get rows from more than one server
 */
public record DdlPolicy(
        ChangeSelection selection, ChangesSpec changes, boolean severalSources, QualifiedName bookmarkTable) {}

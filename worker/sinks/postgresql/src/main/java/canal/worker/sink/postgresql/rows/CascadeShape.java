package canal.worker.sink.postgresql.rows;

import canal.worker.change.CascadePlan;
import canal.worker.sink.postgresql.mapping.TableShape;
import java.util.List;

/** @param referenced the parent's columns that its children refer to, with their names in lower case */
record CascadeShape(CascadePlan plan, List<TableShape.Field> referenced) {}

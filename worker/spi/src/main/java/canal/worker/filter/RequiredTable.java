package canal.worker.filter;

import canal.worker.schema.TableName;
import java.util.function.Predicate;

/**
 * A pattern in a sink's spec that must match a captured table, since a misspelt one would send that table's rows in the
 * wrong form.
 *
 * @param field where the manifest has it
 */
public record RequiredTable(String field, String pattern, Predicate<TableName> matches) {}

package canal.worker.sink.postgresql.ddl;

import java.util.List;

/**
 * What becomes of one logged statement.
 *
 * @param position in the binlog, as {@code file:offset}
 * @param summary the start of the statement, with no literals
 * @param micros when it ran, since 1970
 */
public record DdlPlan(String position, String summary, long micros, List<Step> steps) {}

package canal.worker.sink.postgresql.rows;

/**
 * One row's part in a statement.
 *
 * @param match holds the values by which the row is found
 * @param values holds those to store
 * @param micros when the source made the change, since 1970
 * @param count how many equal rows it stands for, in a table with no key
 */
record Edit(Row match, Row values, long micros, int count) {
    Edit(Row row, long micros) {
        this(row, row, micros, 1);
    }
}

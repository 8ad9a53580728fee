package canal.worker.sink.postgresql.rows;

/** What some changes do to a row together. In the order in which they are sent, so that a row makes way for another. */
enum Effect {
    DELETE,
    DELETE_IF_PRESENT,
    UPDATE,
    UPDATE_IF_PRESENT,
    UPSERT,
    /** An upsert from a snapshot, whose rows are nearly always new. */
    COPY,
    INSERT;

    static final Effect[] ALL = values();

    boolean updates() {
        return this == UPDATE || this == UPDATE_IF_PRESENT;
    }

    boolean deletes() {
        return this == DELETE || this == DELETE_IF_PRESENT;
    }
}

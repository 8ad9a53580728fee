package canal.worker.schema;

/** Names an entry of a catalog: a database, a table, or the temporary table of one connection. */
record Key(TableName name, long thread) {
    private static final long SHARED = -1;

    static Key of(TableName name) {
        return new Key(name, SHARED);
    }

    static Key ofDatabase(String database) {
        return of(new TableName(database, ""));
    }

    Key database() {
        return ofDatabase(name.schema());
    }

    Key temporaryOf(long threadId) {
        return new Key(name, threadId);
    }

    boolean isTable() {
        return thread == SHARED && !name.table().isEmpty();
    }
}

package canal.worker.source.shared;

/**
 * A byte of the binlog.
 *
 * @param eventStart where the event that holds it starts, since a server can send from nowhere else
 */
record Place(FileHead file, long offset, long eventStart) {
    static Place atEvent(FileHead file, long offset) {
        return new Place(file, offset, offset);
    }
}

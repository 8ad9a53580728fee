package canal.e2e.chaos;

enum Sink {
    TCP,
    /** With exactlyOnce. */
    KAFKA
}

package canal.worker.verify.compare;

/** A table cannot be compared to its end. The message says why, and holds no value of a row. */
public final class NotCompared extends RuntimeException {
    private final String why;

    public NotCompared(String why) {
        super(why, null, false, false);
        this.why = why;
    }

    @Override
    public String getMessage() {
        return why;
    }
}

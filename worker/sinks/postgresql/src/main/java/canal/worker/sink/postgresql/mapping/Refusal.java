package canal.worker.sink.postgresql.mapping;

/** The target cannot take a change. Whoever knows which change it was turns this into a problem or a dead letter. */
public final class Refusal extends RuntimeException {
    private final String why;
    private final String detail;
    private final boolean aboutRow;

    private Refusal(String why, String detail, boolean aboutRow) {
        super(why, null, false, false);
        this.why = why;
        this.detail = detail;
        this.aboutRow = aboutRow;
    }

    public static Refusal ofRow(String why) {
        return ofRow(why, "");
    }

    /** @param detail the server's own words, which may quote values */
    public static Refusal ofRow(String why, String detail) {
        return new Refusal(why, detail, true);
    }

    /** One that any row of the table would meet. */
    public static Refusal ofTable(String why) {
        return new Refusal(why, "", false);
    }

    /** A clause in lower case with no full stop at its end. It holds no value. */
    public String why() {
        return why;
    }

    public String detail() {
        return detail;
    }

    public boolean isAboutRow() {
        return aboutRow;
    }
}

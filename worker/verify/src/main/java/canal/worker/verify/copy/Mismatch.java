package canal.worker.verify.copy;

import java.util.List;

/** The target cannot hold the source's rows, so it differs whatever rows it has. */
public final class Mismatch extends RuntimeException {
    private final String finding;

    private Mismatch(String finding) {
        super(finding, null, false, false);
        this.finding = finding;
    }

    public static Mismatch noTable() {
        return new Mismatch("The target lacks the table, or hides it from the account. A backfill creates it.");
    }

    public static Mismatch noColumns(List<String> names) {
        return new Mismatch(
                "The target lacks the column%s %s. Add %s and repair the table, or leave %3$s out in tables.columns."
                        .formatted(
                                names.size() == 1 ? "" : "s",
                                String.join(", ", names),
                                names.size() == 1 ? "it" : "them"));
    }

    @Override
    public String getMessage() {
        return finding;
    }
}

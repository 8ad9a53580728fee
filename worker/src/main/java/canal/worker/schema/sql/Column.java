package canal.worker.schema.sql;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** @param charset as stated or implied by the type, or null for the table's default */
public record Column(String name, DataType type, @Nullable String charset, Set<Mark> marks) {
    public boolean has(Mark mark) {
        return marks.contains(mark);
    }

    public enum Mark {
        PRIMARY_KEY,
        UNIQUE,
        AUTO_INCREMENT,
        INVISIBLE,
        /** A foreign key, declared with the column. */
        REFERENCES,
        /** That foreign key has an action which changes rows. */
        CASCADES,
        /** WITH SYSTEM VERSIONING, which makes a new table versioned. */
        VERSIONED,
        ROW_END
    }
}

package canal.worker.schema.sql;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * @param charset as stated or implied by the type, or null for the table's default
 * @param foreignKey one that is declared with the column, if the server honours that
 * @param defaultValue null if none is stated. For a generated column its text has the names that the expression reads
 */
public record ColumnClause(
        String name,
        ParsedType type,
        @Nullable String charset,
        Set<Attribute> attributes,
        DdlClause.@Nullable AddForeignKey foreignKey,
        @Nullable DefaultClause defaultValue) {
    public boolean has(Attribute attribute) {
        return attributes.contains(attribute);
    }

    public enum Attribute {
        PRIMARY_KEY,
        UNIQUE,
        AUTO_INCREMENT,
        INVISIBLE,
        NULL,
        NOT_NULL,
        /** The type, or SERIAL DEFAULT VALUE. Both imply NOT NULL and AUTO_INCREMENT. */
        SERIAL,
        /** The type was spelt BOOL or BOOLEAN. */
        BOOLEAN,
        ON_UPDATE,
        GENERATED,
        /** WITH SYSTEM VERSIONING, which makes a new table versioned. */
        VERSIONED,
        ROW_START,
        ROW_END
    }
}

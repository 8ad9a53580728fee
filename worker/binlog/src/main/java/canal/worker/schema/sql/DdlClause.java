package canal.worker.schema.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One part of a CREATE or ALTER. A {@code conditional} one carries IF EXISTS or IF NOT EXISTS. */
public sealed interface DdlClause {
    record AddColumn(ColumnClause column, Placement placement, boolean conditional) implements DdlClause {}

    /** CHANGE and MODIFY. */
    record ChangeColumn(String from, ColumnClause column, Placement placement, boolean conditional)
            implements DdlClause {}

    record RenameColumn(String from, String to, boolean conditional) implements DdlClause {}

    /** SET VISIBLE and SET INVISIBLE. */
    record ChangeVisibility(String column) implements DdlClause {}

    /** SET DEFAULT and DROP DEFAULT. */
    record ChangeDefault(String column, DefaultClause value) implements DdlClause {}

    record DropColumn(String name, boolean conditional) implements DdlClause {}

    record AddPrimaryKey(List<String> columns, boolean conditional) implements DdlClause {}

    record DropPrimaryKey() implements DdlClause {}

    /**
     * @param name null if the server makes one up
     * @param columns of a unique key, and none if a part of it is an expression
     */
    record AddIndex(boolean unique, @Nullable String name, List<String> columns) implements DdlClause {}

    record DropIndex(String name) implements DdlClause {}

    /** @param name null if the server makes one up */
    record AddForeignKey(
            @Nullable String name, List<String> columns, ForeignKeyReference reference, boolean conditional)
            implements DdlClause {}

    /** DROP CONSTRAINT and DROP FOREIGN KEY. */
    record DropConstraint(String name) implements DdlClause {}

    /** @param charset null for DEFAULT, which means the database's, or for a database the server's */
    record DefaultCharset(@Nullable String charset) implements DdlClause {}

    record Convert(String charset) implements DdlClause {}

    record SystemVersioning(boolean on) implements DdlClause {}

    /** A clause that names a second table. */
    record OtherTable(QualifiedName table, Role role) implements DdlClause {}

    enum Role {
        NEW_NAME,
        EXCHANGED,
        MADE_FROM_PARTITION,
        MADE_INTO_PARTITION
    }

    /** Clauses that change no column or key. */
    enum Harmless implements DdlClause {
        TABLE_OPTION,
        CHECK,
        PARTITIONING,
        IMPORT_TABLESPACE,
        DISCARD_TABLESPACE,
        OTHER
    }

    record Unclear(String why) implements DdlClause {}

    sealed interface Placement {
        record Unstated() implements Placement {}

        record First() implements Placement {}

        record After(String column) implements Placement {}
    }
}

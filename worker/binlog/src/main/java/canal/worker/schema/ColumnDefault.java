package canal.worker.schema;

import canal.worker.schema.sql.DdlRewriter;

/**
 * What a column gets when an INSERT does not name it.
 *
 * @param text empty unless it is a literal or a generated column. A number or a BIT is in plain decimal, a DECIMAL or a time has all the digits
 *     of its scale, and an ENUM or SET is given by its labels. For a generated column it has, in backticks, the
 *     names that the expression reads, and is empty if those are not known
 */
public record ColumnDefault(Kind kind, String text) {
    public static final ColumnDefault UNKNOWN = new ColumnDefault(Kind.UNKNOWN, "");
    public static final ColumnDefault NONE = new ColumnDefault(Kind.NONE, "");
    public static final ColumnDefault CURRENT_TIMESTAMP = new ColumnDefault(Kind.CURRENT_TIMESTAMP, "");
    public static final ColumnDefault EXPRESSION = new ColumnDefault(Kind.EXPRESSION, "");
    public static final ColumnDefault AUTO_INCREMENT = new ColumnDefault(Kind.AUTO_INCREMENT, "");
    public static final ColumnDefault GENERATED = new ColumnDefault(Kind.GENERATED, "");

    /** The names are stored. */
    public enum Kind {
        UNKNOWN,
        /** No default, or NULL. */
        NONE,
        LITERAL,
        CURRENT_TIMESTAMP,
        /** Any other expression after DEFAULT. */
        EXPRESSION,
        AUTO_INCREMENT,
        /** A generated column, which an INSERT cannot set. */
        GENERATED
    }

    public static ColumnDefault literal(String text) {
        return of(Kind.LITERAL, text);
    }

    /** Shares what it can, because a schema may have a million columns. */
    static ColumnDefault of(Kind kind, String text) {
        return switch (kind) {
            case UNKNOWN -> UNKNOWN;
            case NONE -> NONE;
            case LITERAL -> new ColumnDefault(kind, text.intern());
            case CURRENT_TIMESTAMP -> CURRENT_TIMESTAMP;
            case EXPRESSION -> EXPRESSION;
            case AUTO_INCREMENT -> AUTO_INCREMENT;
            case GENERATED -> text.isEmpty() ? GENERATED : new ColumnDefault(kind, text.intern());
        };
    }

    /** Whether it is a generated column's, and its expression names that column. */
    public boolean isComputedFrom(String column) {
        return kind == Kind.GENERATED
                && ColumnOrder.folded(text).contains(DdlRewriter.quoted(ColumnOrder.folded(column)));
    }

    /** Leaves out the text, which may be a secret. */
    @Override
    public String toString() {
        return kind.name();
    }
}

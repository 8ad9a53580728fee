package canal.worker.sink.opensearch;

import canal.worker.format.typed.ValueKind;
import canal.worker.row.Column;
import canal.worker.row.DataType;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Locale;
import java.util.UUID;

/** How the server is to index a field. The names are stored. */
enum Mapping {
    LONG,
    UNSIGNED_LONG,
    FLOAT,
    DOUBLE,
    DATE,
    KEYWORD,
    SHORT_TEXT,
    LONG_TEXT,
    BINARY,
    JSON;

    /** The most characters that are sure to fit in one of Lucene's terms. Any key of MySQL's is shorter. */
    private static final int MAX_TERM = 8191;

    private static final int LONG_TEXT_TERM = 256;

    static Mapping of(Column column) {
        DataType type = column.type();
        return switch (ValueKind.of(column)) {
            case INTEGER -> column.isUnsigned() && column.format().size() == Long.BYTES ? UNSIGNED_LONG : LONG;
            case FLOAT -> FLOAT;
            case DOUBLE, DECIMAL -> DOUBLE;
            case DATE, DATETIME, TIMESTAMP -> DATE;
            case TIME, LABELS -> KEYWORD;
            case TEXT ->
                switch (type) {
                    case CHAR, VARCHAR -> SHORT_TEXT;
                    case UUID, INET4, INET6 -> KEYWORD;
                    default -> LONG_TEXT;
                };
            case BYTES -> type == DataType.BINARY || type == DataType.VARBINARY ? KEYWORD : BINARY;
            case JSON -> JSON;
        };
    }

    /** For an index that users search. */
    ObjectNode searched() {
        return switch (this) {
            case LONG, UNSIGNED_LONG, FLOAT, DOUBLE, BINARY -> type(name().toLowerCase(Locale.ROOT));
            // A zero date stays in the document, and is not indexed.
            case DATE -> type("date").put("ignore_malformed", true);
            case KEYWORD -> keyword(MAX_TERM);
            case SHORT_TEXT -> text(MAX_TERM);
            case LONG_TEXT -> text(LONG_TEXT_TERM);
            // Any JSON fits, and the keys of users' documents add no fields to the mapping.
            case JSON -> type("object").put("enabled", false);
        };
    }

    /** For a hidden copy of a table, whose rows are only looked up by equal values. */
    ObjectNode lookedUp() {
        ObjectNode mapping = switch (this) {
            case SHORT_TEXT, LONG_TEXT, KEYWORD -> keyword(MAX_TERM).put("normalizer", "lowercase");
            default -> searched();
        };
        return this == JSON ? mapping : mapping.put("doc_values", false);
    }

    private static ObjectNode text(int keywordLength) {
        return type("text").set("fields", Json.object("keyword", keyword(keywordLength)));
    }

    private static ObjectNode keyword(int length) {
        return type("keyword").put("ignore_above", length);
    }

    private static ObjectNode type(String name) {
        return Json.object().put("type", name);
    }
}

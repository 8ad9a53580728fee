package canal.worker.sink.opensearch;

import canal.worker.format.typed.ValueKind;
import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.row.TableLayout;
import canal.worker.row.value.StorageFormat;
import java.util.Set;

/**
 * A delivered column, as far as its documents depend on it. It is stored in the index's mapping.
 *
 * @param name of the field in a document
 * @param scale the digits after the point of a DECIMAL or a time
 * @param capacity what it holds at most, in a unit that is the same within a kind
 * @param fixed whether the server pads its values to that capacity
 * @param blurred whether a mask makes different values look alike
 */
record Field(
        String column,
        String name,
        ValueKind kind,
        Mapping mapping,
        int scale,
        long capacity,
        boolean unsigned,
        boolean fixed,
        boolean blurred) {
    /** With several sources, the document of a row with a key has its source's name in this field. */
    static final String SOURCE = "@source";

    private static final Set<String> RESERVED = Set.of("""
            _id _index _type _source _routing _version _seq_no _primary_term _field_names _ignored _ignored_source _meta
            _size _tier _doc_count _nested_path _feature _data_stream_timestamp _tsid _inference_fields _index_mode\
            """.split("\\s", -1));

    static Field of(Column column, TableLayout layout) {
        ValueKind kind = ValueKind.of(column);
        StorageFormat format = column.format();
        long capacity = switch (column.type()) {
            case CHAR, VARCHAR, BINARY, VARBINARY, BIT -> column.declaredLength();
            case ENUM, SET -> column.members();
            case DECIMAL -> format.precision() - format.scale();
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT -> Byte.SIZE * (long) format.size();
            case YEAR -> Short.SIZE;
            case TINYTEXT, TINYBLOB -> 0xFF;
            case TEXT, BLOB -> 0xFFFF;
            case MEDIUMTEXT, MEDIUMBLOB -> 0xFF_FFFF;
            case LONGTEXT, LONGBLOB -> 0xFFFF_FFFFL;
            default -> 0;
        };
        return new Field(
                column.name(),
                nameOf(column.name()),
                kind,
                Mapping.of(column),
                format.scale(),
                capacity,
                column.isUnsigned(),
                column.type() == DataType.CHAR || column.type() == DataType.BINARY,
                layout.rules().hasBlurred(column.name()));
    }

    /** The server takes a dot for a step into an object, and keeps some names for itself. */
    static String nameOf(String column) {
        String name = column.replace('.', '_');
        return RESERVED.contains(name) || name.equals(SOURCE) ? name + "_" : name;
    }

    /** Whether each value of the earlier field is also one of this, with the same spelling. */
    boolean widens(Field earlier) {
        boolean holds =
                unsigned == earlier.unsigned ? capacity >= earlier.capacity : !unsigned && capacity > earlier.capacity;
        boolean pads = fixed && (!earlier.fixed || (kind == ValueKind.BYTES && capacity != earlier.capacity));
        return kind == earlier.kind && scale == earlier.scale && holds && !pads;
    }

    boolean isText() {
        return kind == ValueKind.TEXT || kind == ValueKind.LABELS;
    }
}

package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.row.DataType;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.sink.mysql.TableShape.Field;
import com.google.common.hash.Hashing;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** Writes the clauses of one table's statements. It never changes, so any thread may use it. */
final class RowClauses {
    static final byte[] AND = " AND ".getBytes(UTF_8);

    private static final byte[] LIMIT = " LIMIT 1".getBytes(UTF_8);
    private static final String SAME_JSON_TEXT = "CAST(JSON_EXTRACT(%s,'$') AS BINARY)<=>CAST(JSON_EXTRACT(";
    private static final byte[] POSITIVE_ZERO = "0.0E0".getBytes(UTF_8);
    private static final byte[] NEGATIVE_ZERO = "-0.0E0".getBytes(UTF_8);

    /** More than the keywords around one column take, in all clauses together. */
    private static final int SYNTAX_BYTES = 320;

    /** A longer string is compared by its digest, or an update would need twice the packet that its insert did. */
    private static final int MAX_COMPARED_BYTES = 16 * 1024;

    private final byte[] quotedName;
    private final List<byte[]> quotedColumns = new ArrayList<>();

    /** For each column, the text around the copies of its value in a condition that only that exact value meets. */
    private final List<List<byte[]>> exactConditions = new ArrayList<>();

    /** The same for a row that has been found, where no index needs to help. It has one copy of the value. */
    private final List<List<byte[]>> checks = new ArrayList<>();

    /** For the columns that hold strings, what precedes the digest of a long one. */
    private final Map<Integer, String> digests = new HashMap<>();

    private final BitSet generated = new BitSet();

    /** A server takes a SET for a double, or for a signed number, so an equation misses or confuses these. */
    private final BitSet wideSets = new BitSet();

    private final BitSet floats = new BitSet();
    private final BitSet documents = new BitSet();
    private final BitSet setOnUpdate = new BitSet();
    private final long syntaxBytes;

    /** @param own the target's column for each of the shape's fields */
    RowClauses(TableShape shape, List<TargetColumn> own) {
        quotedName = DdlRewriter.quoted(shape.name()).getBytes(UTF_8);
        for (int column = 0; column < own.size(); column++) {
            Field field = shape.fields().get(column);
            TargetColumn theirs = own.get(column);
            quotedColumns.add(DdlRewriter.quoted(field.name()).getBytes(UTF_8));
            exactConditions.add(bytes(exactCondition(field, theirs, true)));
            checks.add(bytes(exactCondition(field, theirs, false)));
            if (field.type().isString() && (theirs.isText() || theirs.isBytes())) {
                String name = DdlRewriter.quoted(field.name());
                String stored = field.charset().isEmpty() || theirs.isBytes()
                        ? name
                        : "CONVERT(%s USING %s)".formatted(name, field.charset());
                digests.put(column, "SHA2(CAST(" + stored + " AS BINARY),256)<=>");
            }
            generated.set(column, theirs.generated());
            wideSets.set(
                    column,
                    theirs.type().equals("set")
                            && new EnumLabels(theirs.spelling()).size() > DataType.EXACT_SET_MEMBERS);
            floats.set(column, theirs.type().equals("float") || theirs.type().equals("double"));
            documents.set(column, theirs.type().equals("json"));
            setOnUpdate.set(column, theirs.setOnUpdate());
        }
        syntaxBytes = quotedName.length
                + SYNTAX_BYTES
                + quotedColumns.stream()
                        .mapToLong(name -> 5L * name.length + SYNTAX_BYTES)
                        .sum();
    }

    byte[] quotedName() {
        return quotedName;
    }

    byte[] quotedColumn(int column) {
        return quotedColumns.get(column);
    }

    /** No statement for one row is longer than this and its values. */
    long syntaxBytes() {
        return syntaxBytes;
    }

    void names(BitSet columns, StatementBatch out) {
        list(columns, out, column -> out.append(quotedColumns.get(column)));
    }

    void values(SqlRowValues after, BitSet columns, StatementBatch out) {
        list(columns, out, column -> after.copy(column, out));
    }

    void assignments(SqlRowValues after, BitSet columns, StatementBatch out) {
        assignments(columns, column -> after.copy(column, out), out);
    }

    /** A time that the log leaves out has not changed, and is set to itself so that the target leaves it alone too. */
    void assignments(BitSet columns, IntConsumer value, StatementBatch out) {
        list(columns, out, column -> {
            out.append(quotedColumns.get(column));
            out.append('=');
            value.accept(column);
        });
        for (int column = setOnUpdate.nextSetBit(0); column >= 0; column = setOnUpdate.nextSetBit(column + 1)) {
            if (!columns.get(column)) {
                out.append(',');
                out.append(quotedColumns.get(column));
                out.append('=');
                out.append(quotedColumns.get(column));
            }
        }
    }

    /** A condition on the key's columns, under the target's collations. */
    void byKey(SqlRowValues row, BitSet key, StatementBatch out) {
        all(key, out, column -> {
            if (wideSets.get(column)) {
                exactly(row, column, out);
            } else {
                out.append(quotedColumns.get(column));
                out.append('=');
                row.copy(column, out);
            }
        });
    }

    /** Ends a statement. Of several rows that are the same in every way, any one will do. */
    void byValues(SqlRowValues row, BitSet compared, StatementBatch out) {
        var columns = (BitSet) compared.clone();
        if (columns.cardinality() == quotedColumns.size() && !columns.equals(generated)) {
            columns.andNot(generated);
        }
        all(columns, out, column -> exactly(row, column, out));
        preferExactValues(row, out);
        out.append(LIMIT);
    }

    /** A condition that these columns hold exactly the row's values. */
    void holds(SqlRowValues row, BitSet columns, StatementBatch out) {
        all(columns, out, column -> {
            if (isComparedByDigest(row, column)) {
                out.append(condition(row, column).getBytes(UTF_8));
            } else {
                holds(column, () -> row.copy(column, out), out);
            }
        });
    }

    /** No call of {@link #holds} writes more than this and {@link #syntaxBytes}. */
    long valueBytes(SqlRowValues row, BitSet columns) {
        long bytes = row.size(columns);
        for (int column = columns.nextSetBit(0); column >= 0; column = columns.nextSetBit(column + 1)) {
            bytes -= isComparedByDigest(row, column) ? row.length(column) : 0;
        }
        return bytes;
    }

    /** The same for one column, as text. */
    String condition(SqlRowValues row, int column) {
        if (isComparedByDigest(row, column)) {
            return digests.get(column) + "'"
                    + Hashing.sha256()
                            .hashBytes(SqlLiteral.read(row.sql(column)).content()) + "'";
        }
        return new String(checks.get(column).getFirst(), UTF_8)
                + ValueSql.of(row.converted(column))
                + new String(checks.get(column).getLast(), UTF_8);
    }

    private boolean isComparedByDigest(SqlRowValues row, int column) {
        return row.length(column) > MAX_COMPARED_BYTES && digests.containsKey(column);
    }

    void holds(int column, Runnable value, StatementBatch out) {
        out.append(checks.get(column).getFirst());
        value.run();
        out.append(checks.get(column).getLast());
    }

    /** No call of {@link #holds} for this column writes more than this and the value. */
    int checkBytes(int column) {
        return checks.get(column).getFirst().length + checks.get(column).getLast().length + AND.length;
    }

    /**
     * No comparison tells 0 from -0, or 1 from 1.0 in JSON. This is an order and no condition, because not every server stores the sign, and
     * MySQL up to 8.4 prints a long time in JSON differently before and after it is stored.
     */
    private void preferExactValues(SqlRowValues before, StatementBatch out) {
        String lead = " ORDER BY ";
        for (int column = documents.nextSetBit(0); column >= 0; column = documents.nextSetBit(column + 1)) {
            if (before.hasValue(column)) {
                out.append((lead + SAME_JSON_TEXT.formatted(new String(quotedColumns.get(column), UTF_8)))
                        .getBytes(UTF_8));
                before.copy(column, out);
                out.append(",'$') AS BINARY) DESC".getBytes(UTF_8));
                lead = ",";
            }
        }
        for (int column = floats.nextSetBit(0); column >= 0; column = floats.nextSetBit(column + 1)) {
            boolean negative = before.is(column, NEGATIVE_ZERO);
            if (negative || before.is(column, POSITIVE_ZERO)) {
                out.append((lead + "ATAN2(").getBytes(UTF_8));
                out.append(quotedColumns.get(column));
                out.append((negative ? ",-1)" : ",-1) DESC").getBytes(UTF_8));
                lead = ",";
            }
        }
    }

    private void exactly(SqlRowValues before, int column, StatementBatch out) {
        List<byte[]> parts = exactConditions.get(column);
        out.append(parts.getFirst());
        for (byte[] part : parts.subList(1, parts.size())) {
            before.copy(column, out);
            out.append(part);
        }
    }

    private static void list(BitSet columns, StatementBatch out, IntConsumer item) {
        for (int column = columns.nextSetBit(0); column >= 0; ) {
            item.accept(column);
            column = columns.nextSetBit(column + 1);
            if (column >= 0) {
                out.append(',');
            }
        }
    }

    private static void all(BitSet columns, StatementBatch out, IntConsumer condition) {
        for (int column = columns.nextSetBit(0); column >= 0; ) {
            condition.accept(column);
            column = columns.nextSetBit(column + 1);
            if (column >= 0) {
                out.append(AND);
            }
        }
    }

    private static List<byte[]> bytes(Stream<String> parts) {
        return parts.map(part -> part.getBytes(UTF_8)).toList();
    }

    /**
     * A collation finds 'a' for 'A ', so text is compared as bytes.
     *
     * @param indexed whether a comparison that can use an index comes first
     */
    private static Stream<String> exactCondition(Field field, TargetColumn own, boolean indexed) {
        String name = DdlRewriter.quoted(field.name());
        if (own.hasLabels()) {
            return Stream.of(own.type().equals("set") ? "(" + name + "|0)<=>" : name + "<=>", "");
        }

        String charset = field.charset().isEmpty() && own.isText() ? "utf8mb4" : field.charset();
        return switch (own.type().equals("json") ? DataType.JSON : field.type()) {
            case JSON ->
                own.type().equals("json")
                        ? Stream.of(name + "<=>JSON_EXTRACT(", ",'$')")
                        : Stream.of(SAME_JSON_TEXT.formatted(name), ",'$') AS BINARY)");
            case VECTOR,
                    GEOMETRY,
                    POINT,
                    LINESTRING,
                    POLYGON,
                    MULTIPOINT,
                    MULTILINESTRING,
                    MULTIPOLYGON,
                    GEOMCOLLECTION -> Stream.of("CAST(" + name + " AS BINARY)<=>", "");
            case ENUM, SET, CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> {
                if (charset.isEmpty() || own.isBytes()) {
                    yield Stream.of(name + "<=>", "");
                }
                String stored = charset.equals(own.charset()) ? name : "CONVERT(%s USING %s)".formatted(name, charset);
                String asBytes = "CAST(" + stored + " AS BINARY)<=>CAST(";
                yield indexed
                        ? Stream.of(name + "<=>", " AND " + asBytes, " AS BINARY)")
                        : Stream.of(asBytes, " AS BINARY)");
            }
            default -> Stream.of(name + "<=>", "");
        };
    }
}

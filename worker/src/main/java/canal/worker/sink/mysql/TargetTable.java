package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.DataType;
import canal.worker.schema.sql.Name;
import canal.worker.schema.sql.Rewriter;
import canal.worker.sink.mysql.TableShape.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A source table's shape, joined with what the target says of its own table. Writes the clauses of statements. */
final class TargetTable {
    private static final Pattern GENERATED = Pattern.compile("VIRTUAL|STORED|PERSISTENT");
    private static final byte[] AND = " AND ".getBytes(UTF_8);
    private static final byte[] LIMIT = " LIMIT 1".getBytes(UTF_8);
    private static final byte[] NOTHING = {};
    private static final int EXTRA_COLUMN = 5;
    private static final int SHOWN_WITHOUT_KEY = 4;
    /** More than the keywords around one column take, in all clauses together. */
    private static final int SYNTAX_BYTES = 128;

    private final TableShape shape;
    private final byte[] quotedName;
    private final List<byte[]> quotedColumns = new ArrayList<>();
    /** For each column, the text around the copies of its value in a condition that only that very value meets. */
    private final List<List<byte[]>> exactConditions = new ArrayList<>();

    private final BitSet key = new BitSet();
    private final BitSet generated = new BitSet();
    private final BitSet enums = new BitSet();
    private final long syntaxBytes;

    TargetTable(TableShape shape, Target target) {
        this.shape = shape;
        requireTransactional(shape.name(), target);
        quotedName = Rewriter.quoted(shape.name()).getBytes(UTF_8);
        Set<String> generatedNames = generatedColumns(shape.name(), target);
        for (Field field : shape.fields()) {
            int column = quotedColumns.size();
            quotedColumns.add(Rewriter.quoted(field.name()).getBytes(UTF_8));
            exactConditions.add(
                    exactCondition(field).map(part -> part.getBytes(UTF_8)).toList());
            key.set(column, field.key());
            generated.set(column, generatedNames.contains(field.name()));
            enums.set(column, field.type() == DataType.ENUM);
        }
        syntaxBytes = quotedName.length
                + SYNTAX_BYTES
                + quotedColumns.stream()
                        .mapToLong(name -> 3L * name.length + SYNTAX_BYTES)
                        .sum();
    }

    int columns() {
        return quotedColumns.size();
    }

    boolean hasKey() {
        return !key.isEmpty();
    }

    boolean setsKey(Cells after) {
        return writable(after).intersects(key);
    }

    byte[] quotedName() {
        return quotedName;
    }

    /** No statement for one row is longer than this and its values. */
    long syntaxBytes() {
        return syntaxBytes;
    }

    /** The columns of an after image that the target does not compute by itself. */
    BitSet writable(Cells after) {
        BitSet columns = after.present();
        columns.andNot(generated);
        return columns;
    }

    /** How many of these are an ENUM's error value, which a strict session refuses. */
    int invalidEnums(Cells after, BitSet columns) {
        return enums.isEmpty()
                ? 0
                : (int) enums.stream()
                        .filter(column -> columns.get(column) && after.isZero(column))
                        .count();
    }

    void names(BitSet columns, Script out) {
        list(columns, out, column -> out.append(quotedColumns.get(column)));
    }

    void values(Cells after, BitSet columns, Script out) {
        list(columns, out, column -> after.copy(column, out));
    }

    void assignments(Cells after, BitSet columns, Script out) {
        list(columns, out, column -> {
            out.append(quotedColumns.get(column));
            out.append('=');
            after.copy(column, out);
        });
    }

    /** Writes what follows WHERE. Of several rows that are the same in every way, any one will do. */
    void condition(Cells before, Script out) {
        BitSet columns = before.present();
        boolean byKey = columns.equals(key);
        if (!byKey && columns.cardinality() == columns() && !columns.equals(generated)) {
            columns.andNot(generated);
        }
        for (int column = columns.nextSetBit(0); column >= 0; ) {
            if (byKey) {
                out.append(quotedColumns.get(column));
                out.append('=');
                before.copy(column, out);
            } else {
                exactly(before, column, out);
            }
            column = columns.nextSetBit(column + 1);
            out.append(column >= 0 ? AND : byKey ? NOTHING : LIMIT);
        }
    }

    /** The table and the key, for a message. */
    String describe(Cells row) {
        BitSet present = row.present();
        boolean byKey = present.intersects(key);
        return present.stream()
                .filter(column -> !byKey || key.get(column))
                .limit(byKey ? columns() : SHOWN_WITHOUT_KEY)
                .mapToObj(column -> shape.fields().get(column).name() + "=" + row.shown(column))
                .collect(joining(", ", Sqls.shown(shape.name()) + " (", ")"));
    }

    private void exactly(Cells before, int column, Script out) {
        List<byte[]> parts = exactConditions.get(column);
        out.append(parts.getFirst());
        for (byte[] part : parts.subList(1, parts.size())) {
            before.copy(column, out);
            out.append(part);
        }
    }

    private static void list(BitSet columns, Script out, IntConsumer item) {
        for (int column = columns.nextSetBit(0); column >= 0; ) {
            item.accept(column);
            column = columns.nextSetBit(column + 1);
            if (column >= 0) {
                out.append(',');
            }
        }
    }

    /** A collation finds 'a' for 'A ', so text is compared as bytes too. The first comparison can use an index. */
    private static Stream<String> exactCondition(Field field) {
        String name = Rewriter.quoted(field.name());
        return switch (field.type()) {
            case JSON -> Stream.of(name + "<=>JSON_EXTRACT(", ",'$')");
            case VECTOR,
                    GEOMETRY,
                    POINT,
                    LINESTRING,
                    POLYGON,
                    MULTIPOINT,
                    MULTILINESTRING,
                    MULTIPOLYGON,
                    GEOMCOLLECTION -> Stream.of("CAST(" + name + " AS BINARY)<=>", "");
            case SET -> Stream.of("(" + name + "|0)<=>", "");
            default ->
                field.charset().isEmpty()
                        ? Stream.of(name + "<=>", "")
                        : Stream.of(
                                name + "<=>",
                                " AND CAST(CONVERT(%s USING %s) AS BINARY)<=>CAST(".formatted(name, field.charset()),
                                " AS BINARY)");
        };
    }

    static void requireTransactional(Name table, Target target) {
        List<List<@Nullable String>> found =
                target.rows("SELECT TABLE_TYPE, t.ENGINE, TRANSACTIONS FROM information_schema.TABLES t"
                        + " LEFT JOIN information_schema.ENGINES e ON e.ENGINE = t.ENGINE WHERE "
                        + Sqls.isTable(table));
        String fault;
        if (found.isEmpty()) {
            fault =
                    "has no table %s, or hides it from this account. Create it, grant it, or leave it out of spec.tables.";
        } else if (!List.of("BASE TABLE", "SEQUENCE").contains(Target.cell(found.getFirst(), 0))) {
            fault =
                    "has %s as a view or with system versioning, which cannot take logged rows. Leave it out of spec.tables.";
        } else if (!Target.cell(found.getFirst(), 2).equals("YES")) {
            fault =
                    "keeps %s in an engine that cannot roll back, so a crash would repeat changes. Alter it to ENGINE=InnoDB.";
        } else {
            return;
        }
        throw new Problem(Reason.CHANGE_NOT_APPLIED, target.address() + " " + fault.formatted(Sqls.shown(table)));
    }

    private static Set<String> generatedColumns(Name table, Target target) {
        var names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (List<@Nullable String> column : target.rows("SHOW COLUMNS FROM " + Rewriter.quoted(table))) {
            if (GENERATED.matcher(Target.cell(column, EXTRA_COLUMN)).find()) {
                names.add(Target.cell(column, 0));
            }
        }
        return names;
    }
}

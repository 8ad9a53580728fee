package canal.worker.verify.copy.mysql;

import canal.worker.mysql.ServerVersion;
import canal.worker.mysql.SqlLiterals;
import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.row.value.SqlValueWriter;
import canal.worker.verify.row.Cells;
import canal.worker.verify.row.Checksum;
import canal.worker.verify.row.Checksum.Frame;
import canal.worker.verify.row.Family;
import canal.worker.verify.row.Form;
import canal.worker.verify.row.Reading;
import canal.worker.verify.row.Reading.As;
import canal.worker.verify.row.ValueWriter;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a column of the source is compared with the one of its name in a MySQL target, which may have another type.
 *
 * @param term the same for both servers. Null if they cannot compute one checksum
 */
record ColumnPair(Reading source, Reading target, Checksum.@Nullable Term term) {
    private static final int FIRST_WITH_TYPED_JSON = 80000;
    private static final String AS_NUMBER = "CAST(%s AS UNSIGNED)";
    private static final String AS_UTF8 = "CONVERT(%s USING utf8mb4)";

    /** For a column that the target computes from masked values. */
    static final ColumnPair IGNORED =
            new ColumnPair(new Reading(As.NOTHING, Form.EXACT), new Reading(As.NOTHING, Form.EXACT), null);

    static ColumnPair of(Column source, ServerVersion sourceServer, Column target, ServerVersion targetServer) {
        Set<Family> families = EnumSet.of(Family.of(source), Family.of(target));
        var both = new Columns(source, target);
        if (families.contains(Family.LABELS)) {
            return both.labels();
        }
        if (families.contains(Family.JSON)) {
            boolean typed = families.size() == 1
                    && Math.min(sourceServer.number(), targetServer.number()) >= FIRST_WITH_TYPED_JSON;
            return both.plainly(
                    typed ? Form.TYPED_JSON : Form.JSON,
                    both.convertExactly() || families.size() == 1 ? both.term("%s", Frame.HASHED) : null);
        }
        if (families.contains(Family.FLOATING)) {
            return both.floating(
                    sourceServer.mariaDb() || targetServer.mariaDb() ? Form.DOUBLE_WITH_ONE_ZERO : Form.DOUBLE);
        }
        boolean alike = families.size() == 1;
        if (families.stream().anyMatch(Family::isNumber)) {
            return both.plainly(
                    Form.NUMBER,
                    alike ? both.term(families.contains(Family.BIT) ? AS_NUMBER : "%s", Frame.PLAIN) : null);
        }
        if (families.stream().anyMatch(Family::isTemporal)) {
            return both.plainly(Form.TIME, alike ? both.term("%s", Frame.PLAIN) : null);
        }
        return families.contains(Family.SYMBOLIC) ? both.symbolic() : both.strings();
    }

    /** Labels go as text unless both columns have the same ones. */
    ValueWriter writer() {
        var sql = new SqlValueWriter();
        return (image, column, out) -> {
            if (source.as() == As.LABELS || image.isPartial(column)) {
                return SqlLiterals.bytes(
                        "utf8mb4", Cells.bytes(new Reading(source.as(), Form.EXACT).spelt(image, column, out)));
            }
            image.writeSql(column, "", sql, out);
            return Cells.of(out);
        };
    }

    private record Columns(Column source, Column target) {

        ColumnPair labels() {
            if (source.spelling().equals(target.spelling())) {
                return alike(As.TEXT, Form.EXACT, term(AS_NUMBER, Frame.PLAIN));
            }
            Form form = !source.labels().exact() || !target.labels().exact()
                    ? Form.UNCLEAR_LABELS
                    : source.type() == DataType.SET || target.type() == DataType.SET ? Form.SET : Form.EXACT;
            return plainly(form, convertExactly() ? term(AS_UTF8, Frame.COUNTED) : null);
        }

        /** The sink writes a FLOAT with all its digits, and into a FLOAT whatever is printed with the same ones. */
        ColumnPair floating(Form exactly) {
            if (Family.of(source) == Family.of(target)) {
                boolean narrowed = source.type() == DataType.DOUBLE && target.type() == DataType.FLOAT;
                return alike(narrowed ? As.FLOAT : As.DOUBLE, exactly, term("%s * 1e0", Frame.PLAIN));
            }
            As as = Family.of(source) == Family.FLOATING ? As.DOUBLE : natural(source);
            return new ColumnPair(new Reading(as, Form.NUMBER), new Reading(natural(target), Form.NUMBER), null);
        }

        ColumnPair symbolic() {
            return switch (Family.of(source)) {
                case BYTES -> alike(As.BYTES, Form.EXACT, null);
                case TEXT -> plainly(target.type() == DataType.UUID ? Form.UUID : Form.ADDRESS, null);
                default -> plainly(Form.EXACT, term("CAST(%s AS CHAR)", Frame.COUNTED));
            };
        }

        /** A round trip through Unicode makes some different bytes the same, so it is avoided where it can be. */
        ColumnPair strings() {
            Frame frame = Family.isLong(source) || Family.isLong(target) ? Frame.HASHED : Frame.COUNTED;
            boolean sameBytes = Family.of(source) == Family.BYTES
                    || Family.of(target) == Family.BYTES
                    || source.format().charset().equals(target.format().charset())
                    || (Family.isUtf8(source) && Family.isUtf8(target));
            return sameBytes
                    ? alike(As.BYTES, Form.EXACT, term("%s", frame))
                    : alike(As.TEXT, Form.EXACT, convertExactly() ? term(AS_UTF8, frame) : null);
        }

        ColumnPair plainly(Form form, Checksum.@Nullable Term term) {
            return new ColumnPair(new Reading(natural(source), form), new Reading(natural(target), form), term);
        }

        ColumnPair alike(As as, Form form, Checksum.@Nullable Term term) {
            return new ColumnPair(new Reading(as, form), new Reading(as, form), term);
        }

        Checksum.Term term(String value, Frame frame) {
            return new Checksum.Term(value, frame, source.nullable() || target.nullable());
        }

        boolean convertExactly() {
            return Stream.of(source, target)
                    .allMatch(column -> Family.of(column) == Family.JSON || Family.convertsExactly(column));
        }

        private static As natural(Column column) {
            return switch (Family.of(column)) {
                case BYTES -> As.BYTES;
                case LABELS -> As.LABELS;
                default -> As.TEXT;
            };
        }
    }
}

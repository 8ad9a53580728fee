package canal.worker.verify.copy.postgresql;

import canal.api.PostgresqlSpec.NulCharacters;
import canal.worker.mysql.ServerVersion;
import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.sink.postgresql.mapping.Refusal;
import canal.worker.sink.postgresql.mapping.SourceType;
import canal.worker.sink.postgresql.mapping.Sql;
import canal.worker.sink.postgresql.mapping.TargetColumn;
import canal.worker.sink.postgresql.mapping.ValueFitter;
import canal.worker.verify.row.Cells;
import canal.worker.verify.row.Checksum;
import canal.worker.verify.row.Checksum.Frame;
import canal.worker.verify.row.Family;
import canal.worker.verify.row.Form;
import canal.worker.verify.row.Reading;
import canal.worker.verify.row.Reading.As;
import canal.worker.verify.row.ValueWriter;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How a column of the source is compared with its column in PostgreSQL, under the sink's rules. */
final class ColumnPair {
    private static final Set<String> NUMBERS =
            Set.of("int2", "int4", "int8", "numeric", "money", "bool", "bit", "varbit");
    private static final Set<String> TIMES = Set.of("date", "time", "timetz", "timestamp", "timestamptz", "interval");
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");

    /** Without the zeros that end a fraction, as PostgreSQL prints it. */
    private static final String SHORT_TIME = "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM %s))";

    /** SQL for each server that gives the same text for the same value. */
    record Terms(Checksum.Term source, Checksum.Term target) {}

    private final Column source;
    private final Family family;
    private final TargetColumn target;
    private final String type;
    private final ValueFitter fitter;
    private final ValueFitter.Rules rules;
    private final Form form;

    /** @throws Refusal if the sink cannot write such values to that column */
    ColumnPair(Column source, ServerVersion server, TargetColumn target, String table, ValueFitter.Rules rules) {
        this.source = source;
        this.family = Family.of(source);
        this.target = target;
        this.type = target.typeName();
        this.rules = rules;
        this.fitter = new ValueFitter(SourceType.of(source), target, table, rules);
        this.form = form(server);
    }

    Reading sourceReading() {
        boolean replaces = rules.nulCharacters() == NulCharacters.REPLACE
                && (family == Family.TEXT || family == Family.LABELS || family == Family.JSON);
        As as = switch (family) {
            case BYTES -> source.type() == DataType.VECTOR ? As.ARRAY : As.BYTES;
            case LABELS -> As.LABELS;
            default -> As.TEXT;
        };
        return new Reading(as, form, (family == Family.DATE || replaces) && !target.isBytes() ? this::fit : null);
    }

    /** What to select for {@link #cell}. */
    String selected() {
        return target.quoted()
                + switch (type) {
                    case "money" -> "::numeric";
                    case "bool" -> "::int";
                    case "bpchar" -> "::text";
                    default -> "";
                };
    }

    /** @param text as the server prints it, one character for each byte */
    String cell(String text) {
        return form.apply(
                switch (type) {
                    case "bytea" -> Cells.of(HexFormat.of().parseHex(text, 2, text.length()));
                    case "uuid" ->
                        family == Family.BYTES ? Cells.of(HexFormat.of().parseHex(text.replace("-", ""))) : text;
                    case "bit", "varbit" ->
                        family == Family.BIT && !text.isEmpty() ? new BigInteger(text, 2).toString() : text;
                    default -> text;
                });
    }

    /** Whether {@link #literal} gives the stored value back. */
    boolean isFoundByCell() {
        return switch (form) {
            case EXACT, UNPADDED -> true;
            case NUMBER -> isExactNumber();
            case TIME -> TIMES.contains(type);
            case UUID -> type.equals("uuid");
            default -> false;
        };
    }

    boolean sortsAlike() {
        return (family == Family.INTEGER || family == Family.DECIMAL) && isExactNumber();
    }

    String literal(String cell) {
        if (!Cells.isValue(cell)) {
            return cast(null);
        }
        if (isExactNumber()) {
            // With no cast, a number that is too large for the column is just not found.
            return NUMBER.matcher(cell).matches() ? cell : cast(null);
        }
        if (target.isBytes() || family == Family.BYTES) {
            return cast((target.isBytes() ? "\\x" : "") + Cells.hex(cell));
        }
        return cast(cell.indexOf(0) < 0 ? Cells.text(cell) : null);
    }

    /** A value that the sink refuses becomes NULL, which a repair then finds to be unequal. */
    ValueWriter writer() {
        As as = family == Family.BIT ? As.BITS : sourceReading().as();
        var reading = new Reading(as, Form.EXACT);
        return (image, column, out) -> {
            String value = reading.spelt(image, column, out);
            try {
                return cast(fitter.fit(as == As.BYTES ? "\\x" + Cells.hex(value) : Cells.text(value)));
            } catch (Refusal _) {
                return cast(null);
            }
        };
    }

    /** Empty if the servers do not write such values alike. */
    Optional<Terms> terms() {
        Frame frame = Family.isLong(source) ? Frame.HASHED : Frame.COUNTED;
        boolean asMapped = target.type().equals(SourceType.of(source).postgresql());
        return Optional.ofNullable(
                switch (family) {
                    case INTEGER, DECIMAL ->
                        type.equals("bool")
                                ? terms("%s", "%s::int", Frame.PLAIN)
                                : isExactNumber() ? terms("%s", "%s", Frame.PLAIN) : null;
                    case FLOATING -> asMapped ? terms("%s * 1e0", "%s::float8", Frame.PLAIN) : null;
                    case BIT ->
                        asMapped
                                ? terms("LPAD(BIN(%s), " + source.declaredLength() + ", '0')", "%s", Frame.PLAIN)
                                : null;
                    case DATE, TIME ->
                        asMapped
                                ? terms(
                                        source.format().scale() > 0 ? SHORT_TIME : "%s",
                                        type.equals("timestamptz") ? "%s::timestamp" : "%s",
                                        Frame.PLAIN)
                                : null;
                    case TEXT, LABELS ->
                        target.isText() && Family.convertsExactly(source)
                                ? terms(
                                        Family.isUtf8(source) ? "%s" : "CONVERT(%s USING utf8mb4)",
                                        "convert_to(%s::text, 'UTF8')",
                                        frame)
                                : null;
                    case JSON -> terms("%s", "convert_to(%s::text, 'UTF8')", frame);
                    case BYTES ->
                        !target.isBytes()
                                ? null
                                : frame == Frame.HASHED
                                        ? terms("%s", "%s", frame)
                                        : terms("LOWER(HEX(%s))", "encode(%s, 'hex')", Frame.PLAIN);
                    case SYMBOLIC -> asMapped ? terms("CAST(%s AS CHAR)", "%s", Frame.PLAIN) : null;
                });
    }

    /** This column's part of what {@link Checksum#inMysql} writes. */
    String hashed(Checksum.Term term) {
        String value = term.value().formatted(target.quoted());
        return (term.nullable() ? "(" + target.quoted() + " IS NULL)::int, " : "")
                + switch (term.frame()) {
                    case PLAIN -> value;
                    case COUNTED -> "octet_length(%1$s::text), %1$s::text".formatted(target.quoted());
                    case HASHED -> "encode(sha256(" + value + "), 'hex')";
                };
    }

    private Terms terms(String inSource, String inTarget, Frame frame) {
        boolean nullable = source.nullable() || !target.notNull();
        return new Terms(new Checksum.Term(inSource, frame, nullable), new Checksum.Term(inTarget, frame, nullable));
    }

    private Form form(ServerVersion server) {
        Form exactly = server.mariaDb() ? Form.DOUBLE_WITH_ONE_ZERO : Form.DOUBLE;
        return switch (type) {
            case "bytea" -> Form.EXACT;
            case "json", "jsonb" -> Form.JSON;
            case "float4", "float8" -> family == Family.FLOATING ? exactly : Form.NUMBER;
            case "uuid" -> family == Family.TEXT ? Form.UUID : Form.EXACT;
            case "inet" -> Form.ADDRESS;
            case "_float4" -> Form.VECTOR;
            case "bpchar" -> source.type() == DataType.CHAR ? Form.EXACT : Form.UNPADDED;
            default -> {
                if (family == Family.LABELS) {
                    yield source.labels().exact() ? Form.EXACT : Form.UNCLEAR_LABELS;
                }
                if (family == Family.JSON) {
                    yield Form.JSON;
                }
                yield NUMBERS.contains(type) || family.isNumber()
                        ? Form.NUMBER
                        : TIMES.contains(type) || family.isTemporal() ? Form.TIME : Form.EXACT;
            }
        };
    }

    private boolean isExactNumber() {
        return Set.of("int2", "int4", "int8", "numeric").contains(type);
    }

    private @Nullable String fit(String value) {
        try {
            return fitter.fit(value);
        } catch (Refusal refusal) {
            throw new IllegalArgumentException(refusal);
        }
    }

    private String cast(@Nullable String text) {
        return Sql.literal(text) + "::" + target.bareType();
    }
}

package canal.worker.expression;

import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.HeapGuard;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.value.TemporalValue;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.google.common.base.Splitter;
import com.google.common.primitives.UnsignedLong;
import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.values.CelByteString;
import dev.cel.common.values.NullValue;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;

/** Gives each MySQL type its type and its values in an expression. It belongs to one thread. */
final class ColumnValues {
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    /** The most heap that a parsed document takes for each byte of its text. */
    private static final long JSON_GROWTH = 20;

    private static final int SMALL_JSON_BYTES = 64 * 1024;

    /** Why a column has no value that an expression could use. */
    static final class UnusableException extends RuntimeException {
        UnusableException(String causeAndRemedy) {
            super(causeAndRemedy, null, false, false);
        }
    }

    private final ByteWriter text = new ByteWriter();
    private final TemporalValue time = new TemporalValue();

    static CelType typeOf(Column column) {
        return switch (column.type()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, BIT, YEAR -> SimpleType.INT;
            case DECIMAL -> Decimal.TYPE;
            case FLOAT, DOUBLE -> SimpleType.DOUBLE;
            case DATE, DATETIME, TIMESTAMP -> SimpleType.TIMESTAMP;
            case TIME -> SimpleType.DURATION;
            case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT, ENUM, UUID, INET4, INET6 -> SimpleType.STRING;
            case SET -> ListType.create(SimpleType.STRING);
            case JSON -> SimpleType.DYN;
            default -> SimpleType.BYTES;
        };
    }

    Object of(RowImage row, Column column) {
        if (!row.has(column) || (row.isPartial(column) && !row.hasWholeJson(column))) {
            throw new UnusableException(
                    "the log lacks its column %s. Set binlog_row_image=FULL, pass over this transaction with skipTransaction, and backfill the table"
                            .formatted(column.name()));
        }
        if (row.isNull(column)) {
            return NullValue.NULL_VALUE;
        }
        try {
            return present(row, column);
        } finally {
            text.reset();
        }
    }

    private Object present(RowImage row, Column column) {
        return switch (column.type()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, BIT, YEAR -> {
                long value = row.getLong(column);
                yield value < 0 && column.isUnsigned() ? UnsignedLong.fromLongBits(value) : Long.valueOf(value);
            }
            case DECIMAL -> new Decimal(new BigDecimal(textOf(row, column)));
            // As it is shown, so that a FLOAT of 1.1 equals the literal.
            case FLOAT -> Double.valueOf(Float.toString((float) row.getDouble(column)));
            case DOUBLE -> row.getDouble(column);
            case DATE, DATETIME, TIMESTAMP -> instant(row.getTemporal(column, time), column);
            case TIME -> Duration.of(row.getTemporal(column, time).timeMicros(), ChronoUnit.MICROS);
            case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT, UUID, INET4, INET6 -> textOf(row, column);
            case ENUM -> labelsOf(row, column);
            case SET -> Splitter.on(',').omitEmptyStrings().splitToList(labelsOf(row, column));
            case JSON -> document(row, column);
            default -> {
                row.writeBytes(column, text);
                yield CelByteString.of(text.toByteArray());
            }
        };
    }

    private String textOf(RowImage row, Column column) {
        row.writeText(column, text);
        return text.toString();
    }

    private String labelsOf(RowImage row, Column column) {
        row.writeLabels(column, text);
        String labels = text.toString();
        if (!column.labels().exact() && (labels.contains("?") || labels.indexOf(0xFFFD) >= 0)) {
            throw new UnusableException(
                    "the server does not show every character of the labels of %s. Filter on another column"
                            .formatted(column.name()));
        }
        return labels;
    }

    private static Object instant(TemporalValue value, Column column) {
        if (value.isZeroDate()) {
            return NullValue.NULL_VALUE;
        }
        if (!value.isValidDate()) {
            throw new UnusableException("its %s is a date that no calendar has. Let another column decide for such rows"
                    .formatted(column.name()));
        }
        return Instant.EPOCH.plus(value.epochMicros(), ChronoUnit.MICROS);
    }

    private Object document(RowImage row, Column column) {
        row.writeText(column, text);
        if (text.length() > SMALL_JSON_BYTES) {
            HeapGuard.require(JSON_GROWTH * text.length());
        }
        try (JsonParser parser = JSON.createParser(text.array(), 0, text.length())) {
            return value(parser, parser.nextToken());
        } catch (IOException _) {
            // The parser's own message would quote the document.
            throw new UnusableException(
                    "its %s cannot be read as JSON. Filter on another column".formatted(column.name()));
        }
    }

    private static Object value(JsonParser parser, JsonToken first) throws IOException {
        return switch (first) {
            case START_OBJECT -> {
                var members = new HashMap<String, Object>();
                while (parser.nextToken() != JsonToken.END_OBJECT) {
                    members.put(parser.currentName(), value(parser, parser.nextToken()));
                }
                yield members;
            }
            case START_ARRAY -> {
                var elements = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    elements.add(value(parser, parser.currentToken()));
                }
                yield elements;
            }
            case VALUE_STRING -> parser.getText();
            case VALUE_NUMBER_INT ->
                parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                        ? new Decimal(parser.getDecimalValue())
                        : Long.valueOf(parser.getLongValue());
            case VALUE_NUMBER_FLOAT -> new Decimal(parser.getDecimalValue());
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            default -> NullValue.NULL_VALUE;
        };
    }
}

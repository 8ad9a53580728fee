package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options of Debezium's connector and of its converters that shape a message. */
public record DebeziumSpec(
        @JsonPropertyDescription("Embed the schema in each JSON key, as key.converter.schemas.enable does.")
        @Default("true")
        Boolean keySchemas,

        @JsonPropertyDescription("Embed the schema in each JSON value, as value.converter.schemas.enable does.")
        @Default("true")
        Boolean valueSchemas,

        @JsonPropertyDescription(
                "As decimal.handling.mode. Numeric is Precise with the converter's decimal.format=NUMERIC: a plain and exact JSON number.")
        @Default("Precise")
        Decimals decimals,

        @JsonPropertyDescription(
                "As bigint.unsigned.handling.mode. With Long, a value of 2^63 or more stops the stream.")
        @Default("Long")
        UnsignedBigints unsignedBigints,

        @JsonPropertyDescription("As binary.handling.mode.") @Default("Bytes")
        Binary binary,

        @JsonPropertyDescription("As time.precision.mode.") @Default("AdaptiveTimeMicroseconds")
        Time time,

        @JsonPropertyDescription(
                "Which TINYINT columns are booleans: as in Debezium those that logged DDL has declared BOOLEAN, or every TINYINT(1), or none.")
        @Default("Declared")
        Booleans booleans,

        @JsonPropertyDescription(
                "What becomes of a zero date in a NOT NULL column, and of a date such as 2024-00-00. Replace sends null, or else the column's default or 1970, as Debezium does.")
        @Default("Stop")
        InvalidDates invalidDates,

        @JsonPropertyDescription(
                "Send TRUNCATE TABLE to the table's topic, with op t. To skip other operations, see spec.changes.")
        @Default("false")
        Boolean truncates,

        @JsonPropertyDescription("Send DDL with the table's new definition, as include.schema.changes does.")
        @Default("true")
        Boolean schemaChanges,

        @JsonPropertyDescription(
                "Number each row within its transaction, and send BEGIN and END, as provide.transaction.metadata does.")
        @Default("false")
        Boolean transactions,

        @JsonPropertyDescription("Where BEGIN and END go. By default <topicPrefix>.transaction.")
        @Size(min = 1, max = 255)
        @Nullable
        String transactionTopic,

        @JsonPropertyDescription("How often to send a heartbeat, as heartbeat.interval.ms. 0 sends none.")
        @Default("0")
        @Min(0)
        @Max(MAX_HEARTBEAT_MILLIS)
        Integer heartbeatMillis,

        @JsonPropertyDescription("Where heartbeats go. By default __debezium-heartbeat.<topicPrefix>.")
        @Size(min = 1, max = 255)
        @Nullable
        String heartbeatTopic,

        @JsonPropertyDescription("Other keys than the primary key, as message.key.columns. The first match wins.")
        @Size(max = TablesSpec.MAX_ENTRIES)
        List<KeyColumns> keyColumns,

        @JsonPropertyDescription("Send the row alone in place of the envelope, as ExtractNewRecordState does.")
        @Nullable
        Flatten flatten,

        @JsonPropertyDescription("As schema.name.adjustment.mode. The format Avro takes None for Avro.")
        @Default("None")
        NameAdjustment schemaNames,

        @JsonPropertyDescription("As field.name.adjustment.mode. The format Avro takes None for Avro.") @Default("None")
        NameAdjustment fieldNames,

        @JsonPropertyDescription("Add the __debezium.context headers, as extended.headers.enabled does.")
        @Default("true")
        Boolean contextHeaders) {

    static final int MAX_HEARTBEAT_MILLIS = 86_400_000;

    public static final DebeziumSpec DEFAULT = new DebeziumSpec(
            true,
            true,
            Decimals.PRECISE,
            UnsignedBigints.LONG,
            Binary.BYTES,
            Time.ADAPTIVE_TIME_MICROSECONDS,
            Booleans.DECLARED,
            InvalidDates.STOP,
            false,
            true,
            false,
            null,
            0,
            null,
            List.of(),
            null,
            NameAdjustment.NONE,
            NameAdjustment.NONE,
            true);

    public DebeziumSpec {
        keySchemas = requireNonNullElse(keySchemas, true);
        valueSchemas = requireNonNullElse(valueSchemas, true);
        decimals = requireNonNullElse(decimals, Decimals.PRECISE);
        unsignedBigints = requireNonNullElse(unsignedBigints, UnsignedBigints.LONG);
        binary = requireNonNullElse(binary, Binary.BYTES);
        time = requireNonNullElse(time, Time.ADAPTIVE_TIME_MICROSECONDS);
        booleans = requireNonNullElse(booleans, Booleans.DECLARED);
        invalidDates = requireNonNullElse(invalidDates, InvalidDates.STOP);
        truncates = requireNonNullElse(truncates, false);
        schemaChanges = requireNonNullElse(schemaChanges, true);
        transactions = requireNonNullElse(transactions, false);
        heartbeatMillis = requireNonNullElse(heartbeatMillis, 0);
        keyColumns = Defaults.list(keyColumns);
        schemaNames = requireNonNullElse(schemaNames, NameAdjustment.NONE);
        fieldNames = requireNonNullElse(fieldNames, NameAdjustment.NONE);
        contextHeaders = requireNonNullElse(contextHeaders, true);
    }

    public record KeyColumns(
            @JsonPropertyDescription("An RE2 pattern, matched against the whole of schema.table, ignoring case.")
            @Required
            @Size(min = 1, max = TablesSpec.MAX_PATTERN_LENGTH)
            String tables,

            @JsonPropertyDescription("The names of the key's columns, in any case.")
            @Required
            @Size(min = 1, max = TablesSpec.MAX_ENTRIES)
            List<String> columns) {

        public KeyColumns {
            tables = requireNonNullElse(tables, "");
            columns = Defaults.list(columns);
        }
    }

    public record Flatten(
            @JsonPropertyDescription("As delete.tombstone.handling.mode.") @Default("Tombstone")
            Deletes deletes,

            @JsonPropertyDescription(
                    "Fields of the envelope to add to the row, as add.fields: op, table, source.ts_ms, or op:new_name.")
            @Size(max = TablesSpec.MAX_ENTRIES)
            List<String> addFields,

            @JsonPropertyDescription("Put before the name of each added field.") @Default("__") @Size(max = 64)
            String addFieldsPrefix,

            @JsonPropertyDescription("Fields of the envelope to add as headers, as add.headers.")
            @Size(max = TablesSpec.MAX_ENTRIES)
            List<String> addHeaders,

            @JsonPropertyDescription("Put before the name of each added header.") @Default("__") @Size(max = 64)
            String addHeadersPrefix) {

        public Flatten {
            deletes = requireNonNullElse(deletes, Deletes.TOMBSTONE);
            addFields = Defaults.list(addFields);
            addFieldsPrefix = requireNonNullElse(addFieldsPrefix, "__");
            addHeaders = Defaults.list(addHeaders);
            addHeadersPrefix = requireNonNullElse(addHeadersPrefix, "__");
        }
    }

    public enum Decimals {
        @JsonProperty("Precise")
        PRECISE,
        @JsonProperty("Numeric")
        NUMERIC,
        @JsonProperty("String")
        STRING,
        @JsonProperty("Double")
        DOUBLE
    }

    public enum UnsignedBigints {
        @JsonProperty("Long")
        LONG,
        @JsonProperty("Precise")
        PRECISE
    }

    public enum Binary {
        @JsonProperty("Bytes")
        BYTES,
        @JsonProperty("Base64")
        BASE64,
        @JsonProperty("Base64UrlSafe")
        BASE64_URL_SAFE,
        @JsonProperty("Hex")
        HEX
    }

    public enum Time {
        @JsonProperty("AdaptiveTimeMicroseconds")
        ADAPTIVE_TIME_MICROSECONDS,
        @JsonProperty("Connect")
        CONNECT,
        @JsonProperty("IsoString")
        ISO_STRING,
        @JsonProperty("Microseconds")
        MICROSECONDS,
        @JsonProperty("Nanoseconds")
        NANOSECONDS
    }

    public enum Booleans {
        @JsonProperty("Declared")
        DECLARED,
        @JsonProperty("Tinyint1")
        TINYINT1,
        @JsonProperty("Never")
        NEVER
    }

    public enum InvalidDates {
        @JsonProperty("Stop")
        STOP,
        @JsonProperty("Replace")
        REPLACE
    }

    public enum Deletes {
        @JsonProperty("Tombstone")
        TOMBSTONE,
        @JsonProperty("Drop")
        DROP,
        @JsonProperty("Rewrite")
        REWRITE,
        @JsonProperty("RewriteWithTombstone")
        REWRITE_WITH_TOMBSTONE,
        @JsonProperty("DeleteToTombstone")
        DELETE_TO_TOMBSTONE
    }

    public enum NameAdjustment {
        @JsonProperty("None")
        NONE,
        @JsonProperty("Avro")
        AVRO,
        @JsonProperty("AvroUnicode")
        AVRO_UNICODE
    }
}

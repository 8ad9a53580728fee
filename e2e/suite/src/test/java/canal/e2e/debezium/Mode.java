package canal.e2e.debezium;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;

/**
 * The same choices, made for each side.
 *
 * @param properties Debezium's, as {@code name=value}
 * @param options our {@code debezium} field, as YAML
 */
record Mode(String name, List<String> properties, String options) {
    private static final String BARE = "key.converter.schemas.enable=false value.converter.schemas.enable=false ";
    private static final String FLATTEN =
            "transforms=f transforms.f.type=io.debezium.transforms.ExtractNewRecordState ";
    private static final String DELETES = BARE + FLATTEN + "transforms.f.delete.tombstone.handling.mode=";
    private static final String OURS_BARE = "keySchemas: false, valueSchemas: false, ";

    static final Mode DEFAULT = of("default", "", "");
    static final Mode EVERYTHING = of(
            "everything",
            "provide.transaction.metadata=true skipped.operations=none schema.name.adjustment.mode=avro"
                    + " field.name.adjustment.mode=avro decimal.handling.mode=string bigint.unsigned.handling.mode=precise"
                    + " binary.handling.mode=hex message.key.columns=tour.bare:b,a",
            "transactions: true, truncates: true, schemaNames: Avro, fieldNames: Avro, decimals: String,"
                    + " unsignedBigints: Precise, binary: Hex, keyColumns: [{tables: tour.bare, columns: [b, a]}]");
    static final Mode REWRITTEN = of(
            "rewritten",
            FLATTEN + "transforms.f.delete.tombstone.handling.mode=rewrite provide.transaction.metadata=true"
                    + " transforms.f.add.fields=op,table,source.ts_ms,transaction.id,db:base,snapshot,total_order"
                    + " transforms.f.add.headers=op,source.ts_ms,pos,query time.precision.mode=microseconds"
                    + " binary.handling.mode=base64 value.converter.decimal.format=NUMERIC key.converter.decimal.format=NUMERIC",
            "transactions: true, time: Microseconds, binary: Base64, decimals: Numeric, flatten: {deletes: Rewrite,"
                    + " addFields: [op, table, source.ts_ms, transaction.id, 'db:base', snapshot, total_order],"
                    + " addHeaders: [op, source.ts_ms, pos, query]}");
    static final Mode COMPACT = of(
            "compact",
            BARE + "extended.headers.enabled=false provide.transaction.metadata=true",
            OURS_BARE + "contextHeaders: false, transactions: true");
    static final Mode CONNECT = of("connect", "time.precision.mode=connect", "time: Connect");
    static final Mode NANOSECONDS = of("nanoseconds", "time.precision.mode=nanoseconds", "time: Nanoseconds");
    static final Mode STRINGS = of(
            "strings",
            "time.precision.mode=isostring decimal.handling.mode=double binary.handling.mode=base64-url-safe"
                    + " schema.name.adjustment.mode=avro_unicode field.name.adjustment.mode=avro_unicode"
                    + " extended.headers.enabled=false",
            "time: IsoString, decimals: Double, binary: Base64UrlSafe, schemaNames: AvroUnicode, fieldNames: AvroUnicode,"
                    + " contextHeaders: false");
    static final List<Mode> FLATTENED = List.of(
            of("flattened", FLATTEN, "flatten: {}"),
            of("flattened and bare", DELETES + "tombstone", OURS_BARE + "flatten: {}"),
            of("dropping", DELETES + "drop", OURS_BARE + "flatten: {deletes: Drop}"),
            of("both", DELETES + "rewrite-with-tombstone", OURS_BARE + "flatten: {deletes: RewriteWithTombstone}"),
            of(
                    "tombstones",
                    FLATTEN + "transforms.f.delete.tombstone.handling.mode=delete-to-tombstone",
                    "flatten: {deletes: DeleteToTombstone}"));

    static Mode of(String name, String properties, String options) {
        return new Mode(name, Splitter.on(' ').omitEmptyStrings().splitToList(properties), options);
    }

    /** Goes on at the values at which we stop by default. */
    Mode lenient() {
        var all = new ArrayList<>(properties);
        all.add("bigint.unsigned.handling.mode=precise");
        return new Mode(name, all, "invalidDates: Replace, unsignedBigints: Precise, " + options);
    }

    @Override
    public String toString() {
        return name;
    }
}

package canal.worker.debezium;

import canal.worker.debezium.connect.ConnectField;
import canal.worker.debezium.connect.ConnectSchema;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The fields of an envelope apart from its rows, in their order within each block. */
enum EnvelopeField {
    VERSION(Block.SOURCE, "version", ConnectSchema.STRING),
    CONNECTOR(Block.SOURCE, "connector", ConnectSchema.STRING),
    NAME(Block.SOURCE, "name", ConnectSchema.STRING),
    SOURCE_MILLIS(Block.SOURCE, "ts_ms", ConnectSchema.INT64),
    SNAPSHOT(
            Block.SOURCE,
            "snapshot",
            ConnectSchema.STRING
                    .named("io.debezium.data.Enum")
                    .withParameter(
                            "allowed",
                            "true,first,first_in_data_collection,last_in_data_collection,last,false,incremental")
                    .orNull()
                    .withDefault("false")),
    DB(Block.SOURCE, "db", ConnectSchema.STRING),
    SEQUENCE(Block.SOURCE, "sequence", ConnectSchema.STRING.orNull()),
    SOURCE_MICROS(Block.SOURCE, "ts_us", ConnectSchema.INT64.orNull()),
    SOURCE_NANOS(Block.SOURCE, "ts_ns", ConnectSchema.INT64.orNull()),
    TABLE(Block.SOURCE, "table", ConnectSchema.STRING.orNull()),
    SERVER_ID(Block.SOURCE, "server_id", ConnectSchema.INT64),
    GTID(Block.SOURCE, "gtid", ConnectSchema.STRING.orNull()),
    FILE(Block.SOURCE, "file", ConnectSchema.STRING),
    POS(Block.SOURCE, "pos", ConnectSchema.INT64),
    ROW(Block.SOURCE, "row", ConnectSchema.INT32),
    THREAD(Block.SOURCE, "thread", ConnectSchema.INT64.orNull()),
    QUERY(Block.SOURCE, "query", ConnectSchema.STRING.orNull()),
    ID(Block.TRANSACTION, "id", ConnectSchema.STRING),
    TOTAL_ORDER(Block.TRANSACTION, "total_order", ConnectSchema.INT64),
    TABLE_ORDER(Block.TRANSACTION, "data_collection_order", ConnectSchema.INT64),
    OP(Block.ENVELOPE, "op", ConnectSchema.STRING),
    MILLIS(Block.ENVELOPE, "ts_ms", ConnectSchema.INT64.orNull()),
    MICROS(Block.ENVELOPE, "ts_us", ConnectSchema.INT64.orNull()),
    NANOS(Block.ENVELOPE, "ts_ns", ConnectSchema.INT64.orNull());

    enum Block {
        SOURCE,
        TRANSACTION,
        ENVELOPE
    }

    static final ConnectField SOURCE = ConnectSchema.struct(
                    "io.debezium.connector.mysql.Source", 1, fieldsOf(Block.SOURCE))
            .field("source");
    static final ConnectField TRANSACTION = ConnectSchema.struct("event.block", 1, fieldsOf(Block.TRANSACTION))
            .orNull()
            .field("transaction");

    private final Block block;

    @SuppressWarnings("ImmutableEnumChecker") // It is immutable.
    private final ConnectField field;

    EnvelopeField(Block block, String name, ConnectSchema schema) {
        this.block = block;
        this.field = schema.field(name);
    }

    /** By a name such as {@code op}, {@code table} or {@code source.ts_ms}. The envelope's own fields come first. */
    static EnvelopeField named(String path) {
        return Stream.of(Block.ENVELOPE, Block.SOURCE, Block.TRANSACTION)
                .flatMap(block -> in(block).stream())
                .filter(each -> path.equals(each.field.name())
                        || path.equals(each.block.name().toLowerCase(Locale.ROOT) + "." + each.field.name()))
                .findFirst()
                .orElseThrow();
    }

    static List<EnvelopeField> in(Block block) {
        return Arrays.stream(values()).filter(each -> each.block == block).toList();
    }

    static List<ConnectField> fieldsOf(Block block) {
        return in(block).stream().map(EnvelopeField::field).toList();
    }

    ConnectField field() {
        return field;
    }
}

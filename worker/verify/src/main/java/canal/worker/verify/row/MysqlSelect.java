package canal.worker.verify.row;

import canal.worker.bytes.ByteReader;
import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.MemoryBudget;
import canal.worker.change.Change;
import canal.worker.change.ChangeOrigin;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.row.SnapshotEventBuilder;
import canal.worker.row.TableLayout;
import canal.worker.row.value.JsonPacker;
import canal.worker.row.value.ValuePacker;
import canal.worker.rules.ResolvedRules;
import canal.worker.rules.RuleEncoder;
import canal.worker.schema.sql.DdlRewriter;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads rows from MySQL or MariaDB. Each is packed as the binlog would have it, so that masks, filters and the spelling
 * of values are those of the stream.
 */
public final class MysqlSelect implements TableReader.Select {
    public static final ChangeOrigin NOWHERE = new ChangeOrigin("", 0, 0, 0, 0, null);

    private static final byte NULL_CELL = (byte) 0xFB;

    /** Streams the rows of a query as the server sends them. */
    @FunctionalInterface
    public interface RawRows {
        void forEach(String sql, int maxRowBytes, ObjIntConsumer<byte[]> action);
    }

    private final RawRows server;
    private final TableLayout layout;
    private final String everything;
    private final String onlyKey;
    private final ImageReader images;
    private final BitSet digested = new BitSet();
    private final SnapshotEventBuilder builder;
    private final RuleEncoder rules = new RuleEncoder(this::deliver);
    private final RowReader reader = new RowReader(ZoneOffset.UTC);
    private final ByteWriter unused = new ByteWriter();
    private final Shape shape;

    /** A number that is not a DOUBLE's usual spelling is kept as a DECIMAL, and so loses no digit. */
    private final ValuePacker packer = new ValuePacker(new JsonPacker(true, _ -> "DECIMAL"));

    private Consumer<Row> action = _ -> {};
    private @Nullable RowsEvent last;
    private long rows;

    /**
     * @param from what follows FROM, up to a condition: it ends in WHERE or AND
     * @param columns the table's, for each of the shape's
     */
    public MysqlSelect(
            RawRows server,
            TableLayout layout,
            String from,
            Shape shape,
            List<Column> columns,
            List<Reading> readings,
            List<ValueWriter> writers) {
        this.server = server;
        this.layout = layout;
        this.shape = shape;
        this.images = new ImageReader(shape, columns, readings, writers);
        this.builder = new SnapshotEventBuilder(layout);
        var all = new ArrayList<>(Collections.nCopies(layout.columns().size(), "NULL"));
        columns.subList(0, shape.keyLength()).forEach(column -> all.set(column.index(), whole(column)));
        onlyKey = "SELECT " + String.join(", ", all) + " FROM " + from + " ";
        for (int i = shape.keyLength(); i < columns.size(); i++) {
            Column column = columns.get(i);
            digested.set(
                    i,
                    writers.isEmpty()
                            && Family.isLong(column)
                            && readings.get(i).isVerbatim()
                            && !hasRule(column));
            all.set(column.index(), digested.get(i) ? shortened(column) : whole(column));
        }
        layout.columns().stream().filter(this::isFilteredOn).forEach(column -> all.set(column.index(), whole(column)));
        everything = "SELECT " + String.join(", ", all) + " FROM " + from + " ";
    }

    @Override
    public TableReader.Page rows(String clauses, Consumer<Row> each) {
        action = each;
        try {
            return read(everything + clauses, event -> rules.encode(new Change.Rows(NOWHERE, event), 0, unused));
        } finally {
            action = _ -> {};
        }
    }

    @Override
    public Optional<Key> key(String clauses) {
        return Optional.ofNullable(read(onlyKey + clauses, _ -> {}).last());
    }

    private TableReader.Page read(String query, Consumer<RowsEvent> each) {
        rows = 0;
        try {
            server.forEach(query, (int) MemoryBudget.current().maxEventBytes(), (row, _) -> {
                // The row before may be huge.
                last = null;
                reader.release();
                RowsEvent event = pack(row);
                last = event;
                rows++;
                each.accept(event);
            });
            return new TableReader.Page(rows, last == null || !shape.hasKey() ? null : images.key(imageOf(last)));
        } finally {
            last = null;
            reader.release();
        }
    }

    private int deliver(Change change, long messageId, ByteWriter out) {
        RowImage image = imageOf(((Change.Rows) change).event());
        action.accept(images.row(image, image, digested));
        return 1;
    }

    private RowImage imageOf(RowsEvent event) {
        reader.open(event);
        reader.next();
        return reader.after();
    }

    private RowsEvent pack(byte[] row) {
        var cells = new ByteReader(row);
        builder.beginRow();
        for (Column column : layout.columns()) {
            if (row[cells.position()] == NULL_CELL) {
                cells.skip(1);
                builder.putNull(column);
            } else {
                long length = cells.packed();
                int from = cells.position();
                cells.skip(length);
                builder.putSelected(column, packer, row, from, cells.position());
            }
        }
        return builder.take();
    }

    private boolean hasRule(Column column) {
        return layout.rules().conceals(column.name()) || isFilteredOn(column);
    }

    private boolean isFilteredOn(Column column) {
        return layout.rules() instanceof ResolvedRules resolved && resolved.filtersOn(column.name());
    }

    private static String whole(Column column) {
        return ValuePacker.expression(column.format(), DdlRewriter.quoted(column.name()));
    }

    /** What {@link Cells#shortened} would make of it, so that a long value need not leave the server. */
    private static String shortened(Column column) {
        return "IF(LENGTH(%1$s) < %2$d, CAST(%1$s AS BINARY), UNHEX(SHA2(%1$s, 256)))"
                .formatted(DdlRewriter.quoted(column.name()), Cells.DIGEST_BYTES);
    }
}

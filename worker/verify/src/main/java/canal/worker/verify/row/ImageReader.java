package canal.worker.verify.row;

import canal.worker.bytes.ByteWriter;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Makes {@link Row}s of the images of one table layout. */
public final class ImageReader {
    private final Shape shape;
    private final List<Column> columns;
    private final List<Reading> readings;
    private final List<ValueWriter> writers;
    private final ByteWriter scratch = new ByteWriter();

    /**
     * @param columns the layout's, for each of the shape's
     * @param writers none unless the rows are for a repair
     */
    public ImageReader(Shape shape, List<Column> columns, List<Reading> readings, List<ValueWriter> writers) {
        this.shape = shape;
        this.columns = columns;
        this.readings = readings;
        this.writers = writers;
    }

    public Row row(RowImage image) {
        return row(image, image, new BitSet());
    }

    /** The row after an update, with what that has left alone as far as the earlier image has it. */
    public Row row(RowImage after, RowImage before) {
        return row(after, before, new BitSet());
    }

    /** @param digested the columns for which the server has sent a digest in the place of a long value */
    Row row(RowImage image, RowImage fallback, BitSet digested) {
        var cells = new ArrayList<String>(columns.size());
        var values = new ArrayList<String>(writers.size());
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            RowImage from = image.has(column) ? image : fallback;
            boolean known = from.has(column) && (!from.isPartial(column) || from.hasWholeJson(column));
            String cell = known ? readings.get(i).cell(from, column, scratch) : Cells.ABSENT;
            cells.add(i < shape.keyLength() || digested.get(i) ? cell : Cells.shortened(cell));
            if (!writers.isEmpty()) {
                values.add(known && !from.isNull(column) ? writers.get(i).sql(from, column, scratch) : "NULL");
                scratch.reset();
            }
        }
        return shape.row(cells, values);
    }

    /** The key as this table has it, whatever the sink would make of it, so that it can bound a range. */
    Key key(RowImage image) {
        return new Key(IntStream.range(0, shape.keyLength())
                .mapToObj(i ->
                        new Reading(readings.get(i).as(), readings.get(i).form()).cell(image, columns.get(i), scratch))
                .toList());
    }
}

package canal.worker.verify.row;

import java.util.List;
import java.util.stream.IntStream;

/**
 * A row as the target should have it, or has it.
 *
 * @param cells one for each column of its {@link Shape}
 * @param values SQL that stores each column in the target. Empty unless the row was read for a repair
 */
public record Row(Key key, List<String> cells, List<String> values) {

    public boolean isComplete() {
        return !cells.contains(Cells.ABSENT);
    }

    /** With the columns that this one lacks taken from an earlier version. */
    public Row over(Row earlier) {
        return isComplete() ? this : new Row(key, merged(cells, earlier.cells), merged(values, earlier.values));
    }

    public String digest() {
        return Cells.digest(cells);
    }

    /** Roughly what it takes of the heap. */
    public long bytes() {
        return Key.bytesOf(cells) + Key.bytesOf(values);
    }

    private List<String> merged(List<String> own, List<String> earlier) {
        return IntStream.range(0, Math.min(own.size(), earlier.size()))
                .mapToObj(i -> (cells.get(i).equals(Cells.ABSENT) ? earlier : own).get(i))
                .toList();
    }
}

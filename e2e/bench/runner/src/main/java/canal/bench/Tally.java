package canal.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.function.Function;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** A count of changes, and a checksum of their kinds, values and order. */
final class Tally {
    /** The columns that every table has, and that every reader writes in the same way. */
    static final List<String> COLUMNS = List.of("id", "k", "c", "pad");

    private final CRC32C checksum = new CRC32C();
    private long rows;

    /** The values are those after the change, or for a delete those before it. */
    void add(String kind, Function<String, @Nullable String> values) {
        var line = new StringBuilder(kind);
        COLUMNS.forEach(column -> line.append(',').append(values.apply(column)));
        checksum.update(line.append('\n').toString().getBytes(UTF_8));
        rows++;
    }

    Total total() {
        return new Total(rows, checksum.getValue());
    }

    void mustEqual(Total written) {
        if (!total().equals(written)) {
            throw new IllegalStateException("The reader delivered %s, but %s were written".formatted(total(), written));
        }
    }

    record Total(long rows, long checksum) {}
}

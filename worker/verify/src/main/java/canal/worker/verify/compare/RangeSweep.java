package canal.worker.verify.compare;

import static java.util.Objects.requireNonNull;

import canal.worker.row.DataType;
import canal.worker.verify.row.Checksum;
import canal.worker.verify.row.Family;
import canal.worker.verify.row.Key;
import canal.worker.verify.row.Row;
import canal.worker.verify.row.TableReader;
import canal.worker.verify.source.SourceTable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * For a table that both sides keep in the same order. It takes one range of keys after another, has both servers hash it
 * at once, and reads its rows only if the hashes differ or the servers cannot compute them.
 *
 * <p>It ends at the key that was the last when it began, since a table may grow faster than it is read.
 */
final class RangeSweep {
    private static final int FIRST_ROWS = 256;
    private static final int MAX_ROWS = 16_384;
    private static final int RANGES_IN_A_REQUEST = 16;

    /** A checksum that a server cannot compute of this many rows is not asked for again. */
    private static final int MIN_ROWS = 32;

    private static final long SLOW_NANOS = Duration.ofMillis(250).toNanos();

    private final TablePair pair;
    private final SourceTable source;
    private final TableReader ours;
    private final TableReader theirs;
    private final Suspects suspects;
    private final Tally tally;
    private final int pageRows;
    private List<Checksum.Term> terms;
    private int rows;
    private int maxRows;

    /** How far apart the keys of the last range were, if they are integers and it had about the rows that it should. */
    private double spacing;

    RangeSweep(TablePair pair, SourceTable source, Suspects suspects, Tally tally) {
        this.pair = pair;
        this.source = source;
        this.ours = pair.reader(source);
        this.theirs = pair.table.reader();
        this.suspects = suspects;
        this.tally = tally;
        this.terms = source.hasMasksOrFilters() ? List.of() : pair.table.sourceTerms();
        this.pageRows = tally.pace().limit(Math.min(MAX_ROWS, pair.rowsInMemory() / 2));
        this.maxRows = tally.pace().limit(MAX_ROWS);
        this.rows = Math.min(FIRST_ROWS, maxRows);
    }

    void run() {
        Key last = ours.lastKey().orElse(null);
        Optional<Key> lastOfTarget = theirs.lastKey();
        Key after = null;
        while (last != null && !last.equals(after)) {
            after = terms.isEmpty() ? compareRows(after, last) : compareChecksums(after, last);
        }
        if (!pair.settings.keepsDeleted()) {
            lastOfTarget.ifPresent(end -> readTarget(last, end, new HashMap<>()));
        }
    }

    /** Returns the key up to which it has compared. */
    private @Nullable Key compareChecksums(@Nullable Key start, Key last) {
        boolean guessed = start != null && spacing > 0;
        List<Checksum.Range> ranges = start != null && guessed
                ? guessedRanges(start, last)
                : List.of(new Checksum.Range(
                        start, ours.endOfPage(start, last, rows).orElse(last)));
        long began = System.nanoTime();
        Supplier<List<Checksum>> asked = source.checksums(
                terms,
                ranges.stream().map(range -> range.condition(ours.keys())).toList());
        List<Checksum> inTarget = pair.table.checksums(ranges, 4 * MAX_ROWS);
        List<Checksum> inSource = asked.get();
        boolean slow = System.nanoTime() - began > SLOW_NANOS * ranges.size();
        for (int i = 0; i < ranges.size(); i++) {
            Checksum.Range range = ranges.get(i);
            Checksum checksum = inSource.get(i);
            boolean asPlanned = checksum.rows() >= rows / 2 && checksum.rows() <= 2L * rows;
            spacing = asPlanned ? spacingOf(range, checksum.rows()) : 0;
            if (!checksum.isValid()) {
                if (asPlanned || !guessed) {
                    maxRows = rows / 2;
                    rows = maxRows;
                    terms = maxRows < MIN_ROWS ? List.of() : terms;
                }
                return range.after();
            }
            if (checksum.equals(inTarget.get(i))) {
                tally.onCompared(checksum.rows());
            } else {
                compareRows(range.after(), range.upTo());
            }
        }
        rows = Math.clamp(slow ? rows / 2 : 4L * rows, 1, maxRows);
        return ranges.getLast().upTo();
    }

    /** With several in one request, neither server waits for the other after each. A limited rate is kept evenly. */
    private List<Checksum.Range> guessedRanges(Key start, Key last) {
        int count = rows < maxRows || tally.pace().isLimited() ? 1 : RANGES_IN_A_REQUEST;
        var ranges = new ArrayList<Checksum.Range>();
        for (Key after = start;
                ranges.size() < count && !after.equals(last);
                after = ranges.getLast().upTo()) {
            ranges.add(new Checksum.Range(after, extrapolated(after, last)));
        }
        return ranges;
    }

    private double spacingOf(Checksum.Range range, long count) {
        Key after = range.after();
        return after == null || !isInteger()
                ? 0
                : number(range.upTo()).subtract(number(after)).doubleValue() / Math.max(1, count);
    }

    private Key extrapolated(Key after, Key last) {
        BigInteger width = BigDecimal.valueOf(Math.ceil(spacing * rows)).toBigInteger();
        return new Key(List.of(number(after).add(width).min(number(last)).toString()));
    }

    private Key compareRows(@Nullable Key start, Key upTo) {
        for (Key after = start; !upTo.equals(after); ) {
            var inSource = new LinkedHashMap<Key, Row>();
            TableReader.Page page = ours.page(after, upTo, pageRows, row -> inSource.put(row.key(), row));
            Key end = page.rows() < pageRows ? upTo : requireNonNull(page.last());
            readTarget(after, end, inSource);
            inSource.keySet().forEach(suspects::add);
            inSource.clear();
            tally.onCompared(page.rows());
            suspects.judgeIfFull();
            after = end;
        }
        return upTo;
    }

    /** Takes each row of the target out of the map. The target may have any number where the source has few. */
    private void readTarget(@Nullable Key start, Key upTo, Map<Key, Row> inSource) {
        for (Key after = start; ; ) {
            TableReader.Page page = theirs.page(after, upTo, pageRows + 1, row -> {
                Row own = inSource.remove(row.key());
                if (own == null ? !pair.settings.keepsDeleted() : !own.cells().equals(row.cells())) {
                    suspects.add(row.key());
                }
            });
            if (page.rows() <= pageRows) {
                return;
            }
            tally.onReread(page.rows());
            suspects.judgeIfFull();
            after = page.last();
        }
    }

    private boolean isInteger() {
        return pair.shape.keyLength() == 1
                && Family.of(pair.shape.key().getFirst()) == Family.INTEGER
                && pair.shape.key().getFirst().type() != DataType.YEAR;
    }

    private static BigInteger number(Key key) {
        return new BigInteger(key.cells().getFirst());
    }
}

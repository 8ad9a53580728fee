package canal.worker.tool.decode;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.transaction.Transaction;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The transactions to show, each whole or not at all: from and since are inside, to and until are outside.
 *
 * @param from with no file, in the first
 * @param to with no file, in the last
 */
public record DecodeRange(
        @Nullable Bound from,
        @Nullable Bound to,
        @Nullable Instant since,
        @Nullable Instant until) {

    /** @param file a name with no folder, or empty */
    public record Bound(String file, long offset) {}

    /** An offset in one of the files, which is given by its index among them. */
    record FileOffset(int file, long offset) implements Comparable<FileOffset> {
        @Override
        public int compareTo(FileOffset other) {
            return file != other.file ? Integer.compare(file, other.file) : Long.compare(offset, other.offset);
        }
    }

    public DecodeRange {
        if (since != null && until != null && !since.isBefore(until)) {
            throw new Problem(Reason.INVALID_SPEC, "--until is not after --since. Swap them.");
        }
    }

    FileOffset start(List<BinlogFile> files) {
        return from == null ? new FileOffset(0, 0) : resolve(from, files, 0);
    }

    FileOffset end(List<BinlogFile> files) {
        FileOffset end = to == null ? new FileOffset(files.size(), 0) : resolve(to, files, files.size() - 1);
        if (end.compareTo(start(files)) <= 0) {
            throw new Problem(Reason.INVALID_SPEC, "--to is not after --from. Swap them.");
        }
        return end;
    }

    boolean isInTime(Transaction transaction) {
        var committed = Instant.ofEpochSecond(transaction.last().epochSeconds());
        return (since == null || committed.getEpochSecond() >= since.getEpochSecond())
                && (until == null || committed.isBefore(until));
    }

    private static FileOffset resolve(Bound position, List<BinlogFile> files, int byDefault) {
        List<String> names = files.stream().map(BinlogFile::name).toList();
        int index = position.file().isEmpty() ? byDefault : names.indexOf(position.file());
        if (index < 0) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "%s is not among the files to read, which are %s to %s. Add it, or name one of them."
                            .formatted(position.file(), names.getFirst(), names.getLast()));
        }
        return new FileOffset(index, position.offset());
    }
}

package canal.worker.source;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.LogFile;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The binlog files that a server still has, oldest first. Their names do not give their order once the base name has
 * changed, so they are numbered from a file whose number is known.
 */
record BinlogIndex(String address, List<Listed> files) {
    /** @param size on MySQL it includes the header of an encrypted file, which offsets do not */
    record Listed(LogFile file, long size) {}

    /** @param known it may have been purged, and is then taken to lie before the first file of its base name */
    static BinlogIndex of(String address, List<String> names, List<Long> sizes, LogFile known) {
        int anchor = names.indexOf(known.name());
        var files = new LogFile[names.size()];
        if (anchor >= 0) {
            files[anchor] = known.createdAt(0);
        } else {
            anchor = 0;
            files[anchor] = known.followedBy(names.getFirst());
        }
        for (int i = anchor + 1; i < files.length; i++) {
            files[i] = files[i - 1].followedBy(names.get(i));
        }
        for (int i = anchor - 1; i >= 0; i--) {
            files[i] = files[i + 1].precededBy(names.get(i));
        }
        return new BinlogIndex(
                address,
                IntStream.range(0, files.length)
                        .mapToObj(i -> new Listed(files[i], sizes.get(i)))
                        .toList());
    }

    LogFile oldest() {
        return files.getFirst().file();
    }

    LogFile newest() {
        return files.getLast().file();
    }

    long bytes() {
        return files.stream().mapToLong(Listed::size).sum();
    }

    long bytesAfter(BinlogPosition position) {
        return files.stream()
                        .filter(listed ->
                                listed.file().number() >= position.file().number())
                        .mapToLong(Listed::size)
                        .sum()
                - position.offset();
    }

    Optional<Listed> find(String name) {
        return files.stream()
                .filter(listed -> listed.file().name().equals(name))
                .findFirst();
    }

    /** Throws unless a file of that name reaches the position. */
    void require(BinlogPosition position) {
        LogFile wanted = position.file();
        Optional<Listed> listed = find(wanted.name());
        boolean countedAgain = files.stream()
                .map(Listed::file)
                .anyMatch(file -> wanted.hasBaseNameOf(file.name()) && file.suffix() < wanted.suffix());
        if (listed.isEmpty() && !countedAgain) {
            throw new Problem(
                    Reason.BINLOG_PURGED,
                    "Cannot resume at %s: the oldest binlog on %s is %s. Restore the missing files, or add moveCursor to spec.operations and backfill the tables."
                            .formatted(position, address, oldest().name()));
        }
        if (listed.isEmpty() || listed.get().size() < position.offset()) {
            throw BinlogSource.anotherLog(position, address, "has no such place");
        }
    }
}

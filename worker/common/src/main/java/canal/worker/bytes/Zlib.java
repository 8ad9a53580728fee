package canal.worker.bytes;

import static canal.worker.bytes.ByteReader.damaged;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** Inflates what MariaDB compresses, be it an event or a column: a header byte, the inflated size, and the data. */
public final class Zlib {
    private static final int METHOD = 0xF0;
    private static final int ZLIB = 0x80;
    private static final int NO_WRAPPER = 0x08;
    private static final int SIZE_BYTES = 0x07;

    /** Deflate cannot shrink anything by more than this. */
    private static final int MAX_RATIO = 1032;

    private Zlib() {}

    public static byte[] inflate(byte[] bytes, int from, int to) {
        int header = from < to ? bytes[from] : 0;
        int sizeBytes = header & SIZE_BYTES;
        int data = from + 1 + sizeBytes;
        if ((header & METHOD) != ZLIB || sizeBytes < 1 || sizeBytes > Integer.BYTES || data > to) {
            throw damaged("compressed data has no valid header");
        }
        byte[] inflated = HeapGuard.allocate(checked(Bytes.bigEndian(bytes, from + 1, sizeBytes), to - data));
        try (var inflater = new Inflater((header & NO_WRAPPER) != 0)) {
            inflater.setInput(bytes, data, to - data);
            if (inflater.inflate(inflated) != inflated.length || !inflater.finished()) {
                throw damaged("compressed data does not have the size that it states");
            }
        } catch (DataFormatException e) {
            throw damaged("compressed data cannot be inflated (" + e.getMessage() + ")");
        }
        return inflated;
    }

    private static int checked(long size, int compressedSize) {
        if (size > (long) compressedSize * MAX_RATIO) {
            throw damaged("compressed data states a size that it cannot have");
        }
        long maxSize = MemoryBudget.current().maxEventBytes();
        if (size > maxSize) {
            throw new Problem(
                    Reason.EVENT_TOO_LARGE,
                    "Compressed data inflates to %d bytes, and this worker has room for %d. %s"
                            .formatted(size, maxSize, HeapGuard.remedy(size)));
        }
        return (int) size;
    }
}

package canal.worker.source.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.binlog.EventType;
import canal.worker.binlog.LogFile;
import canal.worker.bytes.ArrayPool;
import canal.worker.bytes.ByteReader;
import canal.worker.bytes.Bytes;
import canal.worker.mysql.EventBytes;
import canal.worker.source.SourceConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Cuts a dump into blocks that know their place in the log. It reads only the events' headers, and leaves out what
 * belongs to this one dump: its opening. One thread uses it.
 */
final class DumpSplitter {
    private static final int HEADER_BYTES = 19;
    private static final int TYPE_AT = 4;
    private static final int SIZE_AT = 9;
    private static final int END_AT = 13;
    private static final int FLAGS_AT = 17;
    private static final int ARTIFICIAL_FLAG = 0x20;
    private static final int CHECKSUM_BYTES = 4;
    static final int SLAB_BYTES = 128 * 1024;

    /** For the events that must be seen whole, of which none holds rows. */
    private static final int MAX_CONTROL_BYTES = SLAB_BYTES / 2;

    private final EventBytes bytes;
    private final ArrayPool slabs;
    private List<Block> blocks = new ArrayList<>();
    private byte[] slab = new byte[SLAB_BYTES];

    // The slab is in blocks up to cutAt, understood up to at, and filled up to end.
    private int cutAt;
    private int at;
    private int end;

    private Place cutPlace;
    private FileHead file;
    private long offset;
    private long eventStart;
    private long leftInEvent;

    /** How far the present event's header says that it ends from where it does, in a damaged log. */
    private int gap;

    private boolean checksummed;
    private boolean begun;

    DumpSplitter(SourceConnection.Dump dump, Place start, ArrayPool slabs) {
        this.slabs = slabs;
        this.bytes = dump.bytes();
        this.checksummed = dump.checksummed();
        this.cutPlace = start;
        this.file = start.file();
        this.offset = start.offset();
        this.eventStart = offset;
    }

    /** Returns whether any bytes came in that time. */
    boolean read(Duration wait) {
        if (end == slab.length) {
            byte[] next = slabs.take();
            System.arraycopy(slab, at, next, 0, end - at);
            slab = next;
            end -= at;
            at = 0;
            cutAt = 0;
        }
        int count = bytes.read(slab, end, slab.length - end, wait);
        if (count <= 0) {
            return false;
        }
        end += count;
        while (at < end && (leftInEvent > 0 || beginEvent())) {
            passBody();
        }
        cut(true);
        return true;
    }

    /** The blocks that have been cut since the last call. */
    List<Block> take() {
        List<Block> taken = blocks;
        blocks = new ArrayList<>();
        return taken;
    }

    /** Returns false if more bytes must arrive first. */
    private boolean beginEvent() {
        if (end - at < HEADER_BYTES) {
            return false;
        }
        int type = slab[at + TYPE_AT] & 0xff;
        long size = Bytes.u32(slab, at + SIZE_AT);
        boolean opening = !begun
                && offset > LogFile.FIRST_OFFSET
                && (type == EventType.FORMAT_DESCRIPTION || type == EventType.MARIADB_START_ENCRYPTION);
        boolean inFile = !opening
                && type != EventType.HEARTBEAT
                && type != EventType.HEARTBEAT_V2
                && (Bytes.u16(slab, at + FLAGS_AT) & ARTIFICIAL_FLAG) == 0;
        boolean control = !inFile || type == EventType.ROTATE || type == EventType.FORMAT_DESCRIPTION;
        if (size < HEADER_BYTES || (control && size > MAX_CONTROL_BYTES)) {
            throw ByteReader.damaged("an event claims a size of " + size + " bytes");
        }
        if (!control) {
            long statedEnd = Bytes.u32(slab, at + END_AT);
            gap = statedEnd == 0 ? 0 : (int) (statedEnd - (offset + size));
            leftInEvent = size;
            begun = true;
            return true;
        }
        if (end - at < size) {
            return false;
        }
        onControlEvent(type, (int) size, inFile, opening);
        return true;
    }

    private void passBody() {
        int count = (int) Math.min(leftInEvent, end - at);
        at += count;
        offset += count;
        leftInEvent -= count;
        if (leftInEvent == 0) {
            offset += gap;
            eventStart = offset;
            if (gap != 0) {
                gap = 0;
                cut(true);
            }
        }
    }

    private void onControlEvent(int type, int size, boolean inFile, boolean opening) {
        cut(true);
        boolean tellsNothing = opening;
        if (inFile) {
            begun = true;
            offset += size;
        }
        if (type == EventType.FORMAT_DESCRIPTION) {
            checksummed = slab[at + size - CHECKSUM_BYTES - 1] != 0;
            file.describe(Arrays.copyOfRange(slab, at, at + size));
        } else if (type == EventType.ROTATE) {
            tellsNothing = !rotate(size) && !inFile;
        }
        eventStart = offset;
        at += size;
        if (tellsNothing) {
            cutAt = at;
        } else {
            cut(inFile);
        }
    }

    /** Returns whether it leads anywhere else. */
    private boolean rotate(int size) {
        int nameAt = HEADER_BYTES + Long.BYTES;
        int nameLength = size - nameAt - (checksummed ? CHECKSUM_BYTES : 0);
        if (nameLength < 0) {
            throw ByteReader.damaged("a rotate event claims a size of " + size + " bytes");
        }
        var name = new String(slab, at + nameAt, nameLength, UTF_8);
        long first = Bytes.littleEndian(slab, at + HEADER_BYTES, Long.BYTES);
        if (name.equals(file.name()) && first == offset) {
            return false;
        }
        file = new FileHead(name);
        offset = first;
        return true;
    }

    private void cut(boolean inFile) {
        if (at > cutAt) {
            var place = new Place(file, offset, eventStart);
            blocks.add(new Block(slab, cutAt, at - cutAt, inFile, cutPlace, place));
            cutAt = at;
            cutPlace = place;
        }
    }
}

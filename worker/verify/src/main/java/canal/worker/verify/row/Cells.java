package canal.worker.verify.row;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.util.HexFormat;
import java.util.List;

/**
 * A cell is a value's bytes in a string, one character for each. So it can be compared and hashed, and characters past
 * 255 are free for what is no value.
 */
public final class Cells {
    public static final String NULL = "\u0100";

    /** A column that a row image leaves out. */
    public static final String ABSENT = "\u0101";

    /** Begins a value that the target's column cannot hold, and that therefore equals none of the target's. */
    static final String UNFIT = "\u0102";

    /** From this length on, a cell outside the key is replaced by its SHA-256, which has this length. */
    static final int DIGEST_BYTES = 32;

    private static final String REPLACEMENT_CHARACTER = ofText("\uFFFD");
    private static final int MAX_SHOWN = 200;

    private Cells() {}

    public static String of(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }

    public static String of(ByteWriter bytes) {
        return new String(bytes.array(), 0, bytes.length(), ISO_8859_1);
    }

    public static String ofText(String text) {
        return of(text.getBytes(UTF_8));
    }

    public static byte[] bytes(String cell) {
        return cell.getBytes(ISO_8859_1);
    }

    public static String text(String cell) {
        return new String(bytes(cell), UTF_8);
    }

    public static String hex(String cell) {
        return HexFormat.of().formatHex(bytes(cell));
    }

    public static boolean isValue(String cell) {
        return cell.isEmpty() || cell.charAt(0) <= 0xFF;
    }

    /** Whether a rule of the sink's may have put it in the place of another value, so that no query finds that by it. */
    static boolean mayBeSubstitute(String cell) {
        return !isValue(cell) || cell.contains(REPLACEMENT_CHARACTER);
    }

    public static String shortened(String cell) {
        return cell.length() < DIGEST_BYTES || !isValue(cell)
                ? cell
                : of(Hashing.sha256().hashBytes(bytes(cell)).asBytes());
    }

    /** Each cell comes with its length, so no two lists give the same input. */
    public static String digest(List<String> cells) {
        Hasher hasher = Hashing.sha256().newHasher();
        for (String cell : cells) {
            hasher.putInt(isValue(cell) ? cell.length() : -cell.charAt(0)).putBytes(bytes(cell));
        }
        return of(hasher.hash().asBytes());
    }

    /** As a literal, with nothing in it that a terminal would act on. */
    static String shown(String cell, Family family) {
        if (!isValue(cell)) {
            return cell.startsWith(UNFIT) ? shown(cell.substring(1), family) : "NULL";
        }
        if (cell.length() > MAX_SHOWN) {
            return shown(cell.substring(0, MAX_SHOWN), family) + "...";
        }
        String text = text(cell);
        if (family == Family.BYTES
                || text.codePoints().anyMatch(each -> Character.isISOControl(each) || each == 0xFFFD)) {
            return "x'" + hex(cell) + "'";
        }
        return family.isNumber() ? text : "'" + text.replace("'", "''") + "'";
    }
}

package canal.worker.format;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Encodes text that many changes in a row share, such as a file name or a GTID set, only when it is new. */
public final class Utf8Cache {
    private String text = "";
    private byte[] bytes = {};

    public byte[] of(String next) {
        if (!next.equals(text)) {
            text = next;
            bytes = next.getBytes(UTF_8);
        }
        return bytes;
    }
}

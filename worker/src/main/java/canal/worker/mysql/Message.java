package canal.worker.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/** One message to a server, written front to back. */
final class Message {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    Message integer(int width, long value) {
        for (int i = 0; i < width; i++) {
            bytes.write((int) (value >>> (8 * i)));
        }
        return this;
    }

    Message bytes(byte[] value) {
        bytes.writeBytes(value);
        return this;
    }

    Message text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    Message zeros(int count) {
        return bytes(new byte[count]);
    }

    byte[] toBytes() {
        return bytes.toByteArray();
    }
}

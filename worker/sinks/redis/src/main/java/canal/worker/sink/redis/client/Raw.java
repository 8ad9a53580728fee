package canal.worker.sink.redis.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A raw string has one character for each byte, so that keys and values of any bytes can be compared and put in maps. */
public final class Raw {
    private Raw() {}

    /** The UTF-8 of a text. */
    public static String of(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    public static String of(ByteWriter bytes) {
        return new String(bytes.array(), 0, bytes.length(), ISO_8859_1);
    }

    public static String text(String raw) {
        return new String(bytes(raw), UTF_8);
    }

    public static byte[] bytes(String raw) {
        return raw.getBytes(ISO_8859_1);
    }

    /** A reply that is a string or a number. Nil is the empty string. */
    public static String ofReply(@Nullable Object reply) {
        return reply instanceof byte[] bytes ? new String(bytes, ISO_8859_1) : reply == null ? "" : reply.toString();
    }

    public static List<?> elements(@Nullable Object reply) {
        return reply instanceof List<?> list ? list : List.of();
    }

    public static List<String> strings(@Nullable Object reply) {
        return elements(reply).stream().map(Raw::ofReply).toList();
    }

    /** A reply in which names and values take turns. */
    public static Map<String, String> pairs(@Nullable Object reply) {
        List<String> all = strings(reply);
        var pairs = new HashMap<String, String>();
        for (int i = 0; i + 1 < all.size(); i += 2) {
            pairs.put(all.get(i), all.get(i + 1));
        }
        return pairs;
    }
}

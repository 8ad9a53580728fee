package canal.worker.sink.redis.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import canal.worker.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;

/** Some commands in a row, as {@link Resp} wrote them. It is a view of bytes that nobody changes. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Commands(byte[] array, int from, int to, int count) {
    public static Commands of(String... words) {
        return of(List.of(words));
    }

    public static Commands of(List<String> words) {
        return ofAll(List.of(words));
    }

    public static Commands ofAll(List<List<String>> commands) {
        var out = new ByteWriter();
        for (List<String> words : commands) {
            Resp.command(words.size(), out);
            words.forEach(word -> Resp.word(word, out));
        }
        return new Commands(out.array(), 0, out.length(), commands.size());
    }

    public int length() {
        return to - from;
    }

    /** Of the first command. */
    public String name() {
        return word(0);
    }

    /** Of the first command. */
    public String key() {
        return word(name().equals("EVAL") ? 3 : 1);
    }

    /**
     * Cuts them into what is done to one key at a time: a hash is unlinked, set and given its expiry. An UNLINK of
     * several keys must be followed by an HSET for each.
     */
    public List<Commands> byKey() {
        if (count == 1) {
            return List.of(this);
        }
        var units = new ArrayList<Commands>();
        var in = new Parser();
        while (in.at < to) {
            int start = in.at;
            int words = in.number();
            String name = in.word();
            in.skip(words - 1);
            if (name.equals("UNLINK") && words > 2) {
                for (int key = 1; key < words; key++) {
                    int set = in.at;
                    int commands = in.take("HSET") + in.take("EXPIRE");
                    units.add(new Commands(array, set, in.at, commands).afterUnlink());
                }
            } else {
                int commands = 1 + in.take("HSET") + in.take("EXPIRE");
                units.add(new Commands(array, start, in.at, commands));
            }
        }
        return units;
    }

    /** The words of each command. */
    public List<List<String>> words() {
        var all = new ArrayList<List<String>>();
        var in = new Parser();
        while (in.at < to) {
            var words = new ArrayList<String>();
            for (int left = in.number(); left > 0; left--) {
                words.add(in.word());
            }
            all.add(words);
        }
        return all;
    }

    private Commands afterUnlink() {
        var out = new ByteWriter();
        Resp.command(2, out);
        out.put(Resp.words("UNLINK", key()));
        out.put(array, from, to);
        return new Commands(out.array(), 0, out.length(), count + 1);
    }

    private String word(int index) {
        var in = new Parser();
        in.number();
        in.skip(index);
        return in.word();
    }

    private final class Parser {
        private int at = from;

        /** Reads a line such as {@code *3} or {@code $12}. */
        int number() {
            int number = 0;
            while (array[++at] != '\r') {
                number = number * 10 + array[at] - '0';
            }
            at += 2;
            return number;
        }

        String word() {
            int length = number();
            var word = new String(array, at, length, ISO_8859_1);
            at += length + 2;
            return word;
        }

        /** Passes over the next command if it has this name, and returns how many that were. */
        int take(String name) {
            int start = at;
            int words = at < to ? number() : 0;
            if (words > 0 && word().equals(name)) {
                skip(words - 1);
                return 1;
            }
            at = start;
            return 0;
        }

        void skip(int words) {
            for (int i = 0; i < words; i++) {
                int length = number();
                at += length + 2;
            }
        }
    }
}

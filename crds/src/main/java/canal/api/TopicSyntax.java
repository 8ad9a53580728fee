package canal.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.re2j.Pattern;
import java.util.zip.CRC32;

/** The names that one broker takes for a topic. */
public final class TopicSyntax {
    private static final int SUFFIX_LENGTH = 9;

    private final String characters;
    private final Pattern illegal;
    private final int maxBytes;

    /** @param characters the inside of a pattern's character class */
    TopicSyntax(String characters, int maxBytes) {
        this.characters = characters;
        this.illegal = Pattern.compile("[^" + characters + "]");
        this.maxBytes = maxBytes;
    }

    /** Leaves a legal name alone. Any other ends in its own checksum, so that names that differed still do. */
    public String legalize(String name) {
        if (allows(name)) {
            return name;
        }
        String stem = illegal.matcher(name).replaceAll("_");
        while (stem.getBytes(UTF_8).length > maxBytes - SUFFIX_LENGTH) {
            stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
        }
        var checksum = new CRC32();
        checksum.update(name.getBytes(UTF_8));
        return "%s-%08x".formatted(stem, checksum.getValue());
    }

    /** The same for a name with dots between its parts. A broker that takes no dots gets underscores. */
    public String legalizeDotted(String name) {
        return legalize(allows(".") ? name : name.replace('.', '_'));
    }

    public boolean allows(String name) {
        return !name.isEmpty()
                && name.getBytes(UTF_8).length <= maxBytes
                && !illegal.matcher(name).find();
    }

    @Override
    public String toString() {
        return "1 to %d bytes of [%s]".formatted(maxBytes, characters);
    }
}

package canal.worker.sink.redis;

import canal.worker.sink.redis.client.Raw;
import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Pattern;

/** The log does not say how a column compares text, so the sink can only tell which values it might take for equal. */
final class Collations {
    private static final Pattern IGNORED = Pattern.compile("[\\p{M}\\p{Cf}\\p{Cc}]");

    private Collations() {}

    /** The same for raw strings that differ only in case, accents, width and trailing spaces. */
    static String folded(String raw) {
        String bare = IGNORED.matcher(Normalizer.normalize(Raw.text(raw), Normalizer.Form.NFKD))
                .replaceAll("");
        return bare.toUpperCase(Locale.ROOT)
                .replace("Æ", "AE")
                .replace("Œ", "OE")
                .replace('Ø', 'O')
                .replace('Ð', 'D')
                .replace('Đ', 'D')
                .replace('Ł', 'L')
                .stripTrailing();
    }
}

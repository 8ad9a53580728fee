package canal.worker.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Utf8;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.util.List;

/** Makes the _id of a document. Different keys get different ids, and the rule never changes. */
final class DocumentIds {
    private static final int MAX_BYTES = 512;
    private static final int HASH_CHARACTERS = 32;
    private static final String HASHED = "%#";

    private DocumentIds() {}

    /** @param key each value as JSON */
    static String of(List<String> key) {
        String id = key.size() == 1
                ? Json.unquote(key.getFirst())
                : key.stream()
                        .map(value -> Json.unquote(value).replace("%", "%25").replace(":", "%3A"))
                        .collect(joining(":"));
        boolean fits = !id.isEmpty() && !id.startsWith(HASHED) && Utf8.encodedLength(id) <= MAX_BYTES;
        return fits ? id : HASHED + hash(id);
    }

    /** For a row with no key. It stays the same if columns are moved, or one is added that holds NULL. */
    static String ofContent(Row row, Shape shape) {
        Hasher hasher = Hashing.sha256().newHasher();
        shape.fields().stream().map(Field::name).sorted().forEach(name -> {
            if (!row.get(name).equals(Json.NULL)) {
                hasher.putString(Json.quote(name), UTF_8).putString(row.get(name), UTF_8);
            }
        });
        return hasher.hash().toString().substring(0, HASH_CHARACTERS);
    }

    static String hash(String text) {
        return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, HASH_CHARACTERS);
    }
}

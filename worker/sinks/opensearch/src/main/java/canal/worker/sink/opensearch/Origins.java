package canal.worker.sink.opensearch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Map;

/** Tells whose a document is. Tables of one name on several sources share an index, and one must not take another's id. */
record Origins(OpenSearchSettings settings) {
    /** Whether more than one source has written to it, so that each write must look first. */
    boolean areSeveral(Table table) {
        return settings.severalSources()
                && table.hasKey()
                && table.copy().sources().size() > 1;
    }

    /** False if its source is not known, or is no longer in the spec. */
    boolean isAnothers(Row stored, Table table, String source) {
        if (!areSeveral(table)) {
            return false;
        }
        Index.Owner owner = table.index().notes().owner();
        String origin = stored.has(Field.SOURCE)
                ? Json.unquote(stored.get(Field.SOURCE))
                : owner == null ? "" : owner.soleSource();
        return !origin.equals(source) && settings.sources().containsKey(origin);
    }

    /** Whether another source's row has this key. */
    boolean isTaken(Row key, Table table, String source) {
        return areSeveral(table)
                && table.get(key)
                        .filter(stored -> isAnothers(stored, table, source))
                        .isPresent();
    }

    Row marked(Row row, Table table, String source) {
        return settings.severalSources() && table.hasKey()
                ? row.with(new Row(Map.of(Field.SOURCE, Json.quote(source))))
                : row;
    }

    /** @param document of a row with a key, so it has members */
    ByteBuffer marked(ByteBuffer document, String source) {
        if (!settings.severalSources()) {
            return document;
        }
        byte[] end = ("," + Json.quote(Field.SOURCE) + ":" + Json.quote(source) + "}").getBytes(UTF_8);
        return ByteBuffer.allocate(document.remaining() - 1 + end.length)
                .put(document.slice(document.position(), document.remaining() - 1))
                .put(end)
                .flip();
    }
}

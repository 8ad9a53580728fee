package canal.worker.sink.redis;

import canal.worker.sink.redis.client.Raw;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells whose a stored row is. Tables of one name on several sources share their keys, and one must not take another's. */
final class Origins {
    private final boolean several;
    private final List<String> names;
    /** Of the rows that name no source. */
    private final String unnamed;

    Origins(RedisSettings settings, SinkState state) {
        several = settings.severalSources();
        if (!several) {
            state.setSoleSource(settings.sources().getFirst());
        }
        names = settings.sources().stream().map(Raw::of).toList();
        unnamed = state.soleSource().map(Raw::of).orElse("");
    }

    boolean areSeveral() {
        return several;
    }

    /** Has the edit's rows name their source, if there are several. */
    void mark(Step.Edit edit, String source) {
        if (several) {
            edit.before().put(StoredRows.SOURCE, Raw.of(source));
            edit.after().put(StoredRows.SOURCE, Raw.of(source));
        }
    }

    boolean isFrom(String source, Map<String, @Nullable String> row) {
        return areSame(row, Map.of(StoredRows.SOURCE, Raw.of(source)));
    }

    /** Also true if the source of either is not known, or is no longer in the spec. */
    boolean areSame(Map<String, ? extends @Nullable String> one, Map<String, ? extends @Nullable String> other) {
        return !several || of(one).equals(of(other)) || !names.contains(of(one)) || !names.contains(of(other));
    }

    private String of(Map<String, ? extends @Nullable String> row) {
        String named = row.get(StoredRows.SOURCE);
        return named == null ? unnamed : named;
    }
}

package canal.worker.sink.redis;

import static java.util.stream.Collectors.joining;

import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.schema.TableName;
import canal.worker.sink.SinkTerm;
import com.google.re2j.Pattern;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Has tables copied again whose keys were lost or given up. One copy runs at a time, and serves all that waited for it. */
final class Refills {
    /** Their patterns must not pass the limit for one list. */
    private static final int MAX_TABLES = 1000;

    private static final int NAMED_TABLES = 3;

    private final RedisSettings settings;
    private final SinkTerm term;
    private final SinkState state;
    private final RowStore store;
    private final Warnings warnings;

    Refills(RedisSettings settings, SinkTerm term, SinkState state, RowStore store, Warnings warnings) {
        this.settings = settings;
        this.term = term;
        this.state = state;
        this.store = store;
        this.warnings = warnings;
    }

    /** @param tables empty for all whose rows are kept */
    static SinkState.Copy copyOf(List<TableName> tables) {
        return new SinkState.Copy("Refill-" + UUID.randomUUID().toString().substring(0, 8), tables);
    }

    /** Call it between batches. It stores the state first, since a new copy ends the session. */
    void pursue() throws InterruptedException {
        if (state.copying().filter(copy -> term.hasCopied(copy.name())).isPresent()) {
            state.endCopy();
        }
        if (state.copying().isEmpty()) {
            List<TableName> wanted = state.wanted().limit(MAX_TABLES).toList();
            if (!wanted.isEmpty()) {
                state.begin(copyOf(wanted));
            }
        }
        if (state.hasChanges()) {
            store.send();
        }
        Optional<SinkState.Copy> copying = state.copying();
        warnings.set(Reason.TARGET_INCOMPLETE, copying.map(copy -> warning(copy.tables())));
        if (copying.isPresent()) {
            List<TableName> tables = copying.get().tables();
            term.copyAgain(
                    copying.get().name(),
                    tables.isEmpty()
                            ? settings.rules().tablesWithRows()
                            : tables.stream()
                                    .map(table -> Pattern.quote(table.toString()))
                                    .toList());
        }
    }

    /** Shows at once what {@link #pursue} will take up within seconds. */
    void onWanted(TableName table) {
        if (!warnings.isRaised(Reason.TARGET_INCOMPLETE)) {
            warnings.raise(Reason.TARGET_INCOMPLETE, warning(List.of(table)));
        }
    }

    private String warning(List<TableName> tables) {
        String named = tables.isEmpty()
                ? "all tables"
                : tables.stream().limit(NAMED_TABLES).map(TableName::toString).collect(joining(", "))
                        + (tables.size() > NAMED_TABLES ? " and more" : "");
        return "%s lacks rows of %s, which are being copied again. The worker's log says why."
                .formatted(settings.access(), named);
    }
}

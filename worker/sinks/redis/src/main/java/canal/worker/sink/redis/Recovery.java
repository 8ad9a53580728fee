package canal.worker.sink.redis;

import canal.api.RedisSpec.KeyRule;
import canal.api.RedisSpec.Mode;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.SinkBookmark;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.redis.key.KeyRules;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides where a new connection goes on. Redis confirms writes that a restart, a failover or an eviction may undo. */
final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    private final RedisSettings settings;
    private final SinkTerm term;
    private final SinkState state;
    private final RowStore store;

    Recovery(RedisSettings settings, SinkTerm term, SinkState state, RowStore store) {
        this.settings = settings;
        this.term = term;
        this.state = state;
        this.store = store;
    }

    /** Redis holds all changes before the result, and has stored that. */
    SinkBookmark run() throws InterruptedException {
        state.requireKnownFormat();
        boolean accepted = state.takeAccepted();
        SinkBookmark held = state.bookmark()
                .map(text -> SinkBookmark.parse(text, state.key() + " in " + settings.access()))
                .orElse(null);
        boolean outdated = held != null && term.isOutdated(held);
        if (held != null && outdated && !accepted) {
            LOG.warn("{} has lost changes that it had confirmed. Going back to its bookmark", settings.access());
            term.goBackTo(held);
            throw behind(
                    "has an older bookmark than it once had, from which the log cannot be read again, so its keys may be outdated. Delete them");
        }
        if (held == null && term.hasBookmarked()) {
            onLost(accepted);
        }
        settle();
        if (held != null && !outdated) {
            return held;
        }
        SinkBookmark start = term.confirmed();
        store.commit(start.text());
        return start;
    }

    /** No key is outdated, but any may be missing. */
    private void onLost(boolean accepted) {
        List<KeyRule> rules = settings.rules().all();
        if (!accepted && !rules.stream().allMatch(this::recovers)) {
            throw behind(
                    "no longer has this destination's bookmark, so it was flushed, has restarted empty or evicts keys, and may lack rows or entries. Add a backfill to spec.operations");
        }
        LOG.warn("{} no longer has the bookmark, and may have lost any key", settings.access());
        state.onLost();
        if (settings.copiesAll() && rules.stream().anyMatch(KeyRules::keepsRows)) {
            state.begin(Refills.copyOf(List.of()));
        }
    }

    /** Whether a rule's keys may be missing anyway, or can be brought back. */
    private boolean recovers(KeyRule rule) {
        return rule.mode() != Mode.STREAM
                && (rule.mode() == Mode.DELETE || rule.expireSeconds() != null || settings.copiesAll());
    }

    /** The changes after the bookmark are about to be repeated, and must not meet what they have done before. */
    private void settle() {
        List<SinkState.Unsettled> unsettled = state.unsettled();
        for (SinkState.Unsettled keys : unsettled) {
            LOG.warn("The keys {} are deleted, because a change to {} was cut short", keys.space(), keys.table());
            if (keys.whole()) {
                state.wantCopy(keys.table());
            }
            store.removeAll(List.of(keys.space()));
        }
        unsettled.forEach(state::unmark);
    }

    private Problem behind(String finding) {
        return new Problem(
                Reason.TARGET_BEHIND,
                "%s %s, and accept the gap with: HSET %s %s yes"
                        .formatted(settings.access(), finding, state.key(), SinkState.ACCEPTED));
    }
}

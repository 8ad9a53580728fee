package canal.worker.sink.mysql;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step of an exchange, in which the sinks of two directions show each other a row until both have the same.
 *
 * <p>Resolving each conflict as it comes is not enough. If one site sets 0 to 1 and back while the other sets it to 2,
 * the first finds the before-image of that change, and the sites end unequal. But if every change finds its before-image
 * at both sites, both have made the same steps from the same start, and so end equal. So it is enough to look again at
 * the rows that a change has found otherwise, at either site, until they are equal with no change on its way.
 *
 * <p>An offer travels in the log, behind all earlier changes of its site. So the answer of a site that only follows is
 * always what it was offered, and a row with one writer is never taken back.
 *
 * @param key SQL for the values of the primary key, in the order of their columns' names
 * @param digest of the sender's row: {@link #ABSENT} if it has none, and empty in the first offer
 * @param version of that row, under {@code Newest}
 * @param answers the digest of the offer before this one
 * @param stood whether the sender's row is as in its last offer
 * @param idle for how many offers in a row neither side has changed
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
@JsonIgnoreProperties(ignoreUnknown = true)
record Offer(
        List<String> key,
        Exchange exchange,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) String digest,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable BigDecimal version,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) String answers,
        boolean stood,
        int idle) {
    static final String ABSENT = "-";

    /** Enough for a row that is in the way to be settled. Rules that let neither side give way must not talk for ever. */
    private static final int MAX_IDLE = 12;

    /**
     * @param number given by the sink that began it
     * @param sent the number that the same sink gave to its last offer in it
     * @param back whether this offer goes to that sink
     * @param copy whether a snapshot of that sink's has found the row otherwise, and not a change
     */
    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    @JsonIgnoreProperties(ignoreUnknown = true)
    record Exchange(long number, long sent, boolean back, boolean copy) {
        Exchange turned(long now) {
            return new Exchange(number, back ? now : sent, !back, copy);
        }
    }

    /** A row as one site has it. */
    record State(String digest, @Nullable BigDecimal version) {
        static final State NONE = new State(ABSENT, null);

        boolean exists() {
            return !digest.equals(ABSENT);
        }
    }

    Offer {
        key = List.copyOf(requireNonNullElse(key, List.of()));
        exchange = requireNonNullElse(exchange, new Exchange(0, 0, false, false));
        digest = requireNonNullElse(digest, "");
        answers = requireNonNullElse(answers, "");
    }

    static Offer first(List<String> key, Exchange exchange) {
        return new Offer(key, exchange, "", null, "", false, 0);
    }

    State state() {
        return new State(digest, version);
    }

    /** Whether each site has had this row at the other's turn. */
    boolean isEqualTo(State own) {
        return own.digest().equals(answers) && own.digest().equals(digest);
    }

    /** Whether neither site has changed the row for so long that going on is of no use. */
    boolean isExhausted(State own) {
        return own.digest().equals(answers) && stood && idle >= MAX_IDLE;
    }

    /**
     * Whether to take the sender's row. It must have stood for a whole round trip, and differ from ours although the
     * sender has had all our changes up to our last offer.
     *
     * @param atTie whether the sender's site wins a tie
     */
    boolean prevails(State own, ConflictRule rule, boolean atTie) {
        if (!stood || digest.equals(answers) || digest.equals(own.digest())) {
            return false;
        }
        if (exchange.copy() && !(exchange.back() ? own : state()).exists()) {
            // A copy brings what its target lacks, whichever site is preferred.
            return exchange.back();
        }
        if (!rule.resolves()) {
            return exchange.copy() && exchange.back() && state().exists();
        }
        if (own.exists() && state().exists()) {
            return rule.sourceWins(version, own.version(), atTie);
        }
        return own.exists() ? rule.deleteWins(null, own.version()) : rule.rowWinsOverDelete();
    }

    /** Whether a row that prevails also takes away another, of that version, which holds one of its unique values. */
    boolean displaces(@Nullable BigDecimal other, ConflictRule rule, boolean atTie) {
        return rule.sourceWins(version, other, atTie);
    }

    /** @param now the number for it, if this sink began the exchange */
    Offer answer(State own, long now) {
        boolean same = own.digest().equals(answers);
        return new Offer(
                key, exchange.turned(now), own.digest(), own.version(), digest, same, same && stood ? idle + 1 : 0);
    }
}

package canal.worker.sink.mysql;

import canal.worker.sink.mysql.Offer.Exchange;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The exchanges of {@link Offer}s that one connection has begun and carried on, by row. What it forgets only costs further
 * round trips.
 */
final class OpenExchanges<R> {
    private static final int MAX_ROWS = 10_000;

    /** @param calmSince no change of the source's has come for the row since the offer with that number */
    private record Open(Exchange last, long calmSince) {}

    private final Map<R, Open> rows = new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<R, Open> eldest) {
            return size() > MAX_ROWS;
        }
    };

    private long number;

    /** @param after greater than any number that an earlier connection has given */
    OpenExchanges(long after) {
        this.number = after;
    }

    boolean isEmpty() {
        return rows.isEmpty();
    }

    Exchange begin(boolean copy) {
        number++;
        return new Exchange(number, number, false, copy);
    }

    /** Call it for each change of the source's, whatever becomes of it. */
    void onChange(R row) {
        rows.computeIfPresent(row, (_, open) -> new Open(open.last(), number + 1));
    }

    /** Whether the offer needs no answer. */
    boolean ends(R row, Offer offer, Offer.State own) {
        Exchange exchange = offer.exchange();
        Open open = exchange.back() ? rows.get(row) : null;
        // Values alone may be equal by chance, while changes are on their way that will make them differ.
        boolean settled = open != null && open.calmSince() <= exchange.sent() && offer.isEqualTo(own);
        if (settled || offer.isExhausted(own)) {
            if (open != null && open.last().number() == exchange.number()) {
                rows.remove(row);
            }
            return true;
        }
        // A row that keeps clashing needs one exchange, and an older one that has gone on since will see all that this
        // would.
        return open != null
                && open.last().number() < exchange.number()
                && open.last().sent() > exchange.sent()
                && open.last().copy() == exchange.copy();
    }

    Offer answer(R row, Offer offer, Offer.State own) {
        Offer answer = offer.answer(own, ++number);
        if (offer.exchange().back()) {
            rows.compute(row, (_, open) -> new Open(answer.exchange(), open == null ? number : open.calmSince()));
        }
        return answer;
    }
}

package canal.worker.sink.mysql;

import canal.worker.schema.sql.QualifiedName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes {@link Offer}s into the open transaction, as marks of their own, and numbers them. */
final class OfferWriter {
    /** A mark must fit its column, together with a path and the tags of a wide table. */
    private static final int MAX_CHARACTERS = 16 * 1024;

    private static final int CHARACTERS_BESIDES_KEY = 260;
    private static final int MAX_REMEMBERED = 10_000;

    private record RowId(QualifiedName table, List<String> key) {}

    private final MysqlSettings settings;
    private final StatementBatch statements;
    private final BookmarkRow row;

    /** So that a row that keeps clashing has one exchange going, and not one for each clash. */
    private final Map<RowId, Offer.Exchange> lastSent = new LinkedHashMap<>() {
        @Override
        protected boolean removeEldestEntry(Map.Entry<RowId, Offer.Exchange> eldest) {
            return size() > MAX_REMEMBERED;
        }
    };

    private long number = System.currentTimeMillis() * 1000;

    OfferWriter(MysqlSettings settings, StatementBatch statements, BookmarkRow row) {
        this.settings = settings;
        this.statements = statements;
        this.row = row;
    }

    long nextNumber() {
        return ++number;
    }

    boolean isCovered(QualifiedName source, Offer offer) {
        return offer.exchange().isCoveredBy(lastSent.get(new RowId(source, offer.key())));
    }

    boolean canBegin(QualifiedName source) {
        return settings.mirrors(source);
    }

    /** Begins an exchange about each of these rows, unless the sites are not meant to hold the same. */
    void begin(QualifiedName source, TargetRows rows, List<List<String>> keys, boolean copy) {
        if (canBegin(source)) {
            long now = nextNumber();
            var exchange = new Offer.Exchange(now, now, false, copy);
            write(
                    source,
                    rows,
                    List.of(),
                    keys.stream().map(key -> Offer.first(key, exchange)).toList());
        }
    }

    /** Call it for each answer that is going to be written. */
    void onAnswer(QualifiedName source, Offer answer) {
        if (!answer.exchange().back()) {
            lastSent.put(new RowId(source, answer.key()), answer.exchange());
        }
    }

    void write(QualifiedName source, TargetRows rows, List<TargetColumn> columns, List<Offer> offers) {
        var all = new Offers(
                rows.name(), source, TargetRows.tagsOf(rows.keyColumns()), TargetRows.tagsOf(columns), List.of());
        var some = new ArrayList<Offer>();
        int characters = 0;
        for (int i = 0; i < offers.size(); i++) {
            some.add(offers.get(i));
            characters +=
                    CHARACTERS_BESIDES_KEY + offers.get(i).key().toString().length();
            if (characters > MAX_CHARACTERS || i == offers.size() - 1) {
                statements.add(row.offering(all.with(some)), 1, row::notMoved);
                some.clear();
                characters = 0;
            }
        }
    }
}

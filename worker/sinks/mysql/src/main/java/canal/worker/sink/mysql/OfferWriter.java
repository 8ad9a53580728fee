package canal.worker.sink.mysql;

import canal.worker.schema.sql.QualifiedName;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes {@link Offer}s into the open transaction, as marks of their own, and numbers them. */
final class OfferWriter {
    /** A mark must fit its column, together with a path and the tags of a wide table. */
    private static final int MAX_CHARACTERS = 16 * 1024;

    private static final int CHARACTERS_BESIDES_KEY = 260;

    /** @param key its values as text, since SQL has several spellings for each */
    record RowId(QualifiedName table, List<@Nullable String> key) {
        static RowId of(QualifiedName table, List<String> sql) {
            return new RowId(
                    table, sql.stream().<@Nullable String>map(ValueSql::shown).toList());
        }
    }

    private final MysqlSettings settings;
    private final StatementBatch statements;
    private final BookmarkRow row;

    private final OpenExchanges<RowId> open = new OpenExchanges<>(System.currentTimeMillis() * 1000);

    OfferWriter(MysqlSettings settings, StatementBatch statements, BookmarkRow row) {
        this.settings = settings;
        this.statements = statements;
        this.row = row;
    }

    OpenExchanges<RowId> open() {
        return open;
    }

    boolean canBegin(QualifiedName source) {
        return settings.mirrors(source);
    }

    /** Begins an exchange about each of these rows, unless the sites are not meant to hold the same. */
    void begin(QualifiedName source, TargetRows rows, List<List<String>> keys, boolean copy) {
        if (canBegin(source)) {
            Offer.Exchange exchange = open.begin(copy);
            write(
                    source,
                    rows,
                    List.of(),
                    keys.stream().map(key -> Offer.first(key, exchange)).toList());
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

package canal.worker.verify.compare;

import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.verify.copy.Mismatch;
import canal.worker.verify.copy.Target;
import canal.worker.verify.copy.TargetTable;
import canal.worker.verify.row.Shape;
import canal.worker.verify.row.TableReader;
import canal.worker.verify.row.ValueWriter;
import canal.worker.verify.source.QuietSpan;
import canal.worker.verify.source.Source;
import canal.worker.verify.source.SourceTable;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table of the target, or one shard's part of it, with the tables of the sources that feed it. */
public final class TablePair {

    /** The tables of one source. */
    static final class Feed {
        final Source source;
        final Map<TableName, SourceTable> tables = new LinkedHashMap<>();

        /** Where none of these tables changes. */
        final QuietSpan quiet = new QuietSpan();

        Feed(Source source) {
            this.source = source;
        }
    }

    final Target target;
    final Bookmarks bookmarks;
    final ReturnPath returnPath;
    final CompareSettings settings;
    final List<Feed> feeds;
    final Shape shape;
    final TargetTable table;

    private final QualifiedName name;
    private final List<SourceTable> sources;
    private final Supplier<TargetTable> targetTable;
    private final IdentityHashMap<SourceTable, TableReader> readers = new IdentityHashMap<>();
    private final IdentityHashMap<SourceTable, TableReader> valueReaders = new IdentityHashMap<>();

    /** @throws Mismatch if the target cannot hold their rows */
    public TablePair(
            List<SourceTable> sources,
            QualifiedName name,
            Target.@Nullable Origin origin,
            Target target,
            Bookmarks bookmarks,
            ReturnPath returnPath,
            CompareSettings settings) {
        this.name = name;
        this.returnPath = returnPath;
        this.sources = sources;
        this.target = target;
        this.bookmarks = bookmarks;
        this.settings = settings;
        SourceTable first = sources.getFirst();
        shape = first.shape();
        for (SourceTable other : sources) {
            if (!other.shape().isLike(shape)) {
                throw new NotCompared("%s and %s have different columns. Compare them when their DDL has reached both."
                        .formatted(first.name(), other.name()));
            }
        }
        feeds = feedsOf(sources);
        targetTable = () -> target.table(name, first.table(), first.source().version(), shape, origin);
        table = targetTable.get();
    }

    /** Waits until the target has applied the DDL and the rows that the log has of these tables, or stands still. */
    public static void awaitStream(List<SourceTable> tables, Bookmarks bookmarks) {
        for (Feed feed : feedsOf(tables)) {
            bookmarks.awaitFirst(feed.source);
            feed.tables.keySet().forEach(table -> bookmarks.awaitSnapshot(feed.source, table));
            bookmarks.awaitChanges(feed.source, feed.tables::containsKey);
        }
    }

    /** Finds the rows that differ, and repairs them if the settings say so. */
    public void compare(Tally tally, Runnable beforeReport) {
        var suspects = new Suspects(this, tally, beforeReport);
        boolean inChunks = table.reader().findsKeys()
                && sources.stream().allMatch(source -> reader(source).isOrdered());
        if (inChunks && sources.size() == 1 && table.reader().isOrdered() && table.has(TargetTable.Trait.SAME_ORDER)) {
            new RangeSweep(this, sources.getFirst(), suspects, tally).run();
        } else if (inChunks
                && (settings.keepsDeleted()
                        || (sources.size() == 1 && table.reader().isOrdered()))) {
            new LookupSweep(this, suspects, tally).run();
        } else {
            new BucketSweep(this, suspects, tally).run();
        }
        suspects.finish();
    }

    /** Whether DDL has changed one of the tables, so that what was read of them may have been misread. */
    public boolean isAltered() {
        try {
            return !targetTable.get().definition().equals(table.definition())
                    || sources.stream()
                            .anyMatch(source -> SourceTable.read(source.source(), source.name())
                                    .filter(now -> now.table()
                                                    .definition()
                                                    .equals(source.table().definition())
                                            && now.table()
                                                    .indexes()
                                                    .equals(source.table().indexes()))
                                    .isEmpty());
        } catch (Mismatch _) {
            return true;
        }
    }

    /** For a comparison that does not know the stream's history. It throws if the table seems to have other rules there. */
    public void requireNoFormerRules() {
        sources.forEach(source -> new FormerRules(this, source).requireNone());
    }

    /** Waits until the sources have what the target has written to the table, and gives the worst case among them. */
    ReturnPath.State awaitReturn() {
        return feeds.stream()
                .map(feed -> returnPath.await(feed.source, name))
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }

    void beginRepair() {
        target.beginRepair(
                table, feeds.stream().map(feed -> feed.source.connection()).toList());
    }

    List<SourceTable> sources() {
        return sources;
    }

    TableReader reader(SourceTable source) {
        return reader(source, false);
    }

    TableReader reader(SourceTable source, boolean withValues) {
        return (withValues ? valueReaders : readers)
                .computeIfAbsent(source, _ -> source.reader(table.sourceReadings(), writers(withValues)));
    }

    List<ValueWriter> writers(boolean withValues) {
        return withValues ? table.writers() : List.of();
    }

    /** How many rows may be held, each from both sides. */
    int rowsInMemory() {
        return Math.clamp(settings.memoryBytes() / (2 * shape.rowBytes()), 1, Integer.MAX_VALUE);
    }

    private static List<Feed> feedsOf(List<SourceTable> tables) {
        var feeds = new LinkedHashMap<Source, Feed>();
        tables.forEach(
                table -> feeds.computeIfAbsent(table.source(), Feed::new).tables.put(table.name(), table));
        return List.copyOf(feeds.values());
    }
}

package canal.worker.sink.parallel;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Shares neighbouring source transactions out among connections. */
public final class Wave {
    /** If less than this share can be written ahead of its turn, one commit of everything is faster. */
    private static final double MIN_SHARE_AHEAD = 0.2;

    /** @param commit the index of its COMMIT in the batch */
    public record Transaction<C>(List<C> changes, int commit) {}

    /**
     * Whole source transactions that share a commit. Both lists are in the source's order.
     *
     * @param early the changes that depend on nothing in an earlier group, or in {@code late}
     * @param commit the index of the last COMMIT in the batch
     */
    public record Group<C>(List<C> early, List<C> late, int commit) {}

    private Wave() {}

    /**
     * Returns up to {@code width} groups of about equal size, or none if several connections would gain nothing.
     *
     * @param tracing fills an empty footprint
     */
    public static <C> List<Group<C>> plan(
            List<Transaction<C>> transactions, int width, BiConsumer<C, Footprint> tracing) {
        long total =
                transactions.stream().mapToLong(each -> each.changes().size()).sum();
        var groups = new ArrayList<Group<C>>();
        var awaited = new Dependencies();
        var footprint = new Footprint();
        long planned = 0;
        long ahead = 0;
        for (int next = 0; next < transactions.size(); ) {
            var early = new ArrayList<C>();
            var late = new ArrayList<C>();
            var written = new Dependencies();
            boolean last = groups.size() == width - 1;
            long end = last ? Long.MAX_VALUE : planned + (total - planned) / (width - groups.size());
            do {
                for (C change : transactions.get(next++).changes()) {
                    footprint.clear();
                    tracing.accept(change, footprint);
                    if (!groups.isEmpty() && awaited.holdUp(footprint)) {
                        late.add(change);
                        awaited.add(footprint);
                    } else {
                        early.add(change);
                        if (!last) {
                            written.add(footprint);
                        }
                    }
                    planned++;
                }
            } while (next < transactions.size() && planned < end);
            awaited.addAll(written);
            ahead += groups.isEmpty() ? 0 : early.size();
            groups.add(new Group<>(early, late, transactions.get(next - 1).commit()));
        }
        return groups.size() > 1 && ahead >= MIN_SHARE_AHEAD * total ? groups : List.of();
    }
}

package canal.worker.change;

import canal.worker.row.TableLayout;
import java.util.function.Function;

/**
 * Caches what one encoder prepares for each table layout. The layout itself holds it, so it is found with no hashing
 * however many tables there are, and it goes when the reader forgets the layout.
 */
public final class LayoutCache<T> {
    private final Function<TableLayout, T> prepare;

    /** Stands for this cache in a layout, which must not keep the encoder and its buffers alive. */
    private final Object owner = new Object();

    public LayoutCache(Function<TableLayout, T> prepare) {
        this.prepare = prepare;
    }

    @SuppressWarnings("unchecked") // Only this cache attaches under its owner.
    public T get(TableLayout layout) {
        var prepared = (T) layout.planOf(owner);
        if (prepared == null) {
            prepared = prepare.apply(layout);
            layout.attachPlan(owner, prepared);
        }
        return prepared;
    }
}

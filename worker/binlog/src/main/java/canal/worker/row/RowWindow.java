package canal.worker.row;

/** Shows changing rows of one event, with no object for each choice. It must stay on the thread that made it. */
public final class RowWindow {
    private static final int[] NONE = {};

    private final RowsEvent.Part part;
    private final RowsEvent event;

    RowWindow(RowsEvent whole, byte[] inflated) {
        part = new RowsEvent.Part(whole.operation(), inflated, NONE);
        event = whole.narrowedTo(part);
    }

    /** Always the same object, which holds the rows that were last chosen. */
    public RowsEvent event() {
        return event;
    }

    /** Chooses the rows at the {@linkplain RowReader#offset offsets} from one index up to another. */
    public void show(RowOperation shownAs, int[] offsets, int from, int to) {
        part.shownAs = shownAs;
        part.offsets = offsets;
        part.from = from;
        part.to = to;
    }
}

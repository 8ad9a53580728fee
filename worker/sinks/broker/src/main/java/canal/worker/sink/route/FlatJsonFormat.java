package canal.worker.sink.route;

import canal.worker.format.FlatJsonEncoder;
import java.time.ZoneId;

/** Canal's flat JSON. */
public final class FlatJsonFormat implements MessageFormat.ByEvent {
    private final boolean labels;
    private final boolean tombstones;

    /** As Canal sends it. */
    public FlatJsonFormat() {
        this(false, false);
    }

    /** @param labels whether an ENUM or SET is given by its labels, and not by its number */
    public FlatJsonFormat(boolean labels, boolean tombstones) {
        this.labels = labels;
        this.tombstones = tombstones;
    }

    @Override
    public boolean hasTombstones() {
        return tombstones;
    }

    @Override
    public MessageWriter newWriter(ZoneId zone) {
        var lines = new FlatJsonEncoder(zone, labels);
        return new CanalMessageWriter((change, messageId, out) -> {
            int start = out.length();
            int rows = lines.encode(change, messageId, out);
            if (out.length() > start) {
                out.truncate(out.length() - 1); // The line break.
            }
            return rows;
        });
    }
}

package canal.worker.rules;

import canal.worker.change.LayoutCache;
import canal.worker.problem.Problem;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import java.time.ZoneOffset;

/** Tells ahead of {@link RuleEncoder} whether a row filter leaves nothing of an event. It belongs to one thread. */
public final class RowFilterProbe {
    private final RowReader rows = new RowReader(ZoneOffset.UTC);
    private final LayoutCache<BoundRules> tables =
            new LayoutCache<>(layout -> new BoundRules(layout, (ResolvedRules) layout.rules()));

    public boolean dropsAll(RowsEvent event) {
        if (!(event.layout().rules() instanceof ResolvedRules resolved)
                || resolved.conditions().isEmpty()) {
            return false;
        }
        try {
            BoundRules rules = tables.get(event.layout());
            rows.open(event);
            while (rows.next()) {
                if (rules.outcome(event.operation(), rows) != null) {
                    return false;
                }
            }
            return true;
        } catch (Problem _) {
            // The encoder meets the same fault, and stops only once the earlier changes have gone out.
            return false;
        } finally {
            rows.release();
        }
    }
}

package canal.worker.sink.postgresql.mapping;

import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports each name and each column that a rule has changed: once in the log, and the first few in the status. */
public final class Notices {
    private static final Logger LOG = LoggerFactory.getLogger(Notices.class);
    private static final int SHOWN = 5;
    private static final int REMEMBERED = 10_000;

    private final Map<Reason, SequencedSet<String>> seen = new EnumMap<>(Reason.class);

    public void nameChanged(String name, String result) {
        add(Reason.NAME_CHANGED, "PostgreSQL cannot have the name %s, so it is %s there.".formatted(name, result));
    }

    /** @param message names the column and the rule, and no value */
    public void valueChanged(String message) {
        add(Reason.VALUE_CHANGED, message);
    }

    public synchronized List<Warnings.Warning> warnings() {
        return seen.entrySet().stream()
                .map(each -> new Warnings.Warning(
                        each.getKey(),
                        String.join(" ", each.getValue().stream().limit(SHOWN).toList())
                                + (each.getValue().size() > SHOWN ? " The worker's log names more." : "")))
                .toList();
    }

    private synchronized void add(Reason reason, String message) {
        SequencedSet<String> messages = seen.computeIfAbsent(reason, _ -> new LinkedHashSet<>());
        if (messages.size() < REMEMBERED && messages.add(message)) {
            LOG.warn("{}: {}", reason.label(), message);
        }
    }
}

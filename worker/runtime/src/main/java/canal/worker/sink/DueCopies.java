package canal.worker.sink;

import canal.worker.schema.TableName;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tables that must be copied again. They are stored with the bookmark, so a new leader knows of them. */
public final class DueCopies {
    private static final Logger LOG = LoggerFactory.getLogger(DueCopies.class);
    private static final String SPECIAL = "\\.+*?()|[]{}^$";

    private final SinkTerm term;
    private final Consumer<String> store;
    private final Set<String> patterns = new TreeSet<>();
    private final Set<String> waiting = new TreeSet<>();
    private String request = "";

    /** @param stored the request's name and the tables' patterns, a line each, and after a blank line those that wait; or empty */
    public DueCopies(String stored, SinkTerm term, Consumer<String> store) {
        this.term = term;
        this.store = store;
        stored.lines().findFirst().ifPresent(name -> request = name);
        stored.lines().skip(1).takeWhile(line -> !line.isEmpty()).forEach(patterns::add);
        stored.lines().dropWhile(line -> !line.isEmpty()).skip(1).forEach(waiting::add);
    }

    /** A copy that is under way begins again, with this table. */
    public void add(TableName table) {
        LOG.info("The log does not say all that {} now holds, so that table is copied again", table);
        waiting.add(patternOf(table));
        begin();
    }

    /** For a table of which the target has every row. It waits for a copy that is under way, as when shard after shard is altered. */
    public void addLater(TableName table) {
        if (request.isEmpty()) {
            add(table);
        } else if (waiting.add(patternOf(table))) {
            store();
        }
    }

    /** @param renames the new name for each old one */
    public void follow(Map<TableName, TableName> renames) {
        renames.entrySet().stream()
                .filter(rename -> patterns.contains(patternOf(rename.getKey())))
                .map(Map.Entry::getValue)
                .toList()
                .forEach(this::add);
    }

    /** Whether {@link #ask} would begin the copy of tables that have waited. */
    public boolean hasNext() {
        return !waiting.isEmpty() && term.hasCopied(request);
    }

    /** Between transactions. If the readers do not know of the request yet, that ends this session. */
    public void ask() throws InterruptedException {
        review();
        if (!request.isEmpty()) {
            term.copyAgain(request, List.copyOf(patterns));
        }
    }

    /** Forgets tables that have been copied. */
    private void review() {
        if (!request.isEmpty() && term.hasCopied(request)) {
            patterns.clear();
            begin();
        }
    }

    private void begin() {
        patterns.addAll(waiting);
        waiting.clear();
        request = patterns.isEmpty()
                ? ""
                : "Altered-"
                        + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
        store();
    }

    private void store() {
        String later = waiting.isEmpty() ? "" : "\n\n" + String.join("\n", waiting);
        store.accept(request.isEmpty() ? "" : request + "\n" + String.join("\n", patterns) + later);
    }

    private static String patternOf(TableName table) {
        var pattern = new StringBuilder();
        table.toString()
                .codePoints()
                .forEach(each -> pattern.append(
                        each < ' '
                                ? "\\x{%x}".formatted(each)
                                : (SPECIAL.indexOf(each) < 0 ? "" : "\\") + Character.toString(each)));
        return pattern.toString();
    }
}

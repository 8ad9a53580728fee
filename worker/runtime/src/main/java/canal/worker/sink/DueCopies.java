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

    private String request = "";

    /** @param stored the request's name and the tables' patterns, a line each; or empty */
    public DueCopies(String stored, SinkTerm term, Consumer<String> store) {
        this.term = term;
        this.store = store;
        stored.lines().findFirst().ifPresent(name -> request = name);
        stored.lines().skip(1).forEach(patterns::add);
    }

    /** A copy that is under way begins again with this table, since its next changes already need to be in doubt. */
    public void add(TableName table) {
        LOG.info("The log does not say all that {} now holds, so that table is copied again", table);
        review();
        patterns.add(patternOf(table));
        request = "Altered-"
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
        store.accept(request + "\n" + String.join("\n", patterns));
    }

    /** @param renames the new name for each old one */
    public void follow(Map<TableName, TableName> renames) {
        renames.entrySet().stream()
                .filter(rename -> patterns.contains(patternOf(rename.getKey())))
                .map(Map.Entry::getValue)
                .toList()
                .forEach(this::add);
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
            request = "";
            patterns.clear();
            store.accept("");
        }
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

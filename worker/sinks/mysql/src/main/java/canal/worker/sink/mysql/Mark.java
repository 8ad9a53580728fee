package canal.worker.sink.mysql;

import static java.util.Objects.requireNonNullElse;

import canal.worker.schema.sql.QualifiedName;
import canal.worker.source.ServerNames;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a sink writes into its bookmark's row with every commit, and so into the target's log. It tells a sink that reads
 * that log where the transaction's changes have been. A stored format: what a release has written, every later one must
 * read.
 *
 * @param stream the id of the sink's bookmark, or empty for a repair
 * @param serial differs from that of the row's last mark, so that a server logs the column whatever its row image
 * @param rule see {@link ConflictRule#toString}
 * @param path the sites whose logs the changes have passed, from the one where they began
 * @param ddl the statement that is under way, as {@link DdlRunner} records it
 * @param thread if not 0, the connection that is about to run DDL, which cannot share a transaction with its mark
 * @param offers rows that the sink of the other direction is asked to look at
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
@JsonIgnoreProperties(ignoreUnknown = true)
record Mark(
        @JsonProperty("canal-operator") int format,
        String stream,
        long serial,
        String rule,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Hop> path,
        SinkMemory memory,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) String ddl,
        long thread,
        @Nullable Offers offers) {
    static final int FORMAT = 1;

    /** In a list of {@linkplain #nameOf names} that has grown too long, it stands for all. */
    static final String ANY = "*";

    /**
     * @param site the {@linkplain ServerNames names} of its server, and those of the sinks that write to it. The latter
     *     outlast a failover, and a copy of the server does not inherit them
     * @param tables what the changed tables, or past a limit their schemas, are called there. Empty if they have the same names at the next site
     */
    @JsonIgnoreProperties(ignoreUnknown = true)
    record Hop(
            List<String> site,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> tables) {
        Hop {
            site = List.copyOf(requireNonNullElse(site, List.of()));
            tables = List.copyOf(requireNonNullElse(tables, List.of()));
        }

        boolean isAt(Collection<String> names) {
            return !Collections.disjoint(site, names);
        }
    }

    Mark {
        stream = requireNonNullElse(stream, "");
        rule = requireNonNullElse(rule, "");
        path = List.copyOf(requireNonNullElse(path, List.of()));
        memory = requireNonNullElse(memory, SinkMemory.EMPTY);
        ddl = requireNonNullElse(ddl, "");
    }

    /** Empty for any other text, such as the bare record of DDL that earlier releases kept in that column. */
    static Optional<Mark> parse(String text) {
        try {
            return text.startsWith("{")
                    ? Optional.of(ApplyInstruction.JSON.readValue(text, Mark.class))
                    : Optional.empty();
        } catch (JsonProcessingException _) {
            return Optional.empty();
        }
    }

    String text() {
        try {
            return ApplyInstruction.JSON.writeValueAsString(this);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Stands for a table or a schema in a mark. */
    static String nameOf(QualifiedName name) {
        return ServerNames.digest((name.schema() + "\0" + name.table()).toLowerCase(Locale.ROOT));
    }

    static String schemaOf(QualifiedName table) {
        return nameOf(new QualifiedName(table.schema(), ""));
    }

    static boolean covers(List<String> names, QualifiedName table) {
        return names.contains(nameOf(table)) || names.contains(schemaOf(table)) || names.contains(ANY);
    }

    /**
     * Where on its path a change was in the very table to which it would now be written, or -1. Another table of that
     * site is another place, so a chain may pass one server twice.
     *
     * @param site the names of the target
     */
    static int visit(List<Hop> path, Collection<String> site, QualifiedName source, QualifiedName target) {
        List<String> tables = List.of();
        for (int i = path.size() - 1; i >= 0; i--) {
            Hop hop = path.get(i);
            tables = hop.tables().isEmpty() ? tables : hop.tables();
            if (hop.isAt(site)
                    && (tables.isEmpty()
                            ? SqlText.shown(source).equalsIgnoreCase(SqlText.shown(target))
                            : covers(tables, target))) {
                return i;
            }
        }
        return -1;
    }
}

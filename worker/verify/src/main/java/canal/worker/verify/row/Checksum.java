package canal.worker.verify.row;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import canal.worker.mysql.QueryRunner;
import canal.worker.row.Column;
import canal.worker.schema.sql.DdlRewriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The SHA-256 of a range's rows, written one after another in the key's order. It is one hash of one text, so no two
 * changes can cancel each other, as they do in a sum or an XOR of CRCs.
 *
 * <p>Equal hashes prove equal rows. Different ones prove nothing, since two servers may spell one value differently.
 *
 * @param hash empty if the range was too large for the server to hash all of it
 */
public record Checksum(long rows, String hash) {

    /** How a value is set off from the next, so that the text can be read back in only one way. */
    public enum Frame {
        /** It holds no comma. */
        PLAIN,
        /** After its length. */
        COUNTED,
        HASHED
    }

    /**
     * One column's part of the text.
     *
     * @param value SQL, with {@code %s} for the column
     * @param nullable whether it may be NULL on either side. A flag then comes before it
     */
    public record Term(String value, Frame frame, boolean nullable) {}

    /** @param after null at the table's start */
    public record Range(@Nullable Key after, Key upTo) {

        public String condition(KeySql keys) {
            return keys.between(after, upTo);
        }
    }

    public boolean isValid() {
        return !hash.isEmpty();
    }

    public static Checksum of(List<@Nullable String> answer, boolean whole) {
        return new Checksum(
                Long.parseLong(requireNonNull(answer.get(0))), whole ? requireNonNullElse(answer.get(1), "none") : "");
    }

    /**
     * The select list for MySQL. Its binary separator keeps the server from converting text. The rows come in the order
     * of the index that finds them.
     */
    public static String inMysql(List<Column> columns, List<Term> terms) {
        var parts = new ArrayList<String>();
        for (int i = 0; i < columns.size(); i++) {
            Term term = terms.get(i);
            String name = DdlRewriter.quoted(columns.get(i).name());
            String value = term.value().formatted(name);
            if (term.nullable()) {
                parts.add("ISNULL(" + name + ")");
            }
            parts.add(
                    switch (term.frame()) {
                        case PLAIN -> value;
                        case COUNTED -> "LENGTH(" + value + "), " + value;
                        case HASHED -> "SHA2(" + value + ", 256)";
                    });
        }
        return "COUNT(*), SHA2(GROUP_CONCAT(CONCAT_WS(CAST(',' AS BINARY), " + String.join(", ", parts) + ")), 256)";
    }

    /** Asks MySQL for several in one round trip, and returns before it has answered, so that another server can work meanwhile. */
    public static Supplier<List<Checksum>> ask(
            List<String> queries, Consumer<List<String>> sendAhead, QueryRunner server) {
        // A server cuts a text that is too long, or makes it NULL, and only warns of that.
        String warnings = "SELECT @@warning_count";
        sendAhead.accept(
                queries.stream().flatMap(query -> Stream.of(query, warnings)).toList());
        return () -> {
            var checksums = new ArrayList<Checksum>();
            for (String query : queries) {
                var answers = new ArrayList<List<@Nullable String>>();
                server.forEachRow(query, answers::add);
                server.forEachRow(warnings, answers::add);
                checksums.add(
                        of(answers.getFirst(), "0".equals(answers.getLast().getFirst())));
            }
            return checksums;
        };
    }
}

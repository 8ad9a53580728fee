package canal.worker.snapshot;

import static java.util.stream.Collectors.joining;

import canal.worker.mysql.QueryRunner;
import canal.worker.mysql.ServerVersion;
import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.row.TableLayout;
import canal.worker.schema.UniqueIndex;
import canal.worker.schema.sql.DdlRewriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The unique key in whose order a table is read.
 *
 * @param hint an index hint that makes the server use this key
 * @param wholeValues false if the index holds only a prefix of some column
 */
record ScanKey(TableLayout layout, String hint, boolean wholeValues, List<Part> parts) {
    /** A UUID of versions 1 to 5, whose groups MariaDB's index turns around. The server reads this pattern too. */
    private static final Pattern REORDERED_UUID = Pattern.compile("^.{14}(0[1-9a-f]|[1-5].)..-[89a-f]");

    private static final String MIXES_UUIDS = "SELECT COUNT(DISTINCT CAST(%s AS CHAR) REGEXP '%s') > 1 FROM %s";

    /**
     * @param byBytes set where a server sorts the column in one way and compares it in another, which would leave gaps
     *     between chunks
     */
    record Part(Column column, String collation, boolean descending, boolean byBytes) {
        String quoted() {
            return DdlRewriter.quoted(column.name());
        }

        /** A server takes a SET for a double, or for a signed number, and so confuses the values of a wide one. */
        String compared() {
            if (column.type() == DataType.SET && column.members() > DataType.EXACT_SET_MEMBERS) {
                return "CAST(" + quoted() + " AS UNSIGNED)";
            }
            String type = column.type() == DataType.UUID ? "CHAR" : "BINARY";
            return byBytes ? "CAST(" + quoted() + " AS " + type + ")" : quoted();
        }

        /** An index serves no {@code >} on an ENUM, but it does serve a list. */
        String isBeyond(String literal, boolean forward) {
            boolean greater = forward != descending;
            if (column.type() != DataType.ENUM) {
                return compared() + (greater ? " > " : " < ") + literal;
            }
            int ordinal = Integer.parseInt(literal);
            String ordinals = IntStream.rangeClosed(greater ? ordinal + 1 : 0, greater ? column.members() : ordinal - 1)
                    .mapToObj(Integer::toString)
                    .collect(joining(","));
            return ordinals.isEmpty() ? "FALSE" : quoted() + " IN (" + ordinals + ")";
        }
    }

    /** For a table that has none. */
    static ScanKey none(TableLayout layout) {
        return new ScanKey(layout, "", false, List.of());
    }

    /** The primary key, or else the first unique one that allows no null. */
    static Optional<ScanKey> among(List<UniqueIndex> indexes, TableLayout layout, ServerVersion server) {
        return indexes.stream()
                .filter(index -> index.name().equals("PRIMARY"))
                .findFirst()
                .or(() -> indexes.stream().filter(ScanKey::identifies).findFirst())
                .map(index -> new ScanKey(
                        layout,
                        hint(index, server),
                        index.parts().stream().allMatch(part -> part.prefix().isEmpty()),
                        parts(index, layout)));
    }

    /** Whether the index finds any range of keys at once. Otherwise reading ranges side by side only adds work. */
    boolean splits() {
        return wholeValues
                && !hint.isEmpty()
                && parts.stream()
                        .noneMatch(part -> part.byBytes()
                                || part.column().type() == DataType.SET
                                || part.column().type() == DataType.UUID);
    }

    /** Whether it is one ascending integer, so that keys can be calculated with. */
    boolean isInteger() {
        return parts.size() == 1
                && !parts.getFirst().descending()
                && switch (parts.getFirst().column().type()) {
                    case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT -> true;
                    default -> false;
                };
    }

    /**
     * MariaDB compares two UUIDs of different kinds otherwise than its index orders them. Finding out takes a scan.
     *
     * @param knownToMix whether two keys of different kinds have been seen already
     */
    ScanKey adjustedForUuids(QueryRunner queries, String from, boolean knownToMix) {
        return new ScanKey(
                layout,
                hint,
                wholeValues,
                parts.stream()
                        .map(part ->
                                part.column().type() == DataType.UUID && (knownToMix || mixesUuids(queries, from, part))
                                        ? new Part(part.column(), part.collation(), part.descending(), true)
                                        : part)
                        .toList());
    }

    /** Whether two keys hold UUIDs of different kinds, so that a range between them would leave rows out. */
    boolean comparesUnlikeUuids(List<String> one, List<String> other) {
        return IntStream.range(0, Math.min(one.size(), other.size()))
                .filter(i -> parts.get(i).column().type() == DataType.UUID
                        && !parts.get(i).byBytes())
                .anyMatch(i -> isReordered(one.get(i)) != isReordered(other.get(i)));
    }

    List<Column> columns() {
        return parts.stream().map(Part::column).toList();
    }

    List<String> names() {
        return parts.stream().map(part -> part.column().name()).toList();
    }

    /** All that decides which of two keys comes first. */
    String order() {
        return parts.stream()
                .map(part -> (sortsByLabels(part)
                                ? "labels#" + part.column().spelling().hashCode()
                                : part.column().spelling())
                        + (part.collation().isEmpty() ? "" : " " + part.collation())
                        + (part.descending() ? " desc" : "")
                        + (part.byBytes() ? " bytes" : ""))
                .collect(joining(", "));
    }

    String orderBy(boolean forward) {
        return parts.stream()
                .map(part -> part.compared() + (part.descending() == forward ? " DESC" : ""))
                .collect(joining(", "));
    }

    String isAt(List<String> key) {
        return equalUpTo(key, parts.size());
    }

    String isUpTo(List<String> key) {
        return isInteger()
                ? parts.getFirst().compared() + " <= " + key.getFirst()
                : isBeyond(key, false) + " OR " + isAt(key);
    }

    /** All columns of the table, with NULL for those that are neither wanted nor in the key. */
    String selectList(Predicate<Column> wanted) {
        Predicate<Column> selected = wanted.or(columns()::contains);
        return layout.columns().stream()
                .map(column -> SourceTable.selected(column, selected.test(column)))
                .collect(joining(", "));
    }

    /** Spelled out, because a comparison of rows makes the server scan the index from its start. */
    String isBeyond(List<String> key, boolean forward) {
        return IntStream.range(0, parts.size())
                .mapToObj(i -> (i == 0 ? "" : equalUpTo(key, i) + " AND ")
                        + parts.get(i).isBeyond(key.get(i), forward))
                .collect(joining(" OR "));
    }

    private static boolean mixesUuids(QueryRunner queries, String from, Part part) {
        var answers = new ArrayList<String>();
        queries.forEachRow(
                MIXES_UUIDS.formatted(part.quoted(), REORDERED_UUID.pattern(), from),
                row -> answers.add(SnapshotSession.cell(row, 0)));
        return answers.contains("1");
    }

    private String equalUpTo(List<String> key, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> parts.get(i).compared() + " = " + key.get(i))
                .collect(joining(" AND "));
    }

    /** The labels of an ENUM or a SET may be too long for a checkpoint, so only their hash is stored. */
    private static boolean sortsByLabels(Part part) {
        return part.column().type() == DataType.ENUM || part.column().type() == DataType.SET;
    }

    private static boolean isReordered(String quotedUuid) {
        return REORDERED_UUID.matcher(quotedUuid.substring(1)).find();
    }

    private static boolean identifies(UniqueIndex index) {
        return !index.hashed()
                && index.parts().stream()
                        .noneMatch(part -> part.nullable() || part.column().isEmpty());
    }

    private static String hint(UniqueIndex index, ServerVersion server) {
        boolean hidden = index.visibility().equals(server.mariaDb() ? "YES" : "NO");
        return hidden ? "" : " FORCE INDEX (" + DdlRewriter.quoted(index.name()) + ")";
    }

    private static List<Part> parts(UniqueIndex index, TableLayout layout) {
        var parts = new LinkedHashMap<String, Part>();
        for (UniqueIndex.KeyPart part : index.parts()) {
            Column column = KeyValues.columns(List.of(part.column()), layout).getFirst();
            String collation = part.collation();
            // MariaDB's index pads a CHAR even under a collation that does not.
            boolean byBytes = (!part.prefix().isEmpty() && !collation.isEmpty())
                    || (column.type() == DataType.CHAR && collation.contains("_nopad_"));
            parts.put(column.name(), new Part(column, collation, part.descending(), byBytes));
        }
        // MariaDB does not show that the end of a row's lifetime belongs to the key.
        layout.columns().stream()
                .filter(Column::isKey)
                .forEach(column -> parts.putIfAbsent(column.name(), new Part(column, "", false, false)));
        return List.copyOf(parts.values());
    }
}

package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import canal.worker.charset.CharacterSet;
import canal.worker.mysql.SqlLiterals;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A column's value as text: as SQL that stores it again, as a part of a digest, or for people to read. */
final class ValueSql {
    /** Of a value that people are to read. A row may be far larger than a record of it can be. */
    static final int MAX_SHOWN = 16 * 1024;

    private static final Pattern HEX = Pattern.compile("_([a-z0-9]+) X'([0-9a-fA-F]*+)'");

    /** A number, or a string that has nothing to escape. */
    private static final Pattern PLAIN =
            Pattern.compile("-?\\d++(\\.\\d++)?([eE][-+]?\\d++)?|(_[a-z0-9]++)?'[ -&(-\\[\\]-~]*+'");

    private static final Pattern BETWEEN_FIELDS = Pattern.compile("(?<=\\d)[- :]");
    private static final Set<String> NUMBERS =
            Set.of("tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "year", "bit", "float", "double");
    private static final Set<String> TIMES = Set.of("date", "time", "datetime", "timestamp");
    private static final Set<String> ADDRESSES = Set.of("uuid", "inet4", "inet6");

    private ValueSql() {}

    /** Whether it is one value, and nothing else. */
    static boolean isLiteral(String sql) {
        Matcher hex = HEX.matcher(sql);
        if (hex.matches()) {
            return hex.group(2).length() % 2 == 0
                    && CharacterSet.named(hex.group(1)).isPresent();
        }
        return PLAIN.matcher(sql).matches()
                && (!sql.startsWith("_")
                        || CharacterSet.named(sql.substring(1, sql.indexOf('\'')))
                                .isPresent());
    }

    /** An encoded cell as SQL that can be handled as text. */
    static String of(byte[] cell) {
        if (cell[0] != '\'' && cell[0] != '_') {
            return new String(cell, UTF_8);
        }
        String bytes = new String(cell, ISO_8859_1);
        if (isLiteral(bytes)) {
            return bytes;
        }
        SqlLiteral value = SqlLiteral.read(cell);
        return SqlLiterals.bytes(value.charset().name(), value.content());
    }

    /** What people read for that SQL. Bytes are in hexadecimal, and a JSON document with dates or decimals stays SQL. */
    static @Nullable String shown(String sql) {
        Matcher hex = HEX.matcher(sql);
        if (hex.matches()) {
            return shown(
                    CharacterSet.named(hex.group(1)).orElseThrow(),
                    HexFormat.of().parseHex(hex.group(2)));
        }
        if (sql.endsWith("'") && isLiteral(sql)) {
            SqlLiteral value = SqlLiteral.read(sql.getBytes(UTF_8));
            return shown(value.charset(), value.content());
        }
        return sql.equals("NULL") ? null : sql.replaceFirst("^(-?[\\d.]+)E0$", "$1");
    }

    /** An expression that gives the same for a column. */
    static String shown(TargetColumn column) {
        String value = comparable(column);
        return isBytes(column)
                ? "HEX(LEFT(%s,%d))".formatted(value, MAX_SHOWN)
                : "LEFT(%s,%d)".formatted(value, MAX_SHOWN + 1);
    }

    /** An expression that gives SQL for the column's value, or null if that is larger than a packet. */
    static String literal(TargetColumn column) {
        String name = column.quoted();
        String sql;
        if (NUMBERS.contains(column.type())) {
            sql = comparable(column);
        } else if (TIMES.contains(column.type()) || ADDRESSES.contains(column.type())) {
            sql = "CONCAT(''''," + name + ",'''')";
        } else {
            String charset = isBytes(column) ? "binary" : column.charset().isEmpty() ? "utf8mb4" : column.charset();
            sql = "CONCAT('_%s X''',HEX(%s),'''')"
                    .formatted(
                            charset,
                            isBytes(column) ? comparable(column) : "CONVERT(%s USING %s)".formatted(name, charset));
        }
        return "IF(%s IS NULL,'NULL',%s)".formatted(name, sql);
    }

    /** An expression that is the same on two servers if these columns are. */
    static String digest(List<TargetColumn> columns) {
        return columns.stream()
                .map(column -> "IFNULL(SHA2(%s,256),'')".formatted(comparable(column)))
                .collect(joining(",", "LEFT(SHA2(CONCAT_WS(',',", "),256),32)"));
    }

    static boolean tellsAge(TargetColumn column) {
        return TIMES.contains(column.type())
                || (NUMBERS.contains(column.type()) && !column.type().equals("bit"));
    }

    /** A number that orders the values of such a column, from their text. */
    static @Nullable BigDecimal age(@Nullable String text) {
        return text == null ? null : new BigDecimal(BETWEEN_FIELDS.matcher(text).replaceAll(""));
    }

    private static String shown(CharacterSet charset, byte[] bytes) {
        return charset.isBinary() ? HexFormat.of().withUpperCase().formatHex(bytes) : charset.decode(bytes);
    }

    /** A FLOAT is exact only as a double. */
    private static String comparable(TargetColumn column) {
        String name = column.quoted();
        return switch (column.type()) {
            case "bit" -> "CAST(" + name + "+0 AS CHAR)";
            case "float", "double" -> "CAST(" + name + "+0E0 AS CHAR)";
            default -> isBytes(column) ? "CAST(" + name + " AS BINARY)" : "CONVERT(" + name + " USING utf8mb4)";
        };
    }

    private static boolean isBytes(TargetColumn column) {
        String type = column.type();
        return column.charset().isEmpty()
                && !(NUMBERS.contains(type) || TIMES.contains(type) || ADDRESSES.contains(type) || type.equals("json"));
    }
}

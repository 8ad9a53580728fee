package canal.e2e.values;

import static java.util.stream.Collectors.joining;

import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Random columns of every type that a server has, each with a source of values. */
final class RandomColumns {
    private final Dice dice;
    private final Flavor flavor;
    private final List<String> charsets;
    private final List<Supplier<Kind>> kinds = new ArrayList<>();

    /** @param value gives SQL */
    record Kind(String type, Reading reading, Supplier<String> value) {}

    RandomColumns(Dice dice, MysqlServer server) {
        this.dice = dice;
        flavor = server.flavor();
        charsets = server.rows("SELECT character_set_name FROM information_schema.character_sets ORDER BY 1").stream()
                .map(List::getFirst)
                .filter(name -> !name.equals("binary"))
                .toList();
        kinds.addAll(List.of(this::integer, this::integer, this::decimal, this::real, this::bit, this::enumOrSet));
        kinds.addAll(List.of(this::date, this::time, this::dateTime, this::timestamp));
        kinds.addAll(List.of(this::text, this::text, this::text, this::bytes, this::geometry));
        kinds.addAll(flavor.isMariaDb() ? List.of(this::address, this::address) : List.of(this::json, this::json));
        if (flavor == Flavor.MYSQL_9_6) {
            kinds.add(this::vector);
        }
    }

    Kind next() {
        return dice.pick(kinds).get();
    }

    private Kind integer() {
        int size = dice.pick(List.of(0, 1, 2, 3, 4));
        String name =
                List.of("TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT").get(size);
        int bits = List.of(8, 16, 24, 32, 64).get(size);
        if (dice.oneIn(2)) {
            return new Kind(name + dice.pick(" UNSIGNED", "(9) ZEROFILL"), Reading.NUMBER, () -> "" + dice.bits(bits));
        }
        return new Kind(name, Reading.NUMBER, () -> {
            BigInteger magnitude = dice.bits(bits - 1);
            return "" + (dice.oneIn(2) ? magnitude : magnitude.not());
        });
    }

    private Kind decimal() {
        int precision = dice.between(1, 65);
        int scale = dice.between(0, Math.min(precision, 30));
        return new Kind(
                "DECIMAL(%d,%d)".formatted(precision, scale),
                Reading.TEXT,
                () -> "%s0%s.%s0"
                        .formatted(
                                dice.pick("", "-"),
                                dice.digits(dice.between(0, precision - scale)),
                                dice.digits(scale)));
    }

    private Kind real() {
        return dice.oneIn(2)
                ? new Kind("FLOAT", Reading.FLOAT, () -> "%.9e".formatted(dice.real(37)))
                : new Kind("DOUBLE", Reading.DOUBLE, () -> "%.17e".formatted(dice.real(307)));
    }

    private Kind bit() {
        int bits = dice.between(1, 64);
        return new Kind(
                "BIT(" + bits + ")",
                Reading.UNSIGNED,
                () -> "b'" + dice.bits(bits).toString(2) + "'");
    }

    private Kind enumOrSet() {
        boolean set = dice.oneIn(2);
        int count = dice.between(1, set ? 64 : 300);
        String charset = dice.pick("utf8mb4", "latin1", "gbk");
        String odd = dice.pick("", "''s", "\\\\x", " é", "\\n.", set ? "(" : ",");
        String members = IntStream.range(0, count)
                .mapToObj(i -> "'m" + i + (i == 0 ? odd : "") + "'")
                .collect(joining(","));
        return new Kind(
                "%s(%s) CHARACTER SET %s".formatted(set ? "SET" : "ENUM", members, charset),
                Reading.UNSIGNED,
                () -> "" + (set ? dice.bits(count) : dice.between(0, count)));
    }

    private Kind date() {
        return dice.oneIn(2)
                ? new Kind("DATE", Reading.TEXT, () -> "'" + day() + "'")
                : new Kind("YEAR", Reading.TEXT, () -> "" + (dice.oneIn(9) ? 0 : dice.between(1901, 2155)));
    }

    private Kind time() {
        int scale = dice.between(0, 6);
        return new Kind(
                "TIME(" + scale + ")",
                Reading.TEXT,
                () -> "'%s%s'".formatted(dice.pick("", "-"), clock(dice.oneIn(2) ? 837 : 1, scale)));
    }

    private Kind dateTime() {
        int scale = dice.between(0, 6);
        return new Kind("DATETIME(" + scale + ")", Reading.TEXT, () -> "'" + day() + " " + clock(23, scale) + "'");
    }

    private Kind timestamp() {
        int scale = dice.between(0, 6);
        return new Kind(
                "TIMESTAMP(" + scale + ")",
                Reading.TEXT,
                () -> dice.oneIn(9)
                        ? "0"
                        : "FROM_UNIXTIME(%d.%s0)"
                                .formatted(dice.between(1, Integer.MAX_VALUE - 1), dice.digits(scale)));
    }

    private String day() {
        return "%04d-%02d-%02d".formatted(dice.between(0, 9999), dice.between(0, 12), dice.between(0, 31));
    }

    private String clock(int mostHours, int scale) {
        return "%02d:%02d:%02d.%s0"
                .formatted(dice.between(0, mostHours), dice.between(0, 59), dice.between(0, 59), dice.digits(scale));
    }

    private Kind text() {
        String charset = dice.oneIn(3) ? "utf8mb4" : dice.pick(charsets);
        int length = dice.between(0, 255);
        String type = dice.pick(
                "CHAR(" + length + ")",
                "VARCHAR(" + length + ")" + compression(),
                dice.pick("TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT") + compression());
        return new Kind(
                type + " CHARACTER SET " + charset,
                Reading.TEXT,
                () -> "CONVERT(%s USING %s)".formatted(dice.text(dice.between(0, length)), charset));
    }

    private Kind bytes() {
        int length = dice.between(0, 255);
        String type = dice.pick(
                "BINARY(" + length + ")",
                "VARBINARY(" + (length + 1) + ")" + compression(),
                dice.pick("TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB") + compression());
        return new Kind(type, Reading.BYTES, () -> dice.bytes(dice.between(0, length)));
    }

    private String compression() {
        return flavor.isMariaDb() && dice.oneIn(2) ? " COMPRESSED" : "";
    }

    private Kind geometry() {
        String type = dice.pick("POINT", "LINESTRING", "GEOMETRY", "GEOMETRYCOLLECTION");
        Supplier<String> point = () -> "POINT(%e, %e)".formatted(dice.real(9), dice.real(9));
        return new Kind(
                type,
                Reading.BYTES,
                type.equals("POINT") || type.equals("GEOMETRY")
                        ? point
                        : () -> type + "(" + Dice.repeat(3, ",", point) + ")");
    }

    private Kind json() {
        return new Kind("JSON", Reading.JSON, new RandomJson(dice)::document);
    }

    private Kind vector() {
        int dimensions = dice.between(1, 80);
        Supplier<String> number = () -> "%e".formatted(dice.real(30));
        return new Kind(
                "VECTOR(" + dimensions + ")",
                Reading.BYTES,
                () -> "STRING_TO_VECTOR('[" + Dice.repeat(dice.between(1, dimensions), ",", number) + "]')");
    }

    private Kind address() {
        String type = dice.pick("UUID", "INET4", "INET6", "INET6");
        Supplier<String> group = () -> dice.pick("0000", "0000", "ffff", "%04x".formatted(dice.bits(16)));
        Supplier<String> groups = () -> dice.oneIn(4) && type.equals("INET6")
                ? "0000".repeat(5) + Dice.repeat(3, "", group)
                : Dice.repeat(type.equals("INET4") ? 2 : 8, "", group);
        return new Kind(type, Reading.TEXT, () -> "x'" + groups.get() + "'");
    }
}

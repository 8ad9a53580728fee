package canal.e2e.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded choices that favour the edges. */
final class Dice {
    private static final int[] CHARACTERS =
            "aZ09 \"'\\/%_\0\n\r\t\b\u001f\u007f\u0080\u00a0éÿß€œŠЖяαשกა中文資料データｱ한\u2028\ufffd😀𠀀"
                    .codePoints()
                    .toArray();

    private final Random random;

    Dice(long seed) {
        random = new Random(seed);
    }

    boolean oneIn(int n) {
        return random.nextInt(n) == 0;
    }

    /** Both ends are included. */
    int between(int least, int most) {
        return oneIn(4) ? (random.nextBoolean() ? least : most) : random.nextInt(least, most + 1);
    }

    BigInteger bits(int count) {
        return switch (random.nextInt(5)) {
            case 0 -> BigInteger.ONE.shiftLeft(between(0, count)).subtract(BigInteger.ONE);
            case 1 -> BigInteger.ONE.shiftLeft(between(0, count - 1));
            default -> new BigInteger(between(0, count), random);
        };
    }

    String digits(int count) {
        return repeat(count, "", oneIn(3) ? () -> oneIn(9) ? "1" : "0" : () -> "" + between(0, 9));
    }

    double real(int mostExponent) {
        return (random.nextDouble() - 0.5)
                * Math.pow(10, oneIn(2) ? between(-4, 8) : between(-mostExponent, mostExponent));
    }

    /** As an SQL literal. */
    String bytes(int count) {
        return "x'" + repeat(count, "", () -> "%02x".formatted(between(0, 255))) + "'";
    }

    /** As an SQL literal in utf8mb4. */
    String text(int characters) {
        boolean plain = oneIn(3);
        return literal(repeat(
                characters,
                "",
                () -> Character.toString(plain ? between('a', 'z') : CHARACTERS[random.nextInt(CHARACTERS.length)])));
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    String pick(String... choices) {
        return pick(List.of(choices));
    }

    static String repeat(int count, String separator, Supplier<String> item) {
        return Stream.generate(item).limit(count).collect(Collectors.joining(separator));
    }

    static String literal(String text) {
        return "_utf8mb4 x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }
}

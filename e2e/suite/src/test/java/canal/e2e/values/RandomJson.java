package canal.e2e.values;

/** SQL for random documents and for partial updates of them. Few keys are used, so that paths often hit. */
final class RandomJson {
    private static final String[] KEYS = {"a", "b", "B", "aa", "", "é", "x y", "q\"\\", "中文"};

    private final Dice dice;

    RandomJson(Dice dice) {
        this.dice = dice;
    }

    String document() {
        if (dice.oneIn(8)) {
            return "CAST(" + dice.pick("'null'", "'true'", "'\"text\"'", "'-7'", "'1.5'", "'[]'", "'{}'") + " AS JSON)";
        }
        // Padding makes a partial update worth the server's while, and past 64 KiB changes the stored form.
        String padding = "REPEAT('p', " + (dice.oneIn(10) ? 66_000 : 400) + ")";
        return dice.oneIn(3)
                ? "JSON_ARRAY(%s, %s, %s)".formatted(value(3), value(3), padding)
                : "JSON_OBJECT('a', %s, 'b', %s, 'pad', %s)".formatted(container(3), value(3), padding);
    }

    String update(String column, boolean knowsLast) {
        String expression = column;
        for (int edits = dice.between(1, 4); edits > 0; edits--) {
            String path = Dice.literal("$" + Dice.repeat(dice.between(1, 2), "", () -> step(knowsLast)));
            expression = dice.oneIn(3)
                    ? "JSON_REMOVE(%s, %s)".formatted(expression, path)
                    : "%s(%s, %s, %s)"
                            .formatted(dice.pick("JSON_SET", "JSON_SET", "JSON_REPLACE"), expression, path, value(1));
        }
        return expression;
    }

    private String step(boolean knowsLast) {
        if (dice.oneIn(2)) {
            return knowsLast && dice.oneIn(3)
                    ? dice.pick("[last]", "[last-1]", "[last-9]")
                    : "[" + dice.between(0, 3) + "]";
        }
        String key = dice.oneIn(2) ? "a" : dice.pick(KEYS);
        return key.isEmpty() ? ".b" : ".\"" + key.replace("\\", "\\\\").replace("\"", "\\\"") + "\"";
    }

    private String container(int depth) {
        int size = dice.between(0, 5);
        return dice.oneIn(2)
                ? "JSON_ARRAY(" + Dice.repeat(size, ", ", () -> value(depth - 1)) + ")"
                : "JSON_OBJECT("
                        + Dice.repeat(size, ", ", () -> Dice.literal(dice.pick(KEYS)) + ", " + value(depth - 1)) + ")";
    }

    private String value(int depth) {
        if (depth > 0 && dice.oneIn(3)) {
            return container(depth);
        }
        return dice.pick(
                dice.pick("NULL", "TRUE", "FALSE"),
                dice.bits(64).toString(),
                "-" + dice.bits(63),
                "CAST(%d AS UNSIGNED)".formatted(dice.bits(33)),
                "%.12e".formatted(dice.real(300)),
                "-1" + dice.digits(dice.between(0, 20)) + "." + dice.digits(dice.between(1, 20)),
                dice.text(dice.between(0, 140)),
                dice.bytes(dice.between(0, 130)),
                dice.pick("DATE '2024-02-29'", "TIMESTAMP '1000-01-01 23:59:59.000123'", "TIME '-100:02:03.5'"));
    }
}

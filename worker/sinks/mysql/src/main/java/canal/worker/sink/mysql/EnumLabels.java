package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.schema.TypeLabels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The members of an ENUM or a SET, read from the spelling of its type. */
final class EnumLabels {
    /** @param hex a label of bytes that are not text, which MySQL 8 spells as {@code x'..'} */
    private record Label(String text, boolean hex) {
        /** A server shows a question mark for what is not in three-byte UTF-8. */
        boolean isUnclear() {
            return hex || text.codePoints().anyMatch(point -> point == '?' || point == 0xFFFD || point > 0xFFFF);
        }

        String asShown() {
            return text.replaceAll("[^\\x{0}-\\x{FFFC}]", "?");
        }
    }

    private final List<Label> labels = new ArrayList<>();
    private final Map<String, Integer> positions = new HashMap<>();
    private final boolean set;
    /** MySQL 5.7 shows binary labels only up to the first byte that is not UTF-8. */
    private boolean cutShort;

    EnumLabels(String spelling) {
        set = spelling.startsWith("set");
        for (int at = spelling.indexOf('\''); at >= 0; at = spelling.indexOf('\'', at)) {
            at = read(spelling, at);
        }
    }

    boolean isSet() {
        return set;
    }

    int size() {
        return labels.size();
    }

    /** The positions, from 0, that a stored number stands for. None for an ENUM's error value. */
    int[] members(long stored) {
        if (set) {
            return BitSet.valueOf(new long[] {stored}).stream().toArray();
        }
        return stored == 0 ? new int[0] : new int[] {(int) stored - 1};
    }

    /** The stored number for these positions. An ENUM takes at most one. */
    long stored(int[] members) {
        return Arrays.stream(members)
                .mapToLong(member -> set ? 1L << member : member + 1L)
                .reduce(0, (a, b) -> a | b);
    }

    OptionalInt positionOf(String label) {
        Integer position = positions.get(label);
        return position == null ? OptionalInt.empty() : OptionalInt.of(position);
    }

    /** The position in another type of our label at this position. A label that neither server can show is matched by position. */
    OptionalInt positionIn(EnumLabels other, int position) {
        Label own = position < labels.size() ? labels.get(position) : null;
        Label theirs = position < other.labels.size() ? other.labels.get(position) : null;
        if (own != null && own.equals(theirs)) {
            return OptionalInt.of(position);
        }
        if (own != null && other.labels.contains(own)) {
            return OptionalInt.of(other.labels.indexOf(own));
        }
        if ((own == null && cutShort) || (theirs == null && other.cutShort)) {
            return OptionalInt.of(position);
        }
        if (own == null || !own.isUnclear()) {
            return OptionalInt.empty();
        }
        int[] alike = IntStream.range(0, other.labels.size())
                .filter(each -> other.labels.get(each).asShown().equals(own.asShown()))
                .toArray();
        if (alike.length == 1) {
            return OptionalInt.of(alike[0]);
        }
        return theirs != null && theirs.isUnclear() ? OptionalInt.of(position) : OptionalInt.empty();
    }

    /** SQL for the text that a stored number stands for, unless a label is not known. */
    Optional<String> literal(long stored) {
        int[] members = members(stored);
        if (Arrays.stream(members).anyMatch(member -> member >= labels.size())) {
            return Optional.empty();
        }
        List<Label> chosen = Arrays.stream(members).mapToObj(labels::get).toList();
        String hex = chosen.stream()
                .map(label -> label.hex()
                        ? label.text()
                        : HexFormat.of().formatHex(label.text().getBytes(UTF_8)))
                .collect(Collectors.joining("2c"));
        return Optional.of((chosen.stream().anyMatch(Label::hex) ? "_binary" : "_utf8mb4") + " X'" + hex + "'");
    }

    /** Returns where the label that starts at this quote ends. */
    private int read(String spelling, int quote) {
        var text = new StringBuilder();
        int close = TypeLabels.unquote(spelling, quote + 1, text);
        if (close < 0) {
            cutShort = true;
            return spelling.length();
        }
        positions.putIfAbsent(text.toString(), labels.size());
        labels.add(new Label(text.toString(), spelling.charAt(quote - 1) == 'x'));
        return close + 1;
    }
}

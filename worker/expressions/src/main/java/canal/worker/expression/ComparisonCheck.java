package canal.worker.expression;

import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.ast.CelMutableExpr;
import dev.cel.common.ast.CelMutableExpr.CelMutableCall;
import dev.cel.common.types.CelKind;
import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import java.util.List;
import java.util.Set;

/** Refuses a comparison whose sides could never be equal, such as of a number with text. It would filter out every row. */
final class ComparisonCheck {
    private static final String ANY = "anything";
    private static final String NUMBER = "a number";
    private static final String TEXT = "text";
    private static final String TRUTH = "true or false";
    private static final String INSTANT = "a date or time";
    private static final String DURATION = "a TIME";
    private static final String BYTES = "bytes";
    private static final String LIST = "a list or SET";

    private final CelAbstractSyntaxTree checked;

    ComparisonCheck(CelAbstractSyntaxTree checked) {
        this.checked = checked;
    }

    /** @throws IllegalArgumentException with a sentence for the user */
    void check(CelMutableCall comparison) {
        CelType left = typeOf(comparison.args().getFirst());
        CelMutableExpr right = comparison.args().getLast();
        if (!comparison.function().equals(Comparison.IN.function())) {
            requireAlike(left, typeOf(right));
        } else if (right.getKind() == CelExpr.ExprKind.Kind.LIST) {
            right.list().elements().forEach(element -> requireAlike(left, typeOf(element)));
        } else if (typeOf(right) instanceof ListType list) {
            requireAlike(left, list.elemType());
        } else if (!Set.of(CelKind.MAP, CelKind.DYN).contains(typeOf(right).kind())) {
            throw new IllegalArgumentException("in needs a list. Write x in [1, 2], or x.contains('a') for text.");
        }
    }

    private CelType typeOf(CelMutableExpr node) {
        return checked.getType(node.id()).orElseThrow();
    }

    private static void requireAlike(CelType left, CelType right) {
        List<String> sides = List.of(describe(left), describe(right));
        if (!sides.contains(ANY) && !sides.getFirst().equals(sides.getLast())) {
            throw new IllegalArgumentException(
                    "It compares %s with %s. %s".formatted(sides.getFirst(), sides.getLast(), advice(sides)));
        }
    }

    private static String advice(List<String> sides) {
        if (sides.contains(INSTANT)) {
            return "Write a date or time as timestamp('2025-01-31T00:00:00Z').";
        }
        if (sides.contains(DURATION)) {
            return "Write a TIME as duration('9h30m').";
        }
        if (sides.contains(BYTES)) {
            return "Write bytes as b'abc'.";
        }
        if (sides.contains(LIST)) {
            return "Ask for one member, as in 'red' in colours.";
        }
        return sides.contains(TRUTH)
                ? "MySQL's BOOLEAN is a number, so write active == 1."
                : "Write text and an ENUM's labels in quotes, and numbers without.";
    }

    private static String describe(CelType type) {
        return switch (type.kind()) {
            case INT, UINT, DOUBLE, OPAQUE -> NUMBER;
            case STRING -> TEXT;
            case BOOL -> TRUTH;
            case TIMESTAMP -> INSTANT;
            case DURATION -> DURATION;
            case BYTES -> BYTES;
            case LIST -> LIST;
            default -> ANY;
        };
    }
}

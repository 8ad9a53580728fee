package canal.worker.expression;

import com.google.common.primitives.UnsignedLong;
import dev.cel.common.values.CelByteString;
import dev.cel.common.values.NullValue;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The operators that stand in for CEL's own. Those do not compare an unsigned or exact number with a plain literal, and
 * fail to order a NULL.
 */
enum Comparison {
    EQUAL("_==_"),
    NOT_EQUAL("_!=_"),
    LESS("_<_"),
    AT_MOST("_<=_"),
    GREATER("_>_"),
    AT_LEAST("_>=_"),
    IN("@in");

    private final String standard;

    Comparison(String standard) {
        this.standard = standard;
    }

    static Optional<Comparison> replacing(String function) {
        return Arrays.stream(values())
                .filter(each -> each.standard.equals(function))
                .findFirst();
    }

    /** No expression can spell it. */
    String function() {
        return "#" + name();
    }

    boolean holds(Object left, Object right) {
        boolean known = !(left instanceof NullValue || right instanceof NullValue);
        return switch (this) {
            case EQUAL -> equal(left, right);
            case NOT_EQUAL -> !equal(left, right);
            case LESS -> known && compare(left, right) < 0;
            case AT_MOST -> known && compare(left, right) <= 0;
            case GREATER -> known && compare(left, right) > 0;
            case AT_LEAST -> known && compare(left, right) >= 0;
            case IN -> contains(right, left);
        };
    }

    /** A double counts as the shortest decimal that gives it, so the literal 19.99 equals the DECIMAL 19.99. */
    static BigDecimal exact(Object number) {
        return switch (number) {
            case Long whole -> BigDecimal.valueOf(whole);
            case UnsignedLong whole -> new BigDecimal(whole.bigIntegerValue());
            case Double real -> BigDecimal.valueOf(real);
            case Decimal decimal -> decimal.number();
            default -> throw new IllegalArgumentException("not a number");
        };
    }

    private static boolean contains(Object container, Object wanted) {
        return switch (container) {
            case NullValue _ -> false;
            case Map<?, ?> members -> members.containsKey(wanted);
            case List<?> elements -> elements.stream().anyMatch(element -> equal(element, wanted));
            default -> throw new IllegalArgumentException("not a list");
        };
    }

    private static boolean equal(Object left, Object right) {
        if (isNumber(left) && isNumber(right)) {
            return compare(left, right) == 0;
        }
        if (left instanceof List<?> one && right instanceof List<?> other) {
            boolean same = one.size() == other.size();
            for (int i = 0; same && i < one.size(); i++) {
                same = equal(one.get(i), other.get(i));
            }
            return same;
        }
        if (left instanceof Map<?, ?> one && right instanceof Map<?, ?> other) {
            return one.size() == other.size()
                    && one.entrySet().stream().allMatch(member -> {
                        Object match = other.get(member.getKey());
                        return match != null && equal(member.getValue(), match);
                    });
        }
        return left.equals(right);
    }

    private static int compare(Object left, Object right) {
        return switch (left) {
            case Long one when right instanceof Long other -> one.compareTo(other);
            case String one when right instanceof String other -> one.compareTo(other);
            case Instant one when right instanceof Instant other -> one.compareTo(other);
            case Duration one when right instanceof Duration other -> one.compareTo(other);
            case Boolean one when right instanceof Boolean other -> one.compareTo(other);
            case CelByteString one
            when right instanceof CelByteString other -> Arrays.compareUnsigned(one.toByteArray(), other.toByteArray());
            default -> exact(left).compareTo(exact(right));
        };
    }

    private static boolean isNumber(Object value) {
        return value instanceof Number || value instanceof Decimal;
    }
}

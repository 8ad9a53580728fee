package canal.worker.expression;

import static dev.cel.common.CelFunctionDecl.newFunctionDeclaration;
import static dev.cel.common.CelOverloadDecl.newGlobalOverload;

import dev.cel.common.CelOptions;
import dev.cel.common.types.CelType;
import dev.cel.common.types.SimpleType;
import dev.cel.compiler.CelCompilerBuilder;
import dev.cel.compiler.CelCompilerFactory;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelRuntimeBuilder;
import dev.cel.runtime.CelRuntimeFactory;
import java.math.BigDecimal;
import java.util.List;

/** CEL as row filters have it: with exact numbers, and with limits on what one row may cost. */
final class Language {
    static final int MAX_ITERATIONS = 100_000;
    static final int MAX_REGEX_PROGRAM = 2_000;

    private static final int MAX_DEPTH = 100;

    /** More than any DECIMAL or DOUBLE needs. Adding 1 to 1e999999999 would fill the heap. */
    private static final int MAX_DIGITS = 400;

    private static final CelOptions OPTIONS = CelOptions.current()
            .enableReservedIds(false)
            .enableHeterogeneousNumericComparisons(true)
            .maxParseRecursionDepth(MAX_DEPTH)
            .comprehensionMaxIterations(MAX_ITERATIONS)
            .maxRegexProgramSize(MAX_REGEX_PROGRAM)
            .build();

    private static final List<String> ARITHMETIC = List.of("_+_", "_-_", "_*_");

    /** @param value how the runtime holds it */
    private record Operand(CelType type, Class<?> value) {}

    private static final Operand EXACT = new Operand(Decimal.TYPE, Decimal.class);
    private static final List<Operand> NUMBERS =
            List.of(EXACT, new Operand(SimpleType.INT, Long.class), new Operand(SimpleType.DOUBLE, Double.class));

    private final CelCompilerBuilder compiler = CelCompilerFactory.standardCelCompilerBuilder()
            .setOptions(OPTIONS)
            // No map or filter, with which a short expression could build a huge value.
            .setStandardMacros(
                    CelStandardMacro.HAS, CelStandardMacro.ALL, CelStandardMacro.EXISTS, CelStandardMacro.EXISTS_ONE);
    private final CelRuntimeBuilder runtime =
            CelRuntimeFactory.plannerRuntimeBuilder().setOptions(OPTIONS);

    Language() {
        for (Comparison comparison : Comparison.values()) {
            add(
                    comparison.function(),
                    SimpleType.BOOL,
                    List.of(SimpleType.DYN, SimpleType.DYN),
                    CelFunctionBinding.from(comparison.function(), Object.class, Object.class, comparison::holds));
        }
        for (String operator : ARITHMETIC) {
            for (Operand other : NUMBERS) {
                addArithmetic(operator, EXACT, other);
                if (!other.equals(EXACT)) {
                    addArithmetic(operator, other, EXACT);
                }
            }
        }
        add(
                "decimal",
                Decimal.TYPE,
                List.of(SimpleType.STRING),
                CelFunctionBinding.from("string_to_decimal", String.class, Language::decimal));
        add(
                "double",
                SimpleType.DOUBLE,
                List.of(Decimal.TYPE),
                CelFunctionBinding.from(
                        "decimal_to_double",
                        Decimal.class,
                        value -> value.number().doubleValue()));
    }

    /** With no variables yet. */
    CelCompilerBuilder compiler() {
        return compiler;
    }

    CelRuntime runtime() {
        return runtime.build();
    }

    static Decimal decimal(String digits) {
        BigDecimal number = digits.length() > MAX_DIGITS ? null : new BigDecimal(digits);
        if (number == null || Math.abs((long) number.scale()) > MAX_DIGITS) {
            throw new NumberFormatException("too many digits");
        }
        return new Decimal(number);
    }

    private void addArithmetic(String operator, Operand left, Operand right) {
        add(
                operator,
                Decimal.TYPE,
                List.of(left.type(), right.type()),
                CelFunctionBinding.from(
                        left.type().name() + operator + right.type().name(),
                        List.of(left.value(), right.value()),
                        values -> calculate(operator, Comparison.exact(values[0]), Comparison.exact(values[1]))));
    }

    private static Decimal calculate(String operator, BigDecimal left, BigDecimal right) {
        return new Decimal(
                switch (operator) {
                    case "_+_" -> left.add(right);
                    case "_-_" -> left.subtract(right);
                    default -> left.multiply(right);
                });
    }

    private void add(String function, CelType result, List<CelType> parameters, CelFunctionBinding binding) {
        compiler.addFunctionDeclarations(
                newFunctionDeclaration(function, newGlobalOverload(binding.getOverloadId(), result, parameters)));
        runtime.addFunctionBindings(binding);
    }
}

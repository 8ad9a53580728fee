package canal.worker.expression;

import com.google.common.collect.Sets;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.ast.CelMutableExpr;
import dev.cel.common.ast.CelMutableExpr.CelMutableCall;
import dev.cel.common.ast.CelMutableExpr.CelMutableComprehension;
import dev.cel.common.ast.CelMutableExpr.CelMutableIdent;
import dev.cel.common.ast.CelMutableExprConverter;
import dev.cel.common.values.NullValue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A parsed expression, made ready for rows. Each column becomes a numbered variable, so that its name can be anything, even
 * {@code type}. Each comparison becomes a {@link Comparison}, and each literal time or decimal a variable, so that it is
 * checked now and not parsed for every row.
 */
final class Translation {
    private static final String ROW = "row";
    private static final Set<String> LITERAL_FUNCTIONS = Set.of("timestamp", "duration", "decimal");

    private final List<String> columns = new ArrayList<>();
    private final Map<String, CelExpr> literals = new LinkedHashMap<>();
    private final List<CelMutableCall> comparisons = new ArrayList<>();
    private final CelAbstractSyntaxTree tree;

    /** @throws IllegalArgumentException with a sentence for the user */
    Translation(CelAbstractSyntaxTree parsed) {
        CelMutableExpr root = CelMutableExprConverter.fromCelExpr(parsed.getExpr());
        visit(root, Set.of());
        tree = CelAbstractSyntaxTree.newParsedAst(CelMutableExprConverter.fromMutableExpr(root), parsed.getSource());
    }

    static String variable(int column) {
        return "column#" + column;
    }

    CelAbstractSyntaxTree tree() {
        return tree;
    }

    /** In lower case, in the order of their variables. */
    List<String> columns() {
        return columns;
    }

    /** The calls that give the values of the other variables. */
    Map<String, CelExpr> literals() {
        return literals;
    }

    List<CelMutableCall> comparisons() {
        return comparisons;
    }

    /** @param bound the variables of the macros around it */
    private void visit(CelMutableExpr node, Set<String> bound) {
        switch (node.getKind()) {
            case IDENT -> identifier(node, bound);
            case SELECT -> {
                if (isRow(node.select().operand(), bound) && !node.select().testOnly()) {
                    column(node, node.select().field());
                } else {
                    visit(node.select().operand(), bound);
                }
            }
            case CALL -> call(node, bound);
            case LIST -> node.list().elements().forEach(element -> visit(element, bound));
            case MAP ->
                node.map().entries().forEach(entry -> {
                    visit(entry.key(), bound);
                    visit(entry.value(), bound);
                });
            case COMPREHENSION -> {
                CelMutableComprehension loop = node.comprehension();
                visit(loop.iterRange(), bound);
                Set<String> inside = Sets.union(bound, Set.of(loop.iterVar(), loop.accuVar()));
                visit(loop.loopStep(), inside);
            }
            case STRUCT, CONSTANT, NOT_SET -> {}
        }
    }

    private void identifier(CelMutableExpr node, Set<String> bound) {
        String name = node.ident().name();
        if (bound.contains(name)) {
            return;
        }
        // MySQL reserves these three words, so they are no column's name.
        switch (name.toLowerCase(Locale.ROOT)) {
            case "null" -> node.setConstant(CelConstant.ofValue(NullValue.NULL_VALUE));
            case "true" -> node.setConstant(CelConstant.ofValue(true));
            case "false" -> node.setConstant(CelConstant.ofValue(false));
            default -> column(node, name);
        }
    }

    private void call(CelMutableExpr node, Set<String> bound) {
        CelMutableCall call = node.call();
        List<CelMutableExpr> arguments = call.args();
        Optional<String> text = arguments.isEmpty() ? Optional.empty() : textOf(arguments.getLast());
        if (text.isPresent() && call.function().equals("_[_]") && isRow(arguments.getFirst(), bound)) {
            column(node, text.get());
            return;
        }
        if (text.isPresent()
                && arguments.size() == 1
                && call.target().isEmpty()
                && LITERAL_FUNCTIONS.contains(call.function())) {
            String variable = "literal#" + literals.size();
            literals.put(variable, CelMutableExprConverter.fromMutableExpr(node));
            node.setIdent(CelMutableIdent.create(variable));
            return;
        }
        if (call.function().equals("matches")) {
            text.ifPresent(Translation::requirePattern);
        }
        Comparison.replacing(call.function()).ifPresent(comparison -> {
            call.setFunction(comparison.function());
            comparisons.add(call);
        });
        call.target().ifPresent(target -> visit(target, bound));
        arguments.forEach(argument -> visit(argument, bound));
    }

    private void column(CelMutableExpr node, String name) {
        String folded = name.toLowerCase(Locale.ROOT);
        if (!columns.contains(folded)) {
            columns.add(folded);
        }
        node.setIdent(CelMutableIdent.create(variable(columns.indexOf(folded))));
    }

    private static void requirePattern(String pattern) {
        try {
            if (Pattern.compile(pattern).programSize() > Language.MAX_REGEX_PROGRAM) {
                throw new IllegalArgumentException("The pattern of matches is too large. Shorten it.");
            }
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("matches takes an RE2 pattern: " + e.getDescription() + ".", e);
        }
    }

    private static Optional<String> textOf(CelMutableExpr node) {
        return node.getKind() == CelExpr.ExprKind.Kind.CONSTANT
                        && node.constant().getKind() == CelConstant.Kind.STRING_VALUE
                ? Optional.of(node.constant().stringValue())
                : Optional.empty();
    }

    private static boolean isRow(CelMutableExpr node, Set<String> bound) {
        return node.getKind() == CelExpr.ExprKind.Kind.IDENT
                && node.ident().name().equals(ROW)
                && !bound.contains(ROW);
    }
}

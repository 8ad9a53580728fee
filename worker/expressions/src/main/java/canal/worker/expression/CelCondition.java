package canal.worker.expression;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.rules.RowCondition;
import canal.worker.schema.TableName;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelIssue;
import dev.cel.common.CelValidationException;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.types.CelKind;
import dev.cel.common.types.CelType;
import dev.cel.common.types.SimpleType;
import dev.cel.compiler.CelCompiler;
import dev.cel.compiler.CelCompilerBuilder;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The {@code where} of one entry in {@code tables.rows}. */
public final class CelCondition implements RowCondition {
    private static final Language LANGUAGE = new Language();
    private static final CelCompiler COMPILER = LANGUAGE.compiler().build();
    private static final CelRuntime RUNTIME = LANGUAGE.runtime();

    private final String source;
    private final Translation translation;
    private final Map<String, Object> literals = new HashMap<>();
    private final Map<String, CelType> literalTypes = new HashMap<>();
    private final Map<List<CelType>, CelRuntime.Program> programs = new HashMap<>();

    private CelCondition(String source) throws CelValidationException {
        this.source = source;
        translation = new Translation(COMPILER.parse(source).getAst());
        for (Map.Entry<String, CelExpr> literal : translation.literals().entrySet()) {
            evaluate(literal.getKey(), literal.getValue());
        }
        var _ = check(Collections.nCopies(columns().size(), SimpleType.DYN));
    }

    /**
     * Finds every fault that does not depend on the types of the columns.
     *
     * @param field where the manifest has it
     */
    public static RowCondition parse(String field, String source) {
        try {
            // Text from a web page or a chat often has spaces that do not break.
            return new CelCondition(source.replace('\u00A0', ' '));
        } catch (CelValidationException | IllegalArgumentException e) {
            throw new Problem(Reason.INVALID_SPEC, field + ": " + explain(e, source));
        }
    }

    @Override
    public List<String> columns() {
        return translation.columns();
    }

    @Override
    public synchronized Bound bind(TableName table, List<Column> columns) {
        List<CelType> types = columns.stream().map(ColumnValues::typeOf).toList();
        try {
            CelRuntime.Program program = programs.get(types);
            if (program == null) {
                program = RUNTIME.createProgram(check(types));
                programs.put(types, program);
            }
            return new Evaluation(table, program, columns, literals);
        } catch (CelValidationException | CelEvaluationException | IllegalArgumentException e) {
            throw new Problem(
                    Reason.ROW_FILTER_FAILED,
                    "The filter in tables.rows does not suit the columns of %s. %s"
                            .formatted(table, explain(e, source)));
        }
    }

    private CelAbstractSyntaxTree check(List<CelType> types) throws CelValidationException {
        CelCompilerBuilder compiler = COMPILER.toCompilerBuilder();
        for (int i = 0; i < types.size(); i++) {
            compiler.addVar(Translation.variable(i), types.get(i));
        }
        literalTypes.forEach(compiler::addVar);
        CelAbstractSyntaxTree checked =
                compiler.build().check(translation.tree()).getAst();
        translation.comparisons().forEach(new ComparisonCheck(checked)::check);
        if (!Set.of(CelKind.BOOL, CelKind.DYN).contains(checked.getResultType().kind())) {
            throw new IllegalArgumentException("It must be true or false, so write a comparison, such as active == 1.");
        }
        return checked;
    }

    private void evaluate(String variable, CelExpr call) throws CelValidationException {
        CelAbstractSyntaxTree checked = COMPILER.check(CelAbstractSyntaxTree.newParsedAst(
                        call, translation.tree().getSource()))
                .getAst();
        try {
            literals.put(variable, RUNTIME.createProgram(checked).eval());
            literalTypes.put(variable, checked.getResultType());
        } catch (CelEvaluationException e) {
            throw new IllegalArgumentException(
                    "A %s cannot be read. Write timestamp('2025-01-31T00:00:00Z'), duration('9h30m') or decimal('19.99')."
                            .formatted(call.call().function()),
                    e);
        }
    }

    private static String explain(Exception fault, String source) {
        if (!(fault instanceof CelValidationException invalid)) {
            return fault.getMessage() + SqlHabits.adviceFor(source);
        }
        CelIssue first = invalid.getErrors().getFirst();
        String advice = SqlHabits.adviceFor(source);
        return "At line %d, character %d: %s.%s"
                .formatted(
                        Math.max(1, first.getSourceLocation().getLine()),
                        first.getSourceLocation().getColumn() + 1,
                        // What follows is a list of the grammar's tokens, or of every overload.
                        first.getMessage().replaceFirst("(?s) (expecting \\{|\\(candidates:|\\(in container).*", ""),
                        advice.isEmpty() ? " Write it in CEL, such as status != 'draft' && total >= 100." : advice);
    }
}

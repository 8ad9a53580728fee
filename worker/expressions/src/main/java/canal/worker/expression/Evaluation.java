package canal.worker.expression;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.rules.RowCondition;
import canal.worker.schema.TableName;
import dev.cel.common.values.NullValue;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelVariableResolver;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs a condition on one row after another. A column is read only when the expression comes to it, so a row whose image
 * lacks one is still decided if the rest is enough.
 */
final class Evaluation implements RowCondition.Bound {
    private static final String OTHERWISE = ", or pass over this transaction with skipTransaction";

    private final TableName table;
    private final CelRuntime.Program program;
    private final List<Column> columns;
    private final Map<String, Object> literals;
    private final Map<String, Integer> positions = new HashMap<>();
    private final ColumnValues reader = new ColumnValues();

    /** Those of the current row that have been read. */
    private final @Nullable Object[] values;

    /** CEL would wrap it, and lose its message. */
    private @Nullable RuntimeException unread;

    Evaluation(TableName table, CelRuntime.Program program, List<Column> columns, Map<String, Object> literals) {
        this.table = table;
        this.program = program;
        this.columns = columns;
        this.literals = literals;
        values = new Object[columns.size()];
        for (int i = 0; i < columns.size(); i++) {
            positions.put(Translation.variable(i), i);
        }
    }

    @Override
    public boolean holds(RowImage row, RowImage fallback) {
        CelVariableResolver variables = name -> find(name, row, fallback);
        try {
            if (program.eval(variables) instanceof Boolean answer) {
                return answer;
            }
            throw failure("the result is neither true nor false. Write a comparison");
        } catch (CelEvaluationException e) {
            // Its message and its causes may quote the row.
            RuntimeException cause = unread;
            if (cause == null) {
                throw failure(describe(e) + OTHERWISE);
            }
            throw cause instanceof ColumnValues.UnusableException ? failure(String.valueOf(cause.getMessage())) : cause;
        } finally {
            Arrays.fill(values, null);
            unread = null;
        }
    }

    private Optional<Object> find(String name, RowImage row, RowImage fallback) {
        Integer position = positions.get(name);
        if (position == null) {
            return Optional.ofNullable(literals.get(name));
        }
        if (values[position] == null) {
            Column column = columns.get(position);
            try {
                values[position] = reader.of(row.has(column) ? row : fallback, column);
            } catch (RuntimeException e) {
                unread = e;
                throw e;
            }
        }
        return Optional.ofNullable(values[position]);
    }

    private String describe(CelEvaluationException failure) {
        return switch (failure.getErrorCode()) {
            case DIVIDE_BY_ZERO -> "it divides by zero. Test the divisor first";
            case NUMERIC_OVERFLOW -> "a number or a time is out of range. Change the calculation";
            case BAD_FORMAT -> "a value cannot be converted. Test it first with matches";
            case INDEX_OUT_OF_BOUNDS -> "a list has no such element. Test its size first";
            case ITERATION_BUDGET_EXCEEDED ->
                "it looks at more than %d elements. Simplify the filter".formatted(Language.MAX_ITERATIONS);
            default -> {
                int isNull = Arrays.asList(values).indexOf(NullValue.NULL_VALUE);
                yield isNull >= 0
                        ? "a value is missing or of another type, and %s is NULL. Begin with %<s != null &&, test JSON members with has"
                                .formatted(columns.get(isNull).name())
                        : "a JSON member is missing, or a value is of another type. Test for it first, as in has(doc.kind) &&";
            }
        };
    }

    private Problem failure(String causeAndRemedy) {
        return new Problem(
                Reason.ROW_FILTER_FAILED,
                "The filter in tables.rows cannot decide on a row of %s: %s.".formatted(table, causeAndRemedy));
    }
}

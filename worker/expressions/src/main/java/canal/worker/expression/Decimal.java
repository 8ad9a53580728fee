package canal.worker.expression;

import dev.cel.common.types.OpaqueType;
import dev.cel.common.values.OpaqueValue;
import java.math.BigDecimal;

/** An exact number, for which CEL has no type of its own. */
final class Decimal extends OpaqueValue {
    static final OpaqueType TYPE = OpaqueType.create("decimal");

    private final BigDecimal number;

    Decimal(BigDecimal number) {
        this.number = number;
    }

    BigDecimal number() {
        return number;
    }

    @Override
    public Object value() {
        return this;
    }

    @Override
    public OpaqueType celType() {
        return TYPE;
    }
}

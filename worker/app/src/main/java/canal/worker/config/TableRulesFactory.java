package canal.worker.config;

import static java.util.Objects.requireNonNull;

import canal.api.MaskSpec;
import canal.api.TablesSpec;
import canal.worker.expression.CelCondition;
import canal.worker.filter.ColumnFilter;
import canal.worker.manifest.Secrets;
import canal.worker.rules.HashKey;
import canal.worker.rules.Mask;
import com.google.common.base.Suppliers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.OptionalInt;
import java.util.function.Supplier;

/** Builds the rules on columns and rows from a valid spec. */
public final class TableRulesFactory {
    private TableRulesFactory() {}

    public static ColumnFilter of(TablesSpec tables, Secrets secrets) {
        // Space around the key depends on how it was saved, and must not change the hashes.
        Supplier<HashKey> key = Suppliers.memoize(() -> new HashKey(
                secrets.value(requireNonNull(tables.hashKeySecretRef())).strip()));
        var rules = new ArrayList<ColumnFilter.Rule>();
        for (TablesSpec.Columns columns : tables.columns()) {
            var masks = new LinkedHashMap<String, Mask>();
            columns.mask().forEach(mask -> masks.put(mask.column(), mask(mask, key)));
            rules.add(new ColumnFilter.Rule(columns.table(), columns.include(), columns.exclude(), masks, null));
        }
        for (int i = 0; i < tables.rows().size(); i++) {
            TablesSpec.Rows rows = tables.rows().get(i);
            rules.add(ColumnFilter.Rule.onRows(
                    rows.table(), CelCondition.parse("spec.tables.rows[" + i + "].where", rows.where())));
        }
        return new ColumnFilter(rules);
    }

    private static Mask mask(MaskSpec spec, Supplier<HashKey> key) {
        Integer length = spec.length();
        return switch (requireNonNull(spec.with())) {
            case REDACT -> length == null ? Mask.Redact.DEFAULT : new Mask.Redact(length);
            case HASH -> new Mask.Hash(key.get(), length == null ? OptionalInt.empty() : OptionalInt.of(length));
            case TRUNCATE -> new Mask.Truncate(requireNonNull(length));
        };
    }
}

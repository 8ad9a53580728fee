package canal.api;

import java.util.Locale;

/** The part of {@link SpecRules} that concerns masks, row filters and outboxes. */
final class RowRules {
    private final SpecRules rules;

    RowRules(SpecRules rules) {
        this.rules = rules;
    }

    void check(TablesSpec tables) {
        rules.each("spec.tables.columns", tables.columns(), this::columns);
        rules.secretKey("spec.tables.hashKeySecretRef", tables.hashKeySecretRef());
        rules.require(
                tables.hashKeySecretRef() != null
                        || tables.columns().stream()
                                .flatMap(columns -> columns.mask().stream())
                                .noneMatch(mask -> mask.with() == MaskSpec.Method.HASH),
                "spec.tables",
                TablesSpec.NEEDS_HASH_KEY);
        rules.each("spec.tables.rows", tables.rows(), (path, rows) -> {
            rules.table(path, rows.table());
            rules.text(path + ".where", rows.where(), TablesSpec.MAX_WHERE_LENGTH);
        });
        rules.once("spec.tables.rows", tables.rows().stream().map(TablesSpec.Rows::table));
    }

    private void columns(String path, TablesSpec.Columns columns) {
        rules.table(path, columns.table());
        rules.require(
                !columns.include().isEmpty()
                        || !columns.exclude().isEmpty()
                        || !columns.mask().isEmpty(),
                path,
                TablesSpec.NEEDS_COLUMNS);
        atMost(path + ".mask", columns.mask().size(), TablesSpec.MAX_MASKS);
        rules.each(path + ".mask", columns.mask(), this::mask);
        rules.once(
                path + ".mask",
                columns.mask().stream().map(mask -> mask.column().toLowerCase(Locale.ROOT)));
    }

    private void mask(String path, MaskSpec mask) {
        rules.text(path + ".column", mask.column(), MaskSpec.MAX_NAME);
        rules.require(mask.with() != null, path + ".with", "give Redact, Hash or Truncate");
        Integer length = mask.length();
        if (length == null) {
            rules.require(mask.with() != MaskSpec.Method.TRUNCATE, path, MaskSpec.NEEDS_LENGTH);
        } else if (mask.with() == MaskSpec.Method.HASH) {
            rules.require(length >= 1 && length <= MaskSpec.MAX_HASH_LENGTH, path, MaskSpec.HASH_LENGTH);
        } else {
            rules.range(path + ".length", length, 0, MaskSpec.MAX_LENGTH);
        }
    }

    void check(String path, BrokerSpec broker) {
        atMost(path + ".outbox", broker.outbox().size(), OutboxSpec.MAX_OUTBOXES);
        rules.each(path + ".outbox", broker.outbox(), (at, outbox) -> outbox(at, outbox, broker.topicSyntax()));
    }

    private void outbox(String path, OutboxSpec outbox, TopicSyntax topics) {
        rules.pattern(path + ".tables", outbox.tables());
        rules.require(
                SpecRules.matches(OutboxSpec.TEMPLATE, OutboxSpec.MAX_TEMPLATE, outbox.topic())
                        && topics.allows(outbox.topic().replaceAll("\\{[^{}]+}", "x")),
                path + ".topic",
                "use " + topics + ", with columns in braces, such as outbox-{aggregatetype}");
        rules.text(path + ".key", outbox.key(), MaskSpec.MAX_NAME);
        rules.text(path + ".body", outbox.body(), MaskSpec.MAX_NAME);
        rules.require(!outbox.headers().isEmpty(), path + ".headers", "name a column, or leave the field out");
        atMost(path + ".headers", outbox.headers().size(), OutboxSpec.MAX_HEADERS);
        rules.each(path + ".headers", outbox.headers(), (at, header) -> {
            if (rules.text(at + ".column", header.column(), MaskSpec.MAX_NAME)) {
                rules.text(at + ".name", header.name(), OutboxSpec.MAX_HEADER_NAME);
            }
        });
        rules.once(path + ".headers", outbox.headers().stream().map(OutboxSpec.Header::name));
    }

    private void atMost(String path, int size, int max) {
        rules.require(size <= max, path, "give at most " + max + " entries");
    }
}

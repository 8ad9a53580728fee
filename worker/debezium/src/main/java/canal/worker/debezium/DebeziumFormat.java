package canal.worker.debezium;

import canal.api.DebeziumSpec;
import canal.api.FormatSpec;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.change.LayoutCache;
import canal.worker.change.StreamMarks;
import canal.worker.debezium.connect.ConnectJsonConverter;
import canal.worker.debezium.connect.Converter;
import canal.worker.filter.ChangeSelection;
import canal.worker.filter.ColumnFilter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.TableLayout;
import canal.worker.row.TableMap;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.TableDefinition;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.sink.route.MessageFormat;
import canal.worker.sink.route.MessageOutput;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Debezium's messages, as JSON unless it is an {@link AvroFormat}. Thread-safe. */
public sealed class DebeziumFormat implements MessageFormat.ByRow permits AvroFormat {
    private final FormatSpec spec;
    private final DebeziumSpec options;
    private final ChangeSelection selection;
    private final Converter converter;
    private final DebeziumTopics topics;
    private final NameAdjuster schemaNames;
    private final ColumnMapping mapping;
    private final ColumnMapping headerMapping;
    private final MessageKeys keys;
    private final @Nullable Flattening flattening;
    private final Map<String, String> contextHeaders;
    private final LayoutCache<AtomicReference<@Nullable TablePlan>> plans =
            new LayoutCache<>(_ -> new AtomicReference<>());
    private final Map<String, TableName> topicOwners = new ConcurrentHashMap<>();

    /** @param selection as the spec has it. Schema changes must show no more of a table than its rows do */
    public DebeziumFormat(FormatSpec spec, ChangeSelection selection) {
        this(
                spec,
                selection,
                new ConnectJsonConverter(
                        spec.debezium().keySchemas(),
                        spec.debezium().valueSchemas(),
                        List.of(EnvelopeField.SOURCE.schema(), EnvelopeField.TRANSACTION.schema())));
    }

    DebeziumFormat(FormatSpec spec, ChangeSelection selection, Converter converter) {
        this.spec = spec;
        this.options = spec.debezium();
        this.selection = selection;
        this.converter = converter;
        boolean avro = spec.format() == FormatSpec.Format.AVRO;
        topics = new DebeziumTopics(spec);
        schemaNames = adjuster(options.schemaNames(), avro);
        NameAdjuster fieldNames = adjuster(options.fieldNames(), avro);
        mapping = new ColumnMapping(options, fieldNames, options.decimals() == DebeziumSpec.Decimals.NUMERIC && !avro);
        headerMapping = new ColumnMapping(options, fieldNames, true);
        keys = new MessageKeys(options.keyColumns());
        flattening = options.flatten() == null
                ? null
                : Flattening.of(options.flatten(), adjuster(DebeziumSpec.NameAdjustment.NONE, avro));
        contextHeaders = !options.contextHeaders()
                ? Map.of()
                : ImmutableMap.of(
                        "__debezium.context.connectorLogicalName",
                        Objects.requireNonNull(spec.topicPrefix()),
                        "__debezium.context.taskId",
                        "0",
                        "__debezium.context.connectorName",
                        "mysql",
                        "__debezium.context.runId",
                        UUID.randomUUID().toString());
    }

    @Override
    public Encoder newEncoder(MessageOutput output) {
        return new DebeziumEncoder(this, output);
    }

    @Override
    public String topicOf(TableName table) {
        return topics.of(table);
    }

    @Override
    public List<String> fixedTopics() {
        return topics.fixed();
    }

    /** The ALTERs that Canal has no entry for are among the other DDL. */
    @Override
    public Set<ChangeSelection.Kind> kinds(Set<ChangeSelection.Kind> chosen) {
        var kinds = new HashSet<>(chosen);
        kinds.removeAll(List.of(
                ChangeSelection.Kind.STATEMENTS,
                ChangeSelection.Kind.GTID_FIELDS,
                ChangeSelection.Kind.TRANSACTION_MARKERS));
        if (options.transactions()) {
            kinds.add(ChangeSelection.Kind.TRANSACTION_MARKERS);
        }
        if (options.schemaChanges() && chosen.contains(ChangeSelection.Kind.TABLE_DDL)) {
            kinds.add(ChangeSelection.Kind.OTHER_DDL);
        }
        return Sets.immutableEnumSet(kinds);
    }

    @Override
    public StreamMarks marks() {
        return new StreamMarks(
                true,
                options.transactions() ? () -> new MessageCounter(keys) : null,
                Duration.ofMillis(options.heartbeatMillis()));
    }

    /** The connector's logical name. */
    String name() {
        return Objects.requireNonNull(spec.topicPrefix());
    }

    boolean isAvro() {
        return spec.format() == FormatSpec.Format.AVRO;
    }

    /** Whether a delete is followed by a tombstone. Most kinds of flattening drop that, or put one in the delete's place. */
    boolean sendsTombstones() {
        return spec.hasTombstones()
                && (flattening == null || flattening.deletes() == DebeziumSpec.Deletes.REWRITE_WITH_TOMBSTONE);
    }

    /** All encoders share a table's plan, since a copy for each would not fit with thousands of tables. */
    AtomicReference<@Nullable TablePlan> planOf(TableLayout layout) {
        return plans.get(layout);
    }

    String schemaName(TableName table, String suffix) {
        return schemaNames.schema(topics.usualName(table) + "." + suffix, isAvro());
    }

    /** Names that differ only in characters that a topic cannot have give one topic, where their keys would mix. */
    void requireOwnTopic(TableName table, String topic) {
        TableName owner = topic.equals(topics.of(table)) ? topicOwners.putIfAbsent(topic, table) : null;
        if (owner != null && !owner.equals(table)) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "The tables %s and %s both get the topic %s, where the keys of one would replace those of the other. Give one of them a topic in topicRules."
                            .formatted(owner, table, topic));
        }
    }

    List<TableChanges.Notice> noticesOf(Change.Sql sql) {
        return sql.schema() == null || sql.event() == null
                ? List.of()
                : new TableChanges(sql.statement(), sql.schema(), selection)
                        .notices(selection.has(ChangeSelection.Kind.OTHER_DDL));
    }

    /** The layout in which rows of that table would be delivered after the statement. */
    TableLayout layoutAfter(Change.Sql sql, TableName table) {
        SchemaCatalog catalog = Objects.requireNonNull(sql.schema());
        if (!(catalog.lookup(table) instanceof TableLookup.Known(TableDefinition definition))) {
            throw new Problem(
                    Reason.SCHEMA_UNKNOWN,
                    "The definition of %s is not known, and the message for its TRUNCATE needs it. Grant the user SELECT on the table, or set debezium.truncates to false."
                            .formatted(table));
        }
        ColumnFilter rules = selection.following(() -> catalog).columns();
        TableMap map = TableMap.describing(
                definition, Objects.requireNonNull(sql.event()).server());
        TableLayout layout = TableLayout.bind(map, definition, rules.of(definition.name())::test);
        Predicate<String> shown = rules.shownAsTheyAre(definition.name());
        return layout.afterRules(
                layout.columns().stream()
                        .map(column -> shown.test(column.name()) ? column : column.concealed(column.delivered()))
                        .toList(),
                _ -> true);
    }

    DebeziumSpec options() {
        return options;
    }

    Converter converter() {
        return converter;
    }

    DebeziumTopics topics() {
        return topics;
    }

    ColumnMapping mapping() {
        return mapping;
    }

    ColumnMapping headerMapping() {
        return headerMapping;
    }

    MessageKeys keys() {
        return keys;
    }

    @Nullable
    Flattening flattening() {
        return flattening;
    }

    Map<String, String> contextHeaders() {
        return contextHeaders;
    }

    /** Avro takes no other names than its own. */
    private static NameAdjuster adjuster(DebeziumSpec.NameAdjustment mode, boolean avro) {
        return new NameAdjuster(
                avro && mode == DebeziumSpec.NameAdjustment.NONE ? DebeziumSpec.NameAdjustment.AVRO : mode);
    }
}

package canal.worker.sink.outbox;

import canal.api.BrokerSpec;
import canal.api.KafkaSpec;
import canal.api.OutboxSpec;
import canal.api.RocketMqSpec;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.change.LayoutCache;
import canal.worker.change.StreamMarks;
import canal.worker.filter.RequiredTable;
import canal.worker.filter.TablePatterns;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.Warnings;
import canal.worker.schema.TableName;
import canal.worker.sink.SinkReport;
import canal.worker.sink.route.SizeLimit;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The outbox tables of one sink. Immutable. */
public final class Outboxes {
    public static final Outboxes NONE = new Outboxes(List.of());

    /** RocketMQ takes 32 KiB of properties, its own included, and RabbitMQ one frame. */
    private static final int MAX_PROPERTY_BYTES = 16 * 1024;

    /**
     * One entry of the spec.
     *
     * @param maxHeaderBytes of a message's headers together
     * @param plainHeaders whether the broker takes neither a blank header nor one with the characters that separate them
     */
    record Outbox(OutboxSpec spec, TopicTemplate topic, int maxHeaderBytes, boolean plainHeaders) {
        Stream<String> columns() {
            return Stream.of(
                            topic.columns().stream(),
                            Stream.of(spec.key(), spec.body()),
                            spec.headers().stream().map(OutboxSpec.Header::column))
                    .flatMap(names -> names);
        }
    }

    private final List<Outbox> outboxes;
    private final TablePatterns patterns;

    private Outboxes(List<Outbox> outboxes) {
        this.outboxes = outboxes;
        patterns = new TablePatterns(
                outboxes.stream().map(outbox -> outbox.spec().tables()).toList());
    }

    public static Outboxes of(BrokerSpec broker) {
        return new Outboxes(broker.outbox().stream()
                .map(spec -> new Outbox(
                        spec,
                        new TopicTemplate(spec.topic(), broker),
                        broker instanceof KafkaSpec ? Integer.MAX_VALUE : MAX_PROPERTY_BYTES,
                        broker instanceof RocketMqSpec))
                .toList());
    }

    /** @param others gets the changes of every other table */
    public Encoder before(Encoder others, ZoneId zone, SizeLimit limit, Warnings warnings) {
        return outboxes.isEmpty() ? others : new OutboxEncoder(this, others, zone, limit, warnings);
    }

    /** An outbox's messages do not name their transaction, so a consumer that counted on them would wait for ever. */
    public StreamMarks uncountedIn(StreamMarks marks) {
        Supplier<Encoder> counters = marks.messageCounters();
        return counters == null || outboxes.isEmpty()
                ? marks
                : new StreamMarks(marks.snapshots(), () -> ofOtherTables(counters.get()), marks.heartbeat());
    }

    private Encoder ofOtherTables(Encoder counter) {
        var outboxOf = new LayoutCache<Optional<Outbox>>(layout -> find(layout.name()));
        return (change, messageId, out) -> change instanceof Change.Rows rows
                        && outboxOf.get(rows.event().layout()).isPresent()
                ? 0
                : counter.encode(change, messageId, out);
    }

    public List<RequiredTable> requiredTables() {
        return outboxes.stream()
                .map(outbox -> new RequiredTable(
                        "outbox",
                        outbox.spec().tables(),
                        table -> find(table).filter(outbox::equals).isPresent()))
                .toList();
    }

    /**
     * Reports the columns that outbox tables lack, and returns the other tables.
     *
     * @param tables all that are captured, with their delivered columns
     */
    public Map<TableName, List<String>> check(Map<TableName, List<String>> tables, SinkReport report) {
        var others = new LinkedHashMap<>(tables);
        for (Outbox outbox : outboxes) {
            List<TableName> own = tables.keySet().stream()
                    .filter(table -> find(table).filter(outbox::equals).isPresent())
                    .toList();
            if (own.isEmpty()) {
                report.fail(new Problem(
                        Reason.INVALID_SPEC,
                        "outbox names the tables %s, but no captured table is left for it. Correct the pattern, or add the table to tables.include."
                                .formatted(outbox.spec().tables())));
            }
            for (TableName table : own) {
                List<String> columns = tables.getOrDefault(table, List.of());
                outbox.columns()
                        .filter(name -> columns.stream().noneMatch(name::equalsIgnoreCase))
                        .distinct()
                        .forEach(name -> report.fail(lacks(table, name)));
                others.remove(table);
            }
        }
        return others;
    }

    Optional<Outbox> find(TableName table) {
        return patterns.firstMatch(table.toString()).stream()
                .mapToObj(outboxes::get)
                .findFirst();
    }

    static Problem lacks(TableName table, String column) {
        return new Problem(
                Reason.OUTBOX_ROW_REFUSED,
                "The outbox table %s delivers no column named %s. Give outbox the names of its columns, in topic, key, body and headers."
                        .formatted(table, column));
    }
}

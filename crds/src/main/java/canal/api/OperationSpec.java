package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** In a valid spec exactly one kind of operation is set. */
@ValidationRule(
        value =
                "[has(self.backfill), has(self.moveCursor), has(self.skipTransaction), has(self.dropSubscriber), has(self.dropSource), has(self.retryDeadLetters), has(self.verify)].filter(given, given).size() == 1",
        message = OperationSpec.EXACTLY_ONE)
public record OperationSpec(
        @JsonPropertyDescription("An operation is carried out once under its name. To repeat it, give it a new one.")
        @Required
        @Pattern(SourceSpec.NAME)
        @Size(max = 63)
        String name,

        @JsonPropertyDescription(
                "The one of spec.sinks that it is for. By default all, except that skipTransaction must name one.")
        @Size(min = 1, max = SinkSpec.MAX_NAME)
        @Nullable
        String sink,

        @JsonPropertyDescription("Copies the existing rows of some tables, while their changes flow.") @Nullable
        Backfill backfill,

        @JsonPropertyDescription("Moves every consumer to another place in the log, back or forward.") @Nullable
        MoveCursor moveCursor,

        @JsonPropertyDescription("Passes over one transaction, which is then never delivered.") @Nullable
        SkipTransaction skipTransaction,

        @JsonPropertyDescription("Forgets a client of the tcp sink, so that it holds nobody up.") @Nullable
        DropSubscriber dropSubscriber,

        @JsonPropertyDescription("Forgets the cursor of a source that is no longer in the spec.") @Nullable
        DropSource dropSource,

        @JsonPropertyDescription("Reads the rows that have dead letters from the source again, and applies them.")
        @Nullable
        RetryDeadLetters retryDeadLetters,

        @JsonPropertyDescription(
                "Compares the tables of a mysql or postgresql sink with the source's, while changes flow.")
        @Nullable
        Verify verify) {

    public static final int MAX_COUNT = 64;

    static final String EXACTLY_ONE =
            "give exactly one of backfill, moveCursor, skipTransaction, dropSubscriber, dropSource, retryDeadLetters: {} and verify: {}";

    public OperationSpec {
        name = requireNonNullElse(name, "");
    }

    Stream<Object> given() {
        return Stream.<Object>of(
                        backfill, moveCursor, skipTransaction, dropSubscriber, dropSource, retryDeadLetters, verify)
                .filter(Objects::nonNull);
    }

    @ValidationRule(
            value =
                    "[has(self.to), has(self.file), has(self.gtidSet), has(self.time)].filter(given, given).size() == 1",
            message = MoveCursor.EXACTLY_ONE)
    @ValidationRule(value = "!has(self.offset) || has(self.file)", message = "offset needs file")
    public record MoveCursor(
            @JsonPropertyDescription(
                    "The source's name. By default all sources, which a file or a GTID set allows only if there is one.")
            @Size(min = 1, max = 63)
            @Nullable
            String source,

            @JsonPropertyDescription("The end of the log, or the oldest file that the server still has.")
            StartSpec.@Nullable From to,

            @JsonPropertyDescription("A binlog file, such as binlog.000042.") @Size(min = 1, max = 512) @Nullable
            String file,

            @JsonPropertyDescription("An offset in that file. By default the file's start.")
            @Min(StartSpec.FIRST_OFFSET)
            @Nullable
            Long offset,

            @JsonPropertyDescription("Goes to the first transaction that is not in this set.")
            @Size(max = 65536)
            @Nullable
            String gtidSet,

            @JsonPropertyDescription("Goes to the first transaction at or after this RFC 3339 time.")
            @Pattern(StartSpec.TIME)
            @Nullable
            String time) {

        static final String EXACTLY_ONE = "give exactly one of to, file, gtidSet and time";

        public StartSpec place() {
            return new StartSpec(to, file, offset, gtidSet, time);
        }
    }

    public record SkipTransaction(
            @JsonPropertyDescription("The source's name. It may be left out if there is one source.")
            @Size(min = 1, max = 63)
            @Nullable
            String source,

            @JsonPropertyDescription(
                    "Any place in the transaction as file:offset, copied from the message of the stop.")
            @Required
            @Pattern(TablesSpec.PLACE)
            @Size(max = 533)
            String at) {

        public SkipTransaction {
            at = requireNonNullElse(at, "");
        }
    }

    public record Backfill(
            @JsonPropertyDescription("Patterns as in tables.include. Only captured tables are copied.")
            @Required
            @Size(min = 1, max = MAX_TABLES)
            List<String> tables) {

        static final int MAX_TABLES = 32;

        public Backfill {
            tables = Defaults.list(tables);
        }
    }

    public record RetryDeadLetters() {}

    public record Verify(
            @JsonPropertyDescription("Patterns as in tables.include. By default all captured tables.")
            @Size(max = Backfill.MAX_TABLES)
            List<String> tables,

            @JsonPropertyDescription(
                    "Makes the target's rows equal to the source's. This removes those that only the target has.")
            @Default("false")
            Boolean repair,

            @JsonPropertyDescription(
                    "The most rows to read in a second. By default snapshot.rowsPerSecond, or no limit.")
            @Min(1)
            @Max(SnapshotSpec.MAX_ROWS_PER_SECOND)
            @Nullable
            Integer rowsPerSecond) {

        public Verify {
            repair = requireNonNullElse(repair, false);
            tables = Defaults.list(tables);
        }
    }

    public record DropSubscriber(
            @JsonPropertyDescription("The client id, as status.subscribers shows it.")
            @Required
            @Size(min = 1, max = 256)
            String id) {

        public DropSubscriber {
            id = requireNonNullElse(id, "");
        }
    }

    public record DropSource(
            @JsonPropertyDescription("The name that the source had.") @Required @Size(min = 1, max = 63)
            String name) {

        public DropSource {
            name = requireNonNullElse(name, "");
        }
    }
}

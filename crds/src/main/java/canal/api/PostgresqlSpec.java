package canal.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@ValidationRule(value = MysqlAddress.HOST_RULE, message = MysqlAddress.HOST_REMEDY, fieldPath = ".host")
@ValidationRule(value = MysqlAddress.PORT_RULE, message = MysqlAddress.PORT_REMEDY, fieldPath = ".port")
@ValidationRule(
        value = "!has(self.deadLetters) || !has(self.deadLetters.to) || self.deadLetters.to.matches(r'"
                + MysqlSinkSpec.TABLE + "')",
        message = PostgresqlSpec.NAME_A_TABLE,
        fieldPath = ".deadLetters.to")
public record PostgresqlSpec(
        @JsonPropertyDescription(
                "The target's host name or address. It may end in a port, as in db:5432 or [::1]:5432.")
        @Required
        @Size(min = 1, max = 253)
        String host,

        @JsonPropertyDescription("The port, unless host has it. By default 5432.") @Min(1) @Max(65535) @Nullable
        Integer port,

        @JsonPropertyDescription("An existing database in UTF8. It gets a schema for each of the source's databases.")
        @Required
        @Size(min = 1, max = MAX_NAME)
        String database,

        @JsonPropertyDescription("A role that may create schemas in that database, or that owns the tables.")
        @Required
        @Size(min = 1, max = MAX_USERNAME)
        String username,

        @JsonPropertyDescription("The role's password. Leave it out for a role that has none.") @Nullable
        SecretKeyRef passwordSecretRef,

        @JsonPropertyDescription("Encryption of the connection.") @Default("{}")
        SourceTls tls,

        @JsonPropertyDescription(
                "Schemas, tables and columns that have other names in the target. A table's entry wins over its schema's.")
        @Size(max = TablesSpec.MAX_ENTRIES)
        List<Rename> rename,

        @JsonPropertyDescription("Keep a deleted row, with the time of its deletion in the column _deleted_at.")
        @Default("false")
        Boolean softDeletes,

        @JsonPropertyDescription("Also add each version of each row to the table <name>__history.") @Default("false")
        Boolean history,

        @JsonPropertyDescription(
                "What becomes of 0000-00-00. Any other date that no calendar has, such as 2024-00-00, stops the stream unless this is SetNull.")
        @Default("NegativeInfinity")
        ZeroDates zeroDates,

        @JsonPropertyDescription(
                "What becomes of a NUL character in text or JSON, which PostgreSQL cannot hold. Replace writes U+FFFD.")
        @Default("Stop")
        NulCharacters nulCharacters,

        @JsonPropertyDescription(
                "The table in the target, as schema.table, in which the cursor commits with the rows. It is created if it is missing.")
        @Default(DEFAULT_BOOKMARK_TABLE)
        @Pattern(MysqlSinkSpec.TABLE)
        @Size(max = 129)
        String bookmarkTable,

        @JsonPropertyDescription(
                "The most connections that write at once, while there is a backlog. Transactions still commit in order.")
        @Default("4")
        @Min(1)
        @Max(MysqlSinkSpec.MAX_CONNECTIONS)
        Integer connections,

        @JsonPropertyDescription(DeadLettersSpec.DOC) @Nullable
        DeadLettersSpec deadLetters)
        implements MysqlAddress {

    static final int MAX_NAME = 63;
    static final int MAX_USERNAME = 128;
    static final int MAX_COLUMNS = 1600;
    static final String NAME_A_TABLE = "name the table as schema.table";
    static final String COLUMNS_OF_A_TABLE = "columns belong to a table: give from and to as schema.table";

    private static final int POSTGRESQL_PORT = 5432;
    private static final String DEFAULT_BOOKMARK_TABLE = "canal_operator.bookmarks";

    public PostgresqlSpec {
        host = requireNonNullElse(host, "");
        database = requireNonNullElse(database, "");
        username = requireNonNullElse(username, "");
        tls = requireNonNullElse(tls, SourceTls.DEFAULT);
        rename = Defaults.list(rename);
        softDeletes = requireNonNullElse(softDeletes, false);
        history = requireNonNullElse(history, false);
        zeroDates = requireNonNullElse(zeroDates, ZeroDates.NEGATIVE_INFINITY);
        nulCharacters = requireNonNullElse(nulCharacters, NulCharacters.STOP);
        bookmarkTable = requireNonNullElse(bookmarkTable, DEFAULT_BOOKMARK_TABLE);
        connections = requireNonNullElse(connections, 4);
    }

    @Override
    public int portNumber() {
        return requireNonNullElse(portInHost(), requireNonNullElse(port, POSTGRESQL_PORT));
    }

    @ValidationRule(value = RenameRule.ONE_FORM_RULE, message = RenameRule.ONE_FORM)
    @ValidationRule(value = RenameRule.LIKE_FOR_LIKE_RULE, message = RenameRule.LIKE_FOR_LIKE)
    @ValidationRule(
            value = "!has(self.columns) || size(self.columns) == 0 || self.to.contains('.')",
            message = COLUMNS_OF_A_TABLE)
    public record Rename(
            @JsonPropertyDescription(FROM_DOC) @Pattern(MysqlSinkSpec.SCHEMA_OR_TABLE) @Size(max = 129) @Nullable
            String from,

            @JsonPropertyDescription(PATTERN_DOC) @Size(min = 1, max = TablesSpec.MAX_PATTERN_LENGTH) @Nullable
            String pattern,

            @JsonPropertyDescription(
                    "Its name in the target, in the same form and in the target's case. After a pattern, $1 stands for its first group. Tables that get one name are merged.")
            @Required
            @Pattern(MysqlSinkSpec.SCHEMA_OR_TABLE)
            @Size(max = 129)
            String to,

            @JsonPropertyDescription(ORIGIN_DOC) @Size(min = 1, max = MAX_COLUMN) @Nullable
            String originColumn,

            @JsonPropertyDescription("The table's columns that have other names. The rest keep theirs.")
            @Size(max = MAX_COLUMNS)
            List<ColumnRename> columns)
            implements RenameRule {

        public Rename {
            to = requireNonNullElse(to, "");
            columns = Defaults.list(columns);
        }
    }

    public record ColumnRename(
            @JsonPropertyDescription("A column of the source's table. Case is ignored.")
            @Required
            @Size(min = 1, max = 64)
            String from,

            @JsonPropertyDescription("Its name in the target.") @Required @Size(min = 1, max = MAX_NAME)
            String to) {

        public ColumnRename {
            from = requireNonNullElse(from, "");
            to = requireNonNullElse(to, "");
        }
    }

    public enum ZeroDates {
        @JsonProperty("NegativeInfinity")
        NEGATIVE_INFINITY,
        @JsonProperty("SetNull")
        SET_NULL,
        @JsonProperty("Stop")
        STOP
    }

    public enum NulCharacters {
        @JsonProperty("Stop")
        STOP,
        @JsonProperty("Replace")
        REPLACE
    }
}

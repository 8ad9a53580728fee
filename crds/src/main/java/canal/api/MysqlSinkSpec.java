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
@ValidationRule(value = AwsIamSpec.MYSQL_RULE, message = AwsIamSpec.MYSQL_REMEDY)
@ValidationRule(
        value =
                "!has(self.deadLetters) || !has(self.deadLetters.to) || (self.deadLetters.to.matches('^[^.]+[.][^.]+$') && self.deadLetters.to != self.bookmarkTable)",
        message = MysqlSinkSpec.LETTER_TABLE,
        fieldPath = ".deadLetters.to")
@ValidationRule(
        value = "!has(self.deadLetters) || !has(self.conflicts) || self.conflicts.resolve == 'Stop'",
        message = ConflictsSpec.NO_LETTERS,
        fieldPath = ".conflicts")
public record MysqlSinkSpec(
        @JsonPropertyDescription(
                "The target's host name or address. It may end in a port, as in db:3306 or [::1]:3306.")
        @Required
        @Size(min = 1, max = 253)
        String host,

        @JsonPropertyDescription(PORT_DOC) @Min(1) @Max(65535) @Nullable
        Integer port,

        @JsonPropertyDescription(
                "An account with SELECT, INSERT, UPDATE and DELETE on the tables and on bookmarkTable.")
        @Required
        @Size(min = 1, max = 128)
        String username,

        @JsonPropertyDescription("The account's password. Leave it out for an account that has none.") @Nullable
        SecretKeyRef passwordSecretRef,

        @JsonPropertyDescription("Log in to RDS or Aurora by the pod's AWS identity. tls must verify the server.")
        @Nullable
        AwsIamSpec awsIam,

        @JsonPropertyDescription("Encryption of the connection.") @Default("{}")
        SourceTls tls,

        @JsonPropertyDescription(
                "Schemas and tables that have other names in the target. A table's entry wins over its schema's.")
        @Size(max = TablesSpec.MAX_ENTRIES)
        List<Rename> rename,

        @JsonPropertyDescription(
                "What to do with DDL on captured tables and their databases, DROP included. TRUNCATE is applied either way.")
        @Default("Skip")
        Ddl ddl,

        @JsonPropertyDescription(
                "The table in the target, as schema.table, in which the cursor commits with the rows. It is created if it is missing.")
        @Default(DEFAULT_BOOKMARK_TABLE)
        @Pattern(TABLE)
        @Size(max = 129)
        String bookmarkTable,

        @JsonPropertyDescription(CONNECTIONS_DOC) @Default("4") @Min(1) @Max(MAX_CONNECTIONS)
        Integer connections,

        @JsonPropertyDescription(DeadLettersSpec.DOC) @Nullable
        DeadLettersSpec deadLetters,

        @JsonPropertyDescription(
                "What to do with a change whose row another writer has changed in the target. By default the stream stops.")
        @Nullable
        ConflictsSpec conflicts)
        implements MysqlAccount {

    static final String TABLE = "^[^.]+\\.[^.]+$";
    static final String SCHEMA_OR_TABLE = "^[^.]+(\\.[^.]+)?$";
    static final String LETTER_TABLE = "name a table of its own, as schema.table";
    static final String CONNECTIONS_DOC =
            "How many connections may apply changes at once. They commit in the source's order, and all but one are opened only for a backlog.";
    static final int MAX_CONNECTIONS = 16;

    private static final String DEFAULT_BOOKMARK_TABLE = "canal_operator.bookmarks";

    public MysqlSinkSpec {
        host = requireNonNullElse(host, "");

        username = requireNonNullElse(username, "");
        tls = requireNonNullElse(tls, SourceTls.DEFAULT);
        rename = Defaults.list(rename);
        ddl = requireNonNullElse(ddl, Ddl.SKIP);
        bookmarkTable = requireNonNullElse(bookmarkTable, DEFAULT_BOOKMARK_TABLE);
        connections = requireNonNullElse(connections, 4);
    }

    /** By default it lies beside the bookmarks, where the account has its grants. */
    public String deadLetterTable() {
        String usual = bookmarkTable.split("\\.", 2)[0] + ".dead_letters";
        return deadLetters == null ? usual : deadLetters.toOr(usual);
    }

    @ValidationRule(value = RenameRule.ONE_FORM_RULE, message = RenameRule.ONE_FORM)
    @ValidationRule(value = RenameRule.LIKE_FOR_LIKE_RULE, message = RenameRule.LIKE_FOR_LIKE)
    public record Rename(
            @JsonPropertyDescription(FROM_DOC) @Pattern(SCHEMA_OR_TABLE) @Size(max = 129) @Nullable
            String from,

            @JsonPropertyDescription(PATTERN_DOC) @Size(min = 1, max = TablesSpec.MAX_PATTERN_LENGTH) @Nullable
            String pattern,

            @JsonPropertyDescription(
                    "Its name in the target, in the same form. After a pattern, $1 stands for its first group. Tables that get one name are merged.")
            @Required
            @Pattern(SCHEMA_OR_TABLE)
            @Size(max = 129)
            String to,

            @JsonPropertyDescription(ORIGIN_DOC) @Size(min = 1, max = MAX_COLUMN) @Nullable
            String originColumn)
            implements RenameRule {

        public Rename {
            to = requireNonNullElse(to, "");
        }
    }

    public enum Ddl {
        @JsonProperty("Skip")
        SKIP,
        @JsonProperty("Apply")
        APPLY
    }
}

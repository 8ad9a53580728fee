package canal.e2e.commands;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.sink.kafka.Topic;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.Ports;
import canal.testbed.broker.KafkaServer;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
@Tag("slow")
class CheckTest {
    private static final MysqlServer SERVER = MysqlServer.shared(Flavor.MYSQL_8_4);
    private static final Manifest SOUND = Manifest.of("sound", SERVER).including("checked\\..*");

    @BeforeAll
    static void createTables() {
        SERVER.execute(
                "CREATE DATABASE checked",
                "CREATE TABLE checked.orders (id INT PRIMARY KEY, card TEXT)",
                "CREATE TABLE checked.users (id INT PRIMARY KEY)");
    }

    @Test
    void theGrantsThatItPrintsMendAnAccount() {
        SERVER.execute("CREATE USER checker IDENTIFIED BY '" + MysqlServer.CAPTURE_PASSWORD + "'");
        Manifest manifest = SOUND.with("sources/0/username", "checker");

        Cli.Result before = Cli.check(manifest);
        List<String> fixes = Pattern.compile("GRANT .*")
                .matcher(before.out())
                .results()
                .map(MatchResult::group)
                .toList();
        SERVER.execute(fixes.toArray(String[]::new));
        Cli.Result after = Cli.check(manifest);

        assertThat(before.code()).isEqualTo(1);
        assertThat(fixes).hasSize(2);
        assertThat(after.out()).contains("Captured: checked.orders, checked.users.", "Failures: 0. Warnings: 0.");
        assertThat(after.code()).isZero();
    }

    @Test
    void oneRunNamesEveryFaultOfEveryDestination() {
        MysqlOptions unfit = MysqlOptions.of(Flavor.MARIADB_10_11)
                .withFlags("--binlog-format=MIXED", "--binlog-row-image=MINIMAL", "--binlog-expire-logs-seconds=600");
        try (var other = MysqlServer.start(unfit)) {
            Cli.Result result = Cli.check(
                    Manifest.of("login", SERVER).withSecret("login-mysql", Map.of("password", "wrong-secret")),
                    Manifest.of("secret", SERVER).with("sources/0/passwordSecretRef/key", "pass"),
                    Manifest.of("closed", "127.0.0.1", Ports.free()),
                    Manifest.of("settings", other).with("sources/0/semiSync", true),
                    SOUND.with("sources/0/standbys", List.of(Map.of("host", other.host(), "port", other.port())))
                            .with("sources/0/start/file", "binlog.999999")
                            .with(
                                    "operations",
                                    List.of(Map.of(
                                            "name", "back", "moveCursor", Map.of("source", "mian", "to", "Earliest"))))
                            .with("sink", Map.of("tcp", Map.of("credentialsSecretRef", Map.of("name", "clients")))));

            assertThat(result.out())
                    .containsSubsequence(
                            "Destination login",
                            "FAIL  LoginRefused",
                            "Destination secret",
                            "FAIL  SecretMissing",
                            "Destination closed",
                            "FAIL  SourceUnreachable",
                            "Destination settings",
                            "FAIL  binlog_format is MIXED",
                            "WARN  binlog_row_image is MINIMAL",
                            "WARN  semiSync is set",
                            "WARN  It keeps binlogs for 10 min",
                            "Destination sound",
                            "FAIL  StartNotFound",
                            "Standby of main",
                            "the other MariaDB",
                            "FAIL  It does not log what it replicates",
                            "WARN  Set source to one of [main]",
                            "no Secret named clients")
                    .doesNotContain("wrong-secret", MysqlServer.CAPTURE_PASSWORD);
            assertThat(result.err()).isEmpty();
            assertThat(result.code()).isEqualTo(1);
        }
    }

    @Test
    void filtersThatMissAreWarnings() {
        Manifest manifest = SOUND.including("checked\\.orders", "checked\\\\.users", "checked\\.usres")
                .with("tables/exclude", List.of("checked\\\\.orders"));

        Cli.Result result = Cli.check(manifest);

        assertThat(result.out())
                .containsSubsequence(
                        "backslashes are doubled",
                        "The nearest are checked.users",
                        "In tables.exclude",
                        "Failures: 0. Warnings: 3.");
        assertThat(result.code()).isZero();
        assertThat(Cli.on(List.of(manifest), "check", "--strict").code()).isEqualTo(1);
    }

    @Test
    void aRuleOnColumnsThatMatchesNothingFails() {
        Cli.Result result = Cli.check(SOUND.with(
                "tables/columns",
                List.of(
                        Map.of("table", "checked.orders", "exclude", List.of("crad")),
                        Map.of("table", "checked.order", "exclude", List.of("card")))));

        assertThat(result.out())
                .containsSubsequence(
                        "names crad, which checked.orders does not have",
                        "The nearest is card.",
                        "The nearest is checked.orders.",
                        "Failures: 2.");
        assertThat(result.code()).isEqualTo(1);
    }

    @Test
    void kafkasTopicsAreLookedAtAndNeverCreated() {
        Topic topic = Topic.create(KafkaServer.shared(), "checked", 1);
        Manifest manifest = topic.addressedBy(SOUND)
                .with("sink/kafka/topicRules", List.of(Map.of("tables", ".*\\.users")))
                .with(
                        "sink/kafka/partitioning",
                        Map.of("count", 2, "rules", List.of(Map.of("by", "Columns", "columns", List.of("card")))));

        Cli.Result result = Cli.check(manifest.with("sink/kafka/createTopics", true), manifest);

        assertThat(result.out())
                .containsSubsequence(
                        "each of the topics, 2 in all",
                        "HashedColumnMissing",
                        "checked.users",
                        "Topic checked has no partition 1",
                        "Kafka has no topic checked_users",
                        "Failures: 2.");
    }

    @Test
    void aTargetIsTriedAndNotWrittenTo() {
        SERVER.execute(
                "CREATE DATABASE checked_copy",
                "CREATE TABLE checked_copy.orders (id INT PRIMARY KEY)",
                "CREATE TABLE checked_copy.users (id INT PRIMARY KEY)",
                "INSERT INTO checked_copy.users VALUES (1)",
                "CREATE USER copier",
                "GRANT SELECT, INSERT, UPDATE ON checked_copy.* TO copier");
        Manifest manifest = SOUND.with(
                "sink",
                Map.of(
                        "mysql",
                        Map.of(
                                "host",
                                SERVER.host(),
                                "port",
                                SERVER.port(),
                                "username",
                                "copier",
                                "bookmarkTable",
                                "checked_marks.b",
                                "rename",
                                List.of(Map.of("from", "checked", "to", "checked_copy")))));

        Cli.Result before = Cli.check(manifest);
        SERVER.execute(
                "ALTER TABLE checked_copy.orders ADD card TEXT",
                "GRANT DELETE ON checked_copy.* TO copier",
                "GRANT CREATE, SELECT, INSERT, UPDATE ON checked_marks.* TO copier");
        MysqlServer.Position end = SERVER.position();
        Cli.Result after = Cli.check(manifest);

        assertThat(before.out())
                .contains(
                        "may not keep its bookmark", "lacks card", "may not change checked_copy.users", "Failures: 3.");
        assertThat(after.out()).contains("each table, 2 in all", "Failures: 0.");
        assertThat(SERVER.position()).isEqualTo(end);

        Manifest applying = manifest.with("sink/mysql/ddl", "Apply");
        SERVER.execute("GRANT CREATE, DROP ON checked_copy.* TO copier");
        assertThat(Cli.check(applying).out())
                .contains(
                        "ALTER, INDEX, REFERENCES ON `checked_copy`.*", "TRIGGER ON `checked_copy`.*", "Failures: 1.");
        SERVER.execute(
                "CREATE TRIGGER checked_copy.bump BEFORE INSERT ON checked_copy.users FOR EACH ROW SET NEW.id = NEW.id + 1",
                "GRANT ALTER, INDEX, REFERENCES, TRIGGER ON checked_copy.* TO copier");
        assertThat(Cli.check(applying).out())
                .contains("trigger bump on checked_copy.users", "Failures: 1.")
                .doesNotContain("Grant it");
    }
}

package canal.e2e.sink.mysql;

import static canal.e2e.sink.mysql.Targets.awaitRows;
import static canal.e2e.sink.mysql.Targets.awaitStop;
import static canal.e2e.sink.mysql.Targets.rows;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class AccountTest {
    private final MysqlServer source = MysqlServer.shared(Flavor.MARIADB_10_11);
    private final MysqlServer target = MysqlServer.shared(Flavor.MYSQL_8_4);

    @Test
    void theDocumentedGrantsSufficeOverVerifiedTlsAndDdlIsSkippedByDefault() throws IOException {
        source.execute("CREATE DATABASE granted", "CREATE TABLE granted.orders (id INT PRIMARY KEY, card TEXT, n INT)");
        target.execute(
                "CREATE DATABASE granted_archive",
                "CREATE TABLE granted_archive.sales (n INT, id INT PRIMARY KEY)",
                "CREATE USER applier IDENTIFIED BY 'applier-secret' REQUIRE SSL",
                "GRANT SELECT, INSERT, UPDATE, DELETE ON granted_archive.* TO applier");
        Manifest manifest = Targets.into(target, Manifest.of("orders", source).including("granted\\..*"))
                .with("tables/columns", List.of(Map.of("table", "granted.orders", "exclude", List.of("card"))))
                .with("sink/mysql/username", "applier")
                .with("sink/mysql/rename", List.of(Map.of("from", "granted.orders", "to", "granted_archive.sales")))
                .with(
                        "sink/mysql/tls",
                        Map.of("mode", "VerifyCA", "caSecretRef", Map.of("name", "target", "key", "ca")))
                .withSecret(
                        "target",
                        Map.of(
                                "password",
                                "applier-secret",
                                "ca",
                                Files.readString(target.dataFolder().resolve("ca.pem"))));

        try (Worker worker = Worker.start(manifest)) {
            assertThat(awaitStop(worker, "SinkFailed"))
                    .contains("canal_operator", "grants of applier")
                    .doesNotContain("applier-secret");
            target.execute("GRANT CREATE, SELECT, INSERT, UPDATE ON canal_operator.* TO applier");
            worker.awaitStreaming();

            source.execute(
                    "INSERT INTO granted.orders VALUES (1, 'secret', 10)",
                    "UPDATE granted.orders SET card = 'other'",
                    "ALTER TABLE granted.orders ADD INDEX (n)",
                    "UPDATE granted.orders SET n = 11");

            awaitRows(worker, target, "SELECT id, n FROM granted_archive.sales", "1 11");
            assertThat(rows(target, "SHOW CREATE TABLE granted_archive.sales").getFirst())
                    .doesNotContain("KEY `n`");
        }
    }
}

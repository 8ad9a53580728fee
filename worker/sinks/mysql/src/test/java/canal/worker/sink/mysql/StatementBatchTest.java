package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.testbed.Flavor;
import canal.testbed.MysqlServer;
import canal.worker.mysql.Endpoint;
import canal.worker.mysql.TlsSettings;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class StatementBatchTest {
    @Test
    void aWarningOfDeprecationIsHarmlessAndHidesNoValueThatWasCut() {
        MysqlServer server = MysqlServer.shared(Flavor.MYSQL_8_4);
        server.execute(
                "CREATE DATABASE warned",
                "CREATE TABLE warned.t (e ENUM('a'), old CHAR(1) CHARACTER SET macroman, small TINYINT)");
        var endpoint = new Endpoint(
                server.host(),
                server.port(),
                MysqlServer.ADMIN_USER,
                MysqlServer.ADMIN_PASSWORD,
                TlsSettings.of(TlsSettings.Mode.DISABLED));

        try (var target = new TargetConnection(endpoint)) {
            insertWithAnInvalidEnum(target, 100);
            assertThat(target.value("SELECT small FROM warned.t")).contains("100");

            assertThatThrownBy(() -> insertWithAnInvalidEnum(target, 300)).hasMessageContaining("changed a value");
        }
    }

    private static void insertWithAnInvalidEnum(TargetConnection target, int small) {
        var statements = new StatementBatch(target);
        statements.begin(1, 1, target::refused);
        statements.append("INSERT IGNORE INTO warned.t VALUES (0, _macroman X'41' COLLATE macroman_bin, %d)"
                .formatted(small)
                .getBytes(UTF_8));
        statements.send();
    }
}

package canal.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("server")
class MysqlServerTest {
    @ParameterizedTest
    @EnumSource
    void aScriptReachesTheBinlogWithItsComments(Flavor flavor) {
        try (var server = MysqlServer.start(flavor)) {
            server.runScript("CREATE DATABASE shop; CREATE TABLE shop.t (/* kept */ id int);");

            assertThat(server.rows("SHOW BINLOG EVENTS").toString())
                    .contains("/* kept */")
                    .doesNotContain("GRANT");
            assertThat(server.rows("SELECT @@character_set_server, @@time_zone"))
                    .containsExactly(List.of("utf8mb4", "+00:00"));
            assertThat(server.position().file()).isEqualTo("binlog.000001");
        }
    }

    @Test
    void aServerKeepsItsOwnIdentityAndDataThroughACrash() {
        try (var one = MysqlServer.start(Flavor.MYSQL_5_7);
                var other = MysqlServer.start(Flavor.MYSQL_5_7)) {
            String uuid = one.value("SELECT @@server_uuid");
            one.execute("CREATE DATABASE shop", "CREATE TABLE shop.t (id int)", "INSERT INTO shop.t VALUES (7)");

            one.kill();
            one.restart();

            assertThat(one.value("SELECT id FROM shop.t")).isEqualTo("7");
            assertThat(one.value("SELECT @@server_uuid"))
                    .isEqualTo(uuid)
                    .isNotEqualTo(other.value("SELECT @@server_uuid"));
        }
    }
}

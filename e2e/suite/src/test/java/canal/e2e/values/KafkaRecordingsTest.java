package canal.e2e.values;

import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.sink.Sources;
import canal.e2e.sink.kafka.Topic;
import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.broker.KafkaServer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class KafkaRecordingsTest {
    @Test
    void aTopicHoldsTheRecordedFlatMessages() {
        Topic topic = Topic.create(KafkaServer.shared(), "recorded", 1);
        try (var server = MysqlServer.start(MysqlOptions.of(Flavor.MYSQL_8_4).withGtids(false))) {
            server.runScript(Recordings.script("10-existing-table.before"));
            try (Worker worker = Worker.streaming(topic.addressedBy(Manifest.of("recorded", server)))) {
                Recordings.SCRIPTS.forEach(script -> server.runScript(Recordings.script(script)));
                Sources.awaitConfirmed(worker, server);
            }
        }
        var corrections = new Corrections();
        assertThat(topic.texts())
                .map(Recordings::withoutIdAndTimes)
                .containsExactlyElementsOf(Recordings.SCRIPTS.stream()
                        .flatMap(script -> corrections.flatMessages(script).stream())
                        .toList());
    }
}

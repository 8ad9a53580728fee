package canal.worker;

import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.Scratch;
import canal.testbed.Tools;
import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.PositionOrder;
import canal.worker.buffer.ConsumerProgress;
import canal.worker.checkpoint.Checkpoint;
import canal.worker.checkpoint.SinkCheckpointsFormat;
import canal.worker.checkpoint.SinkIdentity;
import canal.worker.checkpoint.SinkSuccession;
import canal.worker.manifest.Manifest;
import canal.worker.schema.ColumnDefinition;
import canal.worker.schema.SchemaCatalog;
import canal.worker.schema.SchemaHistory;
import canal.worker.schema.TableLookup;
import canal.worker.schema.TableName;
import canal.worker.state.Term;
import canal.worker.state.file.FileElection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Files that a release has written or documented. They are never edited. */
class ReleasedFilesTest {
    private static final Path FIRST = Tools.repository().resolve("worker/app/src/test/resources/released/b854104");

    @Test
    void theFirstReleasesManifestsAreRead() throws IOException {
        try (Stream<Path> manifests = Files.list(FIRST.resolve("manifests"))) {
            assertThat(manifests.map(Manifest::read).map(Manifest::name))
                    .hasSize(5)
                    .contains("orders", "payments");
        }
    }

    /** A client has taken an insert, an ALTER that adds a column, and another insert. */
    @Test
    void theFirstReleasesStateFolderOpensWithItsCursorsAndItsSchemaHistory() throws InterruptedException {
        try (var scratch = new Scratch("released")) {
            scratch.run(List.of("cp", "-R", FIRST.resolve("state").toString(), "."));
            try (var election = new FileElection(scratch.resolve("state"));
                    Term term = election.awaitTerm()) {
                Checkpoint checkpoint = SinkSuccession.arrange(
                                List.of(new SinkIdentity("added", "kafka", "1"), new SinkIdentity("old", "tcp", "2")),
                                SinkCheckpointsFormat.read(
                                        term.inheritedCheckpoint().orElseThrow()))
                        .getLast()
                        .checkpoint();
                ConsumerProgress.Subscriber client =
                        checkpoint.progress().subscribers().getFirst();
                BinlogPosition acked = client.acked().cursor(0).position();
                var history =
                        SchemaHistory.restore(checkpoint.sources().get("main").schemaChunks(), term.chunks()::get);

                assertThat(term.epoch()).isEqualTo(2);
                assertThat(client.id() + " at " + acked).isEqualTo("1001 at binlog.000001:1493");
                assertThat(columns(history.catalogAt(new PositionOrder(0, 1, 740))))
                        .containsExactly("id", "pad");
                assertThat(columns(history.catalogAt(acked.order()))).containsExactly("id", "pad", "note");
            }
        }
    }

    private static List<String> columns(SchemaCatalog catalog) {
        var known = (TableLookup.Known) catalog.lookup(new TableName("shop", "t"));
        return known.definition().columns().stream().map(ColumnDefinition::name).toList();
    }
}

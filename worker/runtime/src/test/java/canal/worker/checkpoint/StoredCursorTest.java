package canal.worker.checkpoint;

import static canal.worker.binlog.Cursors.at;
import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.Cursor;
import canal.worker.binlog.Cursors;
import canal.worker.binlog.Gtid;
import canal.worker.binlog.PartialTransaction;
import canal.worker.binlog.SnapshotProgress;
import canal.worker.binlog.SnapshotProgress.Table;
import canal.worker.binlog.SnapshotProgress.TableProgress;
import canal.worker.binlog.SnapshotProgress.Task;
import canal.worker.binlog.SnapshotProgress.Totals;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class StoredCursorTest {
    private static final Table ORDERS = new Table("shop", "orders");
    private static final Cursor COPYING = new Cursor(
            at(150, 0).position(),
            0,
            1099511627783L,
            new SnapshotProgress(
                    List.of(new Totals("Initial", 3, 900, List.of(new Table("shop", "log")))),
                    new Task(
                            new Totals("refill", 1, 70, List.of()),
                            ORDERS,
                            List.of(new Table("shop", "items")),
                            new TableProgress(ORDERS, 20, List.of("id"), "int A", List.of("41")))));

    @Test
    void theProgressOfACopyIsReadAndWrittenAsInFormatOne() throws IOException {
        try (var in = StoredCursorTest.class.getResourceAsStream("copying-1.json")) {
            JsonNode sample = CheckpointFormat.JSON.readTree(in);

            assertThat(CheckpointFormat.JSON
                            .treeToValue(sample, StoredCursor.class)
                            .cursor())
                    .isEqualTo(COPYING);
            assertThat(CheckpointFormat.JSON.writeValueAsString(StoredCursor.of(COPYING)))
                    .isEqualTo(sample.toString());
        }
    }

    @Test
    void aRenamedLogAGaleraMarkAndAPartOfATransactionAreReadBack() throws IOException {
        BinlogPosition plain = at(150, 0).position();
        BinlogPosition position = plain.movedTo(
                        plain.file().followedBy("other-bin.000001").withGaleraGtids("cluster"), 150)
                .withGaleraMark(-7);
        var cursor = new Cursor(
                position,
                3,
                0,
                SnapshotProgress.NONE,
                new PartialTransaction(new Gtid(Cursors.SERVER, 151), 7, 1_700_000_200, -9));

        String stored = CheckpointFormat.JSON.writeValueAsString(StoredCursor.of(cursor));

        assertThat(CheckpointFormat.JSON.readValue(stored, StoredCursor.class).cursor())
                .usingRecursiveComparison()
                .isEqualTo(cursor);
    }

    @Test
    void copiedRowsStandBetweenTwoTransactions() {
        assertThat(COPYING).isGreaterThan(at(150, 0)).isLessThan(at(150, 1));
    }
}

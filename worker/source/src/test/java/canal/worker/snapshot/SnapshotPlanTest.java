package canal.worker.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.binlog.SnapshotProgress;
import canal.worker.binlog.SnapshotProgress.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SnapshotPlanTest {
    private static final SnapshotRequest ALL =
            new SnapshotRequest(SnapshotRequest.INITIAL, table -> table.schema().equals("shop"), List.of());
    private static final SnapshotRequest REFILL = new SnapshotRequest("refill", _ -> true, List.of());

    private final SnapshotPlan snapshotPlan = new SnapshotPlan(List.of(ALL), SnapshotProgress.NONE);

    @Test
    void aTableThatIsRenamedToANameAlreadyPassedIsCopiedLast() {
        copyOne("b", "c", "d");

        snapshotPlan.onRowsMoved(List.copyOf(tables("c", "a")));

        assertThat(copyAll("a", "b", "d")).containsExactly("d", "a");
    }

    @Test
    void aRenameAmongTablesThatAreDoneCopiesNothingAgain() {
        copyOne("b", "c");

        snapshotPlan.onRowsMoved(List.copyOf(tables("b", "a")));

        assertThat(copyAll("a", "c")).containsExactly("c");
    }

    @Test
    void aTableThatIsSwappedForAnUncapturedOneStartsOverAndIsCountedOnce() {
        snapshotPlan.selectTable(tables("a"), _ -> false);
        snapshotPlan.onRowsRead(List.of("id"), "int", List.of("5"), 5);

        snapshotPlan.onRowsMoved(List.of(new Table("shop", "a"), new Table("staging", "a")));

        assertThat(snapshotPlan.tableProgress().lastKey()).isEmpty();
        assertThat(snapshotPlan.progress().task().totals().rows()).isZero();
    }

    @Test
    void aRequestThatIsWithdrawnIsGivenUpAndOneThatIsDoneIsNotTakenUpAgain() {
        copyAll("a");
        snapshotPlan.finishRequest();
        var second = new SnapshotPlan(List.of(ALL, REFILL), snapshotPlan.progress());
        second.selectTable(tables("a"), _ -> false);

        assertThat(second.request()).isEqualTo(REFILL);
        assertThat(new SnapshotPlan(List.of(ALL), second.progress()).request()).isNull();
    }

    @Test
    void aKeyThatWouldNotFitACheckpointIsNotKept() {
        snapshotPlan.selectTable(tables("a"), _ -> false);
        snapshotPlan.onRowsRead(List.of("url"), "text", List.of("_ascii X'61'"), 1);

        snapshotPlan.onRowsRead(List.of("url"), "text", List.of("_ascii X'" + "62".repeat(1 << 20) + "'"), 1);

        assertThat(snapshotPlan.tableProgress().lastKey()).containsExactly("_ascii X'61'");
    }

    private List<String> copyAll(String... existing) {
        var copied = new ArrayList<String>();
        while (snapshotPlan.selectTable(tables(existing), _ -> false)) {
            copied.add(snapshotPlan.tableProgress().table().name());
            snapshotPlan.finishTable();
        }
        return copied;
    }

    private void copyOne(String... existing) {
        snapshotPlan.selectTable(tables(existing), _ -> false);
        snapshotPlan.finishTable();
    }

    private static NavigableSet<Table> tables(String... names) {
        return new TreeSet<>(
                Stream.of(names).map(name -> new Table("shop", name)).toList());
    }
}

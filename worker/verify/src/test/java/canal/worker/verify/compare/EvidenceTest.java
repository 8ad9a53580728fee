package canal.worker.verify.compare;

import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.row.Column;
import canal.worker.row.DataType;
import canal.worker.row.Labels;
import canal.worker.row.value.StorageFormat;
import canal.worker.row.value.StorageType;
import canal.worker.schema.ColumnDefault;
import canal.worker.verify.compare.Evidence.Rows;
import canal.worker.verify.compare.Evidence.Verdict;
import canal.worker.verify.row.Cells;
import canal.worker.verify.row.Row;
import canal.worker.verify.row.Shape;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class EvidenceTest {
    private static final Column COLUMN = new Column(
            0,
            "c",
            DataType.INT,
            "int",
            Column.Key.NONE,
            true,
            StorageFormat.fixed(StorageType.SIGNED, 4),
            0,
            false,
            ColumnDefault.UNKNOWN,
            new Labels(List.of(), true));
    private static final Shape KEYED = new Shape(List.of(COLUMN, COLUMN, COLUMN), 1, Set.of());
    private static final Shape KEYLESS = new Shape(KEYED.columns(), 0, Set.of());
    private static final Place PENDING = new Place(false, true, false, true);
    private static final Place APPLIED_SINCE = new Place(true, false, true, true);

    @Test
    void aVersionThatTheSourceHasCommittedSinceItsReadIsEqual() {
        Evidence evidence = of(row("0", "x"), row("1", "x"));
        commit(evidence, row("0", "x"), row("1", "x"), APPLIED_SINCE);

        assertThat(evidence.verdict(true)).isEqualTo(Verdict.EQUAL);
    }

    @Test
    void anOlderVersionIsBehindAndNotEqual() {
        Evidence evidence = of(row("1", "x"), row("0", "x"));
        commit(evidence, row("0", "x"), row("1", "x"), PENDING);

        assertThat(evidence.verdict(true)).isEqualTo(Verdict.BEHIND);
    }

    @Test
    void aRowThatIsWrongAtTheBookmarkIsRepairedToTheVersionThere() {
        Evidence evidence = of(row("2", "x"), null);
        commit(evidence, row("0", "x"), row("1", "x"), PENDING);
        commit(evidence, row("1", "x"), row("2", "x"), PENDING);

        assertThat(evidence.verdict(true)).isEqualTo(Verdict.DIFFERENT);
        assertThat(evidence.verdict(false)).isEqualTo(Verdict.BEHIND);
        assertThat(evidence.expected().row()).isEqualTo(row("0", "x"));
    }

    @Test
    void aPartialImageIsLaidOverTheRowThatWasRead() {
        Evidence evidence = of(row("0", "x"), row("1", "wrong"));
        commit(evidence, row(Cells.ABSENT, Cells.ABSENT), row("1", Cells.ABSENT), APPLIED_SINCE);

        assertThat(evidence.verdict(true)).isEqualTo(Verdict.DIFFERENT);
        assertThat(evidence.expected().row()).isEqualTo(row("1", "x"));
    }

    @Test
    void whatARowIsInsideATransactionIsNoVersion() {
        Evidence evidence = of(row("0", "x"), null);
        evidence.onChange(row("0", "x"), null, APPLIED_SINCE);
        commit(evidence, null, row("1", "x"), APPLIED_SINCE);

        assertThat(evidence.verdict(true)).isEqualTo(Verdict.DIFFERENT);
    }

    @Test
    void rowsWithNoKeyAreCounted() {
        Row row = KEYLESS.row(List.of("1", "1", "1"), List.of());
        var evidence = new Evidence(KEYLESS, false, new Rows(row, 4), new Rows(row, 1));
        commit(evidence, null, row, PENDING);
        var buckets = new Buckets(1024);
        buckets.add(row, 1);
        buckets.add(row, 1);

        assertThat(evidence.difference(KEYLESS))
                .returns(Difference.Kind.MISSING, Difference::kind)
                .returns(2L, Difference::rows);
        assertThat(buckets.areEven()).isFalse();
    }

    private static Evidence of(Row source, Row target) {
        return new Evidence(KEYED, false, Rows.of(source), Rows.of(target));
    }

    private static void commit(Evidence evidence, Row before, Row after, Place place) {
        evidence.onChange(before, after, place);
        evidence.onCommit();
    }

    private static Row row(String hot, String cold) {
        return KEYED.row(List.of("7", hot, cold), List.of());
    }
}

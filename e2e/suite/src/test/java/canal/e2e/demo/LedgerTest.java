package canal.e2e.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LedgerTest {
    private final Ledger ledger = new Ledger(_ -> {});

    @Test
    void countsOrdersThatComeAgain() {
        LongStream.of(1, 2, 3, 2, 3, 4).forEach(ledger::enter);

        assertThat(ledger.last()).isEqualTo(4);
        assertThat(ledger.repeats()).isEqualTo(2);
    }

    @Test
    void failsOnAGap() {
        ledger.enter(1);

        assertThatThrownBy(() -> ledger.enter(3)).hasMessageContaining("3 came after 1");
    }
}

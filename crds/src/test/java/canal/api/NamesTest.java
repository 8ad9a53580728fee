package canal.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NamesTest {
    @Test
    void anOrdinaryNameIsKept() {
        var names = new Names("orders");

        assertThat(List.of(
                        names.service(),
                        names.pod(1),
                        names.lease(),
                        names.checkpoint(),
                        names.chunk(7),
                        names.credentials()))
                .containsExactly(
                        "orders",
                        "orders-worker-1",
                        "orders-leader",
                        "orders-checkpoint",
                        "orders-chunk-7",
                        "orders-credentials");
    }

    /** Stored state is found by these names, so they can never change. */
    @Test
    void aNameThatAServiceCannotHaveEndsInAHash() {
        assertThat(new Names("7.shop").checkpoint()).isEqualTo("d7-shop-2efcf988ec-checkpoint");
    }

    @Test
    void everyNameFitsAndNoTwoDestinationsShareOne() {
        List<Names> all = IntStream.rangeClosed(1, 250)
                .mapToObj("a"::repeat)
                .flatMap(stem -> Stream.of(stem, stem + ".b", stem + "-b", "1" + stem))
                .map(Names::new)
                .toList();

        for (Function<Names, String> name : List.<Function<Names, String>>of(
                Names::labelValue,
                Names::service,
                Names::lease,
                Names::checkpoint,
                Names::credentials,
                names -> names.workers() + "-0123456789")) {
            assertThat(all.stream().map(name))
                    .doesNotHaveDuplicates()
                    .allMatch(each -> each.matches("[a-z]([-a-z0-9]{0,61}[a-z0-9])?"));
        }
    }
}

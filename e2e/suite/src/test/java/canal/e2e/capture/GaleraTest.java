package canal.e2e.capture;

import static canal.e2e.capture.Servers.insert;
import static canal.e2e.capture.Servers.schema;
import static canal.e2e.capture.Specs.withStandby;
import static org.assertj.core.api.Assertions.assertThat;

import canal.e2e.Manifest;
import canal.e2e.Worker;
import canal.e2e.commands.Cli;
import canal.testbed.GaleraPair;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
@Tag("slow")
class GaleraTest {
    @Test
    void nodesThatNumberTransactionsThemselvesDoNotTakeOverFromEachOther() {
        try (var nodes = GaleraPair.start(false);
                Worker worker = Worker.streaming(manifest(nodes))) {
            assertThat(Cli.check(worker.manifest()).out()).contains("wsrep_gtid_mode");
            insert(nodes.first(), "shop", 1);
            Printed.awaitEnd(worker, nodes.first());

            nodes.stopFirst();
            insert(nodes.second(), "shop", 2);

            awaitRefusal(worker, "wsrep_gtid_mode=OFF");
            assertThat(Printed.rows(worker)).containsExactly("INSERT 1");
        }
    }

    @Test
    void nodesWithSharedGtidsAndOneServerIdTakeOverWithNoLossOrRepeat() {
        try (var nodes = GaleraPair.start(true);
                Worker worker = Worker.streaming(manifest(nodes))) {
            insert(nodes.second(), "shop", 1);
            insert(nodes.first(), "shop", 2);
            Printed.awaitEnd(worker, nodes.first());
            worker.terminate();
            insert(nodes.first(), "shop", 3);

            nodes.stopFirst();
            insert(nodes.second(), "shop", 4);
            worker.restart();

            assertThat(Printed.rows(worker, nodes.second()))
                    .containsExactly("INSERT 1", "INSERT 2", "INSERT 3", "INSERT 4");
        }
    }

    @Test
    @Tag("long")
    void aWriteThatStayedOnOneNodeDoesNotHideTheClustersNextTransaction() {
        try (var nodes = GaleraPair.start(true);
                Worker worker = Worker.streaming(manifest(nodes))) {
            insert(nodes.first(), "shop", 1);
            nodes.first().execute("SET wsrep_on = OFF", "INSERT INTO shop.t (id) VALUES (2)");
            Printed.awaitEnd(worker, nodes.first());

            nodes.stopFirst();
            insert(nodes.second(), "shop", 3);

            awaitRefusal(worker, "a write that stayed on one Galera node");
            assertThat(Printed.rows(worker)).containsExactly("INSERT 1", "INSERT 2");
        }
    }

    private static Manifest manifest(GaleraPair nodes) {
        return withStandby(schema(nodes.first(), "shop"), 0, nodes.second());
    }

    private static void awaitRefusal(Worker worker, String cause) {
        worker.awaitReport(
                "refuse the standby",
                report -> report.problem() != null && report.problem().message().contains(cause));
    }
}

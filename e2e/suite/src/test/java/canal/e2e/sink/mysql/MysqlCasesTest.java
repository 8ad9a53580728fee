package canal.e2e.sink.mysql;

import canal.e2e.cases.SinkCases;
import canal.e2e.sink.TableCopy;
import canal.testbed.Flavor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;

@Tag("long")
class MysqlCasesTest extends SinkCases {
    @Override
    protected TableCopy startTarget() {
        return new ServerCopy(Flavor.MYSQL_8_4, "127.0.0.1");
    }

    /** MariaDB's DDL needs a MariaDB to run on. */
    @Override
    protected TableCopy targetFor(Flavor source, TableCopy previous) {
        previous.close();
        return new ServerCopy(source, "127.0.0.1");
    }

    @Override
    protected List<String> refusedTables() {
        return ReplayTest.REFUSED;
    }

    @Override
    protected Map<String, String> stops() {
        return Map.of("20-mariadb-random-default", "RowsNotLogged");
    }

    @Override
    protected boolean followsDdl() {
        return true;
    }
}

package canal.e2e.sink.opensearch;

import canal.e2e.cases.SinkCases;
import canal.e2e.sink.TableCopy;
import java.util.Map;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class OpenSearchCasesTest extends SinkCases {
    @Override
    protected TableCopy startTarget() {
        return IndexCopy.shared();
    }

    @Override
    protected boolean followsDdl() {
        return true;
    }

    /** These fill a new column with values that the log lacks. */
    @Override
    protected Map<String, String> stops() {
        return Map.of(
                "05-ddl-session-settings", "gives column id of",
                "20-mariadb-random-default", "values that the log lacks");
    }
}

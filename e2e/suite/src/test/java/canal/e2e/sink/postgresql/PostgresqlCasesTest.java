package canal.e2e.sink.postgresql;

import canal.e2e.cases.SinkCases;
import canal.e2e.sink.TableCopy;

class PostgresqlCasesTest extends SinkCases {
    @Override
    protected TableCopy startTarget() {
        return new PostgresqlTarget();
    }

    @Override
    protected boolean followsDdl() {
        return true;
    }
}

package canal.e2e.sink.stdout;

import canal.e2e.Worker;
import canal.e2e.cases.SinkCases;
import canal.e2e.sink.TableCopy;

class StdoutCasesTest extends SinkCases {
    private PrintedCopy copy;

    @Override
    protected TableCopy startTarget() {
        copy = new PrintedCopy();
        return copy;
    }

    @Override
    protected void started(Worker worker) {
        copy.follow(worker.outputFile());
    }

    @Override
    protected boolean followsDdl() {
        return false;
    }
}

package canal.bench;

import canal.testbed.Child;
import java.util.function.Supplier;

/** A launched Canal or worker, which may not be listening yet. */
record TcpServer(int port, Child process, Supplier<String> log, Runnable end) implements AutoCloseable {
    @Override
    public void close() {
        end.run();
    }
}

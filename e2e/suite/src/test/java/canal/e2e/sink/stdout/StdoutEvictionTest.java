package canal.e2e.sink.stdout;

import canal.e2e.cluster.Destination;
import canal.e2e.cluster.SinkEviction;
import canal.e2e.sink.TableCopy;
import canal.testbed.Child;
import canal.testbed.Scratch;

/** Reads the leader's log to its end, and then the next leader's. */
class StdoutEvictionTest extends SinkEviction {
    private Destination destination;

    @Override
    protected void started(Destination running) {
        destination = running;
    }

    @Override
    protected TableCopy startTarget(String address) {
        return new PrintedCopy() {
            private final Scratch logs = new Scratch("logs");
            private Child reader;

            @Override
            protected void catchUp() {
                if (reader == null) {
                    followTheLeader();
                }
                boolean ended = !reader.isAlive();
                super.catchUp();
                if (ended) {
                    followTheLeader();
                }
            }

            private void followTheLeader() {
                String pod = destination.awaitSettled().leader();
                reader = shared.kubectl().followLog(pod, logs.resolve(pod));
                follow(logs.resolve(pod));
            }

            @Override
            public void close() {
                try (var _ = logs;
                        var _ = reader) {
                    reader = null;
                }
            }
        };
    }
}

package canal.worker.verify.source;

import static java.util.Objects.requireNonNull;

import canal.worker.binlog.BinlogPosition;
import canal.worker.schema.TableName;
import canal.worker.source.BinlogSource;
import canal.worker.source.PositionResolver;
import canal.worker.source.SourceConnection;
import canal.worker.source.SourceSession;
import canal.worker.source.StartPosition;
import canal.worker.transaction.Transaction;
import canal.worker.transaction.TransactionEvent;
import canal.worker.transaction.TransactionReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One server's binlog, with a connection for queries. Its positions can be compared only with each other. */
public final class ServerLog implements AutoCloseable {
    private final BinlogSource server;
    private final BinlogPosition start;
    private final SourceSession session;
    private final Map<String, BinlogPosition> fileStarts = new HashMap<>();

    public ServerLog(BinlogSource server) {
        this.server = server;
        this.start = server.savingConnections(() -> new PositionResolver(server).find(new StartPosition.Latest(), 0))
                .position();
        this.session = server.session(start.file());
    }

    public SourceConnection connection() {
        return session.connection();
    }

    /** Where it ended when this was opened. */
    public BinlogPosition start() {
        return start;
    }

    public BinlogPosition end() {
        return session.askForLogEnd().get();
    }

    /** Whether that position, which a bookmark holds, is in this server's log. */
    public boolean wrote(BinlogPosition stored) {
        return stored.file().timeline().server().equals(start.file().timeline().server());
    }

    /** The same place as this log numbers it, or the start of its oldest file if that place is purged. */
    public BinlogPosition locate(BinlogPosition stored) {
        String name = stored.file().name();
        if (name.equals(start.file().name())) {
            return stored.movedTo(start.file(), stored.offset());
        }
        if (!fileStarts.containsKey(name)) {
            List<BinlogPosition> listed = server.fileStarts(start.file());
            listed.forEach(file -> fileStarts.put(file.file().name(), file));
            fileStarts.putIfAbsent(name, listed.getFirst());
        }
        BinlogPosition file = requireNonNull(fileStarts.get(name));
        return file.file().name().equals(name) ? stored.movedTo(file.file(), stored.offset()) : file;
    }

    /** Is told of transactions as they are read, and so before it is known whether they commit. */
    public interface Follower extends TransactionEvent.Receiver {

        void onStart(BinlogPosition start);

        /** @param mark null unless a MySQL sink has written the transaction */
        void onEnd(Transaction transaction, @Nullable String mark);
    }

    /** @param wanted the tables whose rows the follower gets */
    public void read(BinlogPosition from, BinlogPosition to, Predicate<TableName> wanted, Follower follower) {
        if (from.compareOrder(to) >= 0) {
            return;
        }
        try (TransactionReader reader = server.scan(from, wanted)) {
            reader.readMarks();
            while (reader.position().compareOrder(to) < 0) {
                follower.onStart(reader.position());
                Transaction transaction = reader.expectNext(follower);
                follower.onEnd(transaction, reader.mark());
            }
        }
    }

    @Override
    public void close() {
        session.close();
    }

    @Override
    public String toString() {
        return server.address();
    }
}

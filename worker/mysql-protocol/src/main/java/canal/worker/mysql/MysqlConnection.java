package canal.worker.mysql;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A logged-in connection, which only the thread that opened it may use or close.
 *
 * <p>Every failure is a {@link Problem}. So is an interrupt, which ends any wait and stays set. The connection is still
 * usable after the server has refused a statement, and after nothing else.
 */
public final class MysqlConnection implements QueryRunner, AutoCloseable {
    private static final Duration LOGIN_TIMEOUT = Duration.ofSeconds(10);
    /**
     * How long the server may stay silent. A whole statement may take longer. Reading the definitions of many tables
     * can be slow to start.
     */
    private static final Duration QUERY_TIMEOUT = Duration.ofMinutes(2);

    private static final int COM_QUIT = 0x01;
    private static final int COM_QUERY = 0x03;
    private static final int COM_SET_OPTION = 0x1B;
    private static final int MULTI_STATEMENTS_ON = 0;
    private static final int REUSED_ROW_BYTES = 8 * 1024;
    private static final int MORE_RESULTS = 0x08;

    /** Shared by the whole process, because a server counts broken logins by client address. */
    private static final LoginBackoff BROKEN_LOGINS = new LoginBackoff(System::nanoTime);

    private final MysqlSocket link;
    private final PacketChannel packets;
    private final ServerVersion version;
    private final boolean writing;

    /** The statements that {@link #sendAhead} has sent, and whose answers are still to be read. */
    private final Deque<String> sentAhead = new ArrayDeque<>();

    /** Null until the server has been asked. */
    private @Nullable Boolean takesSeveralStatements;

    private String account;
    private boolean idle = true;
    private boolean checksummed;

    private MysqlConnection(MysqlSocket link, ServerVersion version, Duration queryTimeout, boolean writing) {
        this.writing = writing;
        this.link = link;
        this.packets = new PacketChannel(link, queryTimeout);
        this.version = version;
        this.account = link.endpoint().username();
        SessionSettings.statements(version, writing).forEach(this::execute);
        this.account = Objects.toString(rows("SELECT CURRENT_USER()").getFirst().getFirst());
    }

    public static MysqlConnection open(Endpoint endpoint) {
        return open(endpoint, LOGIN_TIMEOUT, QUERY_TIMEOUT);
    }

    /** Only such a connection can {@link #run} several statements at once. */
    public static MysqlConnection openForWriting(Endpoint endpoint) {
        return open(endpoint, LOGIN_TIMEOUT, QUERY_TIMEOUT, true);
    }

    static MysqlConnection open(Endpoint endpoint, Duration loginTimeout, Duration queryTimeout) {
        return open(endpoint, loginTimeout, queryTimeout, false);
    }

    private static MysqlConnection open(
            Endpoint endpoint, Duration loginTimeout, Duration queryTimeout, boolean writing) {
        TlsSettings tls = endpoint.tls();
        try {
            return open(endpoint, tls.mode(), loginTimeout, queryTimeout, writing);
        } catch (Problem problem) {
            if (problem.reason() != Reason.TLS_FAILED
                    || tls.mode() != TlsSettings.Mode.PREFERRED
                    || tls.keyPem() != null) {
                throw problem;
            }
            // Older builds of 5.7 offer TLS, but only in versions that the JDK has dropped.
            return open(endpoint, TlsSettings.Mode.DISABLED, loginTimeout, queryTimeout, writing);
        }
    }

    private static MysqlConnection open(
            Endpoint endpoint, TlsSettings.Mode mode, Duration login, Duration query, boolean writing) {
        BROKEN_LOGINS.admit(endpoint, mode);
        if (mode != TlsSettings.Mode.DISABLED && mode != TlsSettings.Mode.PREFERRED) {
            // These modes always need their files, and one that cannot be read should cost the server nothing.
            var _ = new ClientTls(endpoint);
        }
        // A token is fetched first, since the server would count a wait or a failure against us.
        String password = endpoint.nextPassword();
        MysqlSocket link = MysqlSocket.connect(endpoint, login);
        try {
            return new MysqlConnection(
                    link, logIn(new LoginExchange(link, password, login, mode, writing), link, mode), query, writing);
        } catch (RuntimeException e) {
            link.close();
            throw e;
        }
    }

    private static ServerVersion logIn(LoginExchange login, MysqlSocket link, TlsSettings.Mode mode) {
        try {
            ServerVersion version = link.deferringInterrupts(login::perform);
            BROKEN_LOGINS.succeeded(link.endpoint());
            return version;
        } catch (Problem problem) {
            throw login.isHalfway() && !Thread.currentThread().isInterrupted()
                    ? BROKEN_LOGINS.brokeOff(link.endpoint(), mode, problem)
                    : problem;
        }
    }

    public ServerVersion version() {
        return version;
    }

    public boolean isEncrypted() {
        return link.isEncrypted();
    }

    /**
     * Sends statements together, so that they cost one round trip. The caller must then run exactly these, in order, which
     * reads their answers. The server runs none after one that fails.
     */
    public void sendAhead(List<String> statements) {
        if (!sentAhead.isEmpty()) {
            throw new IllegalStateException("the answers to earlier statements are unread");
        }
        if (takesSeveralStatements == null) {
            send(new PacketBuilder().integer(1, COM_SET_OPTION).integer(2, MULTI_STATEMENTS_ON));
            // A proxy may refuse it. Each statement is then sent when it is run.
            takesSeveralStatements = packets.read().kind() != PacketReader.ERROR;
            idle = true;
        }
        if (takesSeveralStatements) {
            send(new PacketBuilder().integer(1, COM_QUERY).text(String.join(";", statements)));
            sentAhead.addAll(statements);
            idle = true;
        }
    }

    /** The action must not use this connection. */
    @Override
    public void forEachRow(String sql, Consumer<List<@Nullable String>> action) {
        PacketReader first = query(sql);
        if (first.kind() != PacketReader.OK) {
            int columns = first.lengthEncoded();
            while (!read().isEof()) {
                // Callers know their columns by position, so the descriptions are of no use.
            }
            for (PacketReader row = read(); !row.isEof(); row = read()) {
                var cells = new ArrayList<@Nullable String>();
                while (cells.size() < columns) {
                    cells.add(row.cell());
                }
                action.accept(cells);
            }
        }
        idle = true;
    }

    /**
     * Streams the rows of a query as the server sends them: each cell is a length and its bytes, or 0xFB for null. The
     * action gets an array that starts with the row, which it must not keep, and the row's length.
     */
    public void forEachRawRow(String sql, int maxRowBytes, ObjIntConsumer<byte[]> action) {
        query(sql);
        while (!read().isEof()) {
            // The descriptions of the columns.
        }
        byte[] reused = new byte[Math.min(maxRowBytes, REUSED_ROW_BYTES)];
        while (true) {
            int length = packets.readArrivedRow(reused);
            if (length > 0) {
                action.accept(reused, length);
                continue;
            }
            PacketReader row = read(maxRowBytes);
            if (row.isEof()) {
                break;
            }
            action.accept(row.array(), row.array().length);
        }
        idle = true;
    }

    public List<List<@Nullable String>> rows(String sql) {
        var rows = new ArrayList<List<@Nullable String>>();
        forEachRow(sql, rows::add);
        return rows;
    }

    public void execute(String sql) {
        forEachRow(sql, _ -> {});
    }

    /** Runs statements that semicolons separate and that give no rows, in one round trip. */
    public MultiStatementResult run(List<ByteBuffer> sql) {
        begin();
        packets.command(COM_QUERY, sql);
        var done = new ArrayList<MultiStatementResult.Done>();
        for (boolean more = true; more; ) {
            PacketReader answer = packets.read();
            if (answer.kind() == PacketReader.ERROR) {
                ServerError error = ServerError.read(answer.skip(1));
                if (error.isUnavailable()) {
                    throw error.whileWriting(link.endpoint());
                }
                idle = true;
                return new MultiStatementResult(done, Optional.of("error " + error.code() + ": " + error.words()));
            }
            if (answer.kind() != PacketReader.OK) {
                throw PacketReader.notMysql(link.endpoint());
            }
            int rows = (int) Math.min(answer.skip(1).wideLengthEncoded(), Integer.MAX_VALUE);
            answer.wideLengthEncoded(); // The last insert id.
            more = (answer.integer(2) & MORE_RESULTS) != 0;
            done.add(new MultiStatementResult.Done(rows, answer.integer(2)));
        }
        idle = true;
        return new MultiStatementResult(done, Optional.empty());
    }

    /**
     * Starts a binlog dump on this connection. Closing either closes both.
     *
     * <p>If the server refuses the start position, the first read fails, and not this call.
     */
    public EventBytes dump(DumpRequest request) {
        return dump(request, null);
    }

    /** Starts the dump as a semi-synchronous replica, if an acknowledger is given and the server has the plugin. */
    public EventBytes dump(DumpRequest request, @Nullable SemiSyncAcknowledger semiSync) {
        var replica = new ReplicaSession(this, request);
        SemiSyncAcknowledger negotiated = semiSync != null && semiSync.negotiate(this) ? semiSync : null;
        checksummed = replica.checksummed();
        if (!request.stopAtEnd()) {
            request(replica.registration());
            idle = true;
        }
        send(replica.dumpCommand());
        return new BinlogDumpStream(link, packets, account, request.stopAtEnd(), negotiated);
    }

    /** Once a dump has begun: whether the events that precede its first format description end in a CRC32. */
    public boolean checksummed() {
        return checksummed;
    }

    @Override
    public void close() {
        if (idle && sentAhead.isEmpty()) {
            // Without COM_QUIT the server logs an aborted connection.
            send(new PacketBuilder().integer(1, COM_QUIT));
        }
        link.close();
    }

    private PacketReader query(String sql) {
        if (sentAhead.isEmpty()) {
            return request(new PacketBuilder().integer(1, COM_QUERY).text(sql));
        }
        begin();
        if (!sentAhead.removeFirst().equals(sql)) {
            throw new IllegalStateException("another statement was sent ahead");
        }
        return read();
    }

    private PacketReader request(PacketBuilder command) {
        send(command);
        return read();
    }

    private void send(PacketBuilder command) {
        begin();
        packets.command(command);
    }

    private void begin() {
        if (!idle) {
            throw new Problem(
                    Reason.SOURCE_UNREACHABLE,
                    "The connection to %s is closed or in the middle of another answer."
                            .formatted(link.endpoint().address()));
        }
        idle = false;
    }

    private PacketReader read() {
        return read(PacketChannel.MAX_MESSAGE);
    }

    private PacketReader read(int maxBytes) {
        PacketReader payload = packets.read(maxBytes);
        if (payload.kind() == PacketReader.ERROR) {
            idle = true;
            sentAhead.clear();
            ServerError error = ServerError.read(payload.skip(1));
            throw writing ? error.whileWriting(link.endpoint()) : error.afterLogin(link.endpoint(), account);
        }
        return payload;
    }
}

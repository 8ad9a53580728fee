package canal.worker.mysql;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A logged-in connection, which only the thread that opened it may use or close.
 *
 * <p>Every failure is a {@link Problem}. So is an interrupt, which ends any wait and stays set. The connection is still
 * usable after the server has refused a statement, and after nothing else.
 */
public final class MysqlConnection implements Queries, AutoCloseable {
    private static final Duration LOGIN_TIMEOUT = Duration.ofSeconds(10);
    /** Of silence, not of a whole statement. Reading the definitions of many tables can be slow to start. */
    private static final Duration QUERY_TIMEOUT = Duration.ofMinutes(2);

    private static final int COM_QUIT = 0x01;
    private static final int COM_QUERY = 0x03;

    private final Link link;
    private final Packets packets;
    private final ServerVersion version;
    private String account;
    private boolean idle = true;
    private boolean checksummed;

    private MysqlConnection(Link link, ServerVersion version, Duration queryTimeout) {
        this.link = link;
        this.packets = new Packets(link, queryTimeout);
        this.version = version;
        this.account = link.endpoint().username();
        // Whatever the server's defaults: no transaction is left open, and no result is cut short.
        execute("SET NAMES utf8mb4, autocommit = 1, sql_select_limit = 18446744073709551615");
        this.account = Objects.toString(rows("SELECT CURRENT_USER()").getFirst().getFirst());
    }

    public static MysqlConnection open(Endpoint endpoint) {
        return open(endpoint, LOGIN_TIMEOUT, QUERY_TIMEOUT);
    }

    static MysqlConnection open(Endpoint endpoint, Duration loginTimeout, Duration queryTimeout) {
        Tls tls = endpoint.tls();
        try {
            return open(endpoint, tls.mode(), loginTimeout, queryTimeout);
        } catch (Problem problem) {
            if (problem.reason() != Reason.TLS_FAILED || tls.mode() != Tls.Mode.PREFERRED || tls.keyPem() != null) {
                throw problem;
            }
            // Older builds of 5.7 offer TLS, but only in versions that the JDK has dropped.
            return open(endpoint, Tls.Mode.DISABLED, loginTimeout, queryTimeout);
        }
    }

    private static MysqlConnection open(Endpoint endpoint, Tls.Mode mode, Duration login, Duration query) {
        Link link = Link.connect(endpoint, login);
        try {
            return new MysqlConnection(link, Login.perform(link, login, mode), query);
        } catch (RuntimeException e) {
            link.close();
            throw e;
        }
    }

    public ServerVersion version() {
        return version;
    }

    /** The action must not use this connection. */
    @Override
    public void forEachRow(String sql, Consumer<List<@Nullable String>> action) {
        Payload first = request(new Message().integer(1, COM_QUERY).text(sql));
        if (first.kind() != Payload.OK) {
            int columns = first.lengthEncoded();
            while (!read().isEof()) {
                // Callers know their columns by position, so the descriptions are of no use.
            }
            for (Payload row = read(); !row.isEof(); row = read()) {
                var cells = new ArrayList<@Nullable String>();
                while (cells.size() < columns) {
                    cells.add(row.cell());
                }
                action.accept(cells);
            }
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

    /**
     * Gives this connection over to a dump. Closing either closes both.
     *
     * <p>A server's objection to the start position comes from the first read, not from here.
     */
    public EventBytes dump(DumpRequest request) {
        var replica = new Replica(this, request);
        checksummed = replica.checksummed();
        if (!request.stopAtEnd()) {
            request(replica.registration());
            idle = true;
        }
        send(replica.dumpCommand());
        return new Dump(link, packets, account, request.stopAtEnd());
    }

    /** Once a dump has begun: whether the events that precede its first format description end in a CRC32. */
    public boolean checksummed() {
        return checksummed;
    }

    @Override
    public void close() {
        if (idle) {
            // Without a goodbye the server logs an aborted connection.
            send(new Message().integer(1, COM_QUIT));
        }
        link.close();
    }

    private Payload request(Message command) {
        send(command);
        return read();
    }

    private void send(Message command) {
        if (!idle) {
            throw new Problem(
                    Reason.SOURCE_UNREACHABLE,
                    "The connection to %s is closed or in the middle of another answer."
                            .formatted(link.endpoint().address()));
        }
        idle = false;
        packets.command(command);
    }

    private Payload read() {
        Payload payload = packets.read();
        if (payload.kind() == Payload.ERROR) {
            idle = true;
            throw ServerError.read(payload.skip(1)).afterLogin(link.endpoint(), account);
        }
        return payload;
    }
}

package canal.worker.transaction;

import canal.worker.binlog.BinlogPosition;
import canal.worker.binlog.EventReader;
import canal.worker.binlog.EventType;
import canal.worker.binlog.GtidEvent;
import canal.worker.binlog.GtidEventParser;
import canal.worker.binlog.GtidSet;
import canal.worker.binlog.LogFile;
import canal.worker.binlog.MysqlGtidSet;
import canal.worker.binlog.QueryEvent;
import canal.worker.binlog.QueryEventParser;
import canal.worker.bytes.ByteReader;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.RowsEvent;
import canal.worker.schema.TableName;
import canal.worker.transaction.Transaction.Ending;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads a log one transaction at a time. Not thread-safe. */
public final class TransactionReader implements AutoCloseable {
    private static final Ending HOUSEKEEPING = new Ending.Housekeeping();
    private static final Ending COMMIT = new Ending.Commit(0);

    private final EventReader events;
    private final MappedTables tables;
    private final GtidEventParser gtidEvents = new GtidEventParser();
    private BinlogPosition position;
    private boolean tolerant;
    private @Nullable MarkRows markRows;

    // The transaction that is being read.
    private LogFile file;
    private GtidSet gtids;
    private long index;
    private @Nullable GtidEvent gtid;
    private Transaction.@Nullable Begin begin;
    private Savepoints savepoints = Savepoints.NONE;
    private long statementEndSeconds;
    private @Nullable QueryEvent lastQuery;
    private @Nullable String mark;
    /**
     * Set between a file's first event and its list of earlier GTIDs, if that list is needed to prove that no
     * transaction was missed.
     */
    private @Nullable FileTransition fileTransition;

    private @Nullable EventMetadata rowsQueryMetadata;
    private byte @Nullable [] rowsQuery;

    /**
     * Reads from the events, and closes them in the end.
     *
     * @param start where the events begin
     * @param wanted the tables whose row events are given to the receiver
     */
    public TransactionReader(EventReader events, BinlogPosition start, Predicate<TableName> wanted) {
        this.events = events;
        this.tables = new MappedTables(wanted);
        this.position = start;
        this.file = start.file();
        this.gtids = start.gtids();
    }

    /** Call it between transactions, when other tables have become wanted. */
    public void forgetTables() {
        tables.forget();
    }

    /** From now on, the rows in which MySQL sinks mark their transactions are given as marks, whatever is wanted. */
    public void readMarks() {
        markRows = new MarkRows();
    }

    /** The last mark of the transaction that was returned last, if it has one and marks are read. */
    public @Nullable String mark() {
        return mark;
    }

    /** The end of the last transaction that was returned. */
    public BinlogPosition position() {
        return position;
    }

    /**
     * Whether to read past what would stop a stream: an incident, an unknown event, or damage to anything but a statement.
     * Only for transactions whose rows are not delivered.
     */
    public void tolerateFaults(boolean faults) {
        tolerant = faults;
        events.tolerateDamage(faults);
    }

    /** Gives the next transaction's events to the receiver and then returns it, or null at the end of a finite log. */
    public @Nullable Transaction next(TransactionEvent.Receiver receiver) {
        index = 0;
        gtid = null;
        begin = null;
        savepoints = Savepoints.NONE;
        rowsQuery = null;
        lastQuery = null;
        mark = null;
        statementEndSeconds = Transaction.UNKNOWN_TIME;
        tables.nextTransaction();
        try {
            while (events.next()) {
                if (events.end() == events.offset()) {
                    // This event is not at this position in the file. The server sends it only to open the dump.
                    continue;
                }
                index++;
                Ending ending = read(receiver);
                if (ending != null) {
                    return finish(ending);
                }
            }
            return null;
        } catch (Problem problem) {
            throw problem.reason().isAboutAnEvent() ? problem.at(events.file() + ":" + events.offset()) : problem;
        }
    }

    /** As {@link #next}, where the log is known to go on. */
    public Transaction expectNext(TransactionEvent.Receiver receiver) {
        Transaction next = next(receiver);
        if (next == null) {
            throw new Problem(
                    Reason.SOURCE_UNREACHABLE,
                    "The server stopped sending its log at %s. Check that it is running.".formatted(position));
        }
        return next;
    }

    @Override
    public void close() {
        events.close();
    }

    /** Returns how the transaction ends, if it does so with this event. */
    private @Nullable Ending read(TransactionEvent.Receiver receiver) {
        int type = events.type();
        if (fileTransition != null) {
            return readFileHead(fileTransition, type);
        }
        switch (type) {
            case EventType.TABLE_MAP -> {
                if (!tolerant) {
                    tables.map(events);
                }
            }
            case EventType.GTID, EventType.ANONYMOUS_GTID, EventType.TAGGED_GTID, EventType.MARIADB_GTID -> open();
            case EventType.QUERY, EventType.EXECUTE_LOAD_QUERY, EventType.MARIADB_COMPRESSED_QUERY -> {
                return query(receiver);
            }
            case EventType.XID -> {
                return new Ending.Commit(events.head().i64());
            }
            case EventType.XA_PREPARE -> {
                ByteReader body = events.head();
                return body.u8() != 0 ? COMMIT : new Ending.XaPrepare(TransactionControl.xid(body));
            }
            case EventType.ROWS_QUERY, EventType.MARIADB_ANNOTATE_ROWS -> keepRowsQuery(receiver);
            case EventType.INTVAR, EventType.RAND, EventType.USER_VAR ->
                receiver.accept(new TransactionEvent.Setting(metadata(), SessionVariableEvents.read(events)));
            case EventType.FORMAT_DESCRIPTION -> {
                return enterFile();
            }
            case EventType.PREVIOUS_GTIDS, EventType.MARIADB_GTID_LIST -> {
                gtids = GtidEventParser.addPrevious(gtids, events);
                return housekeeping();
            }
            case EventType.INCIDENT -> {
                return fault(incident());
            }
            default -> {
                if (RowsEvent.operationOf(type) == null) {
                    return EventType.isHarmless(type) || events.isIgnorable()
                            ? housekeeping()
                            : fault(unsupported(type));
                }
                rows(receiver);
            }
        }
        return null;
    }

    private void open() {
        if (index > 1) {
            throw ByteReader.damaged("a transaction begins inside another");
        }
        gtid = gtidEvents.read(events);
        if (gtids instanceof MysqlGtidSet == (events.type() == EventType.MARIADB_GTID)) {
            throw ByteReader.damaged("it mixes the GTIDs of MySQL and MariaDB");
        }
        if (gtid.replacesBegin()) {
            begin = new Transaction.Begin(metadata(), 0, true);
        }
    }

    private @Nullable Ending query(TransactionEvent.Receiver receiver) {
        if (events.type() == EventType.QUERY && QueryEventParser.isBegin(events)) {
            begin = new Transaction.Begin(metadata(), QueryEventParser.threadId(events), false);
            return null;
        }
        long statementEnd = events.epochSeconds() + runningSeconds();
        QueryEvent query = QueryEventParser.read(events).orElse(null);
        if (query == null) {
            return begin == null ? COMMIT : null;
        }
        TransactionControl control = TransactionControl.of(query.sql());
        return switch (control.verb()) {
            case COMMIT -> COMMIT;
            case ROLLBACK -> new Ending.Abort(false);
            case XA_COMMIT -> new Ending.XaCommit(control.xid());
            case XA_ROLLBACK -> new Ending.XaRollback(control.xid());
            case XA_END -> null;
            case XA_START -> {
                begin = new Transaction.Begin(metadata(), query.threadId(), false);
                yield null;
            }
            case SAVEPOINT -> {
                ownSavepoints().set(control.argument(), index);
                yield null;
            }
            case ROLLBACK_TO -> {
                ownSavepoints().rollBackTo(control.argument(), index);
                yield null;
            }
            case NONE -> {
                receiver.accept(new TransactionEvent.Query(metadata(), query));
                statementEndSeconds = statementEnd;
                lastQuery = query;
                yield begin == null ? COMMIT : null;
            }
        };
    }

    private void rows(TransactionEvent.Receiver receiver) {
        if (begin == null) {
            throw ByteReader.damaged("a row event lies outside any transaction");
        }
        MappedTable table = tolerant ? null : tables.tableOf(events);
        if (table == null) {
            return;
        }
        byte[] body = null;
        if (markRows != null && MarkRows.mayBeIn(table, events)) {
            body = events.body();
            String text = markRows.read(table, events.type(), body);
            if (text != null) {
                mark = text;
                rowsQuery = null;
                receiver.accept(new TransactionEvent.Mark(metadata(), text));
                return;
            }
        }
        if (!table.isWanted() || !receiver.wantsRows()) {
            return;
        }
        if (rowsQuery != null && rowsQueryMetadata != null) {
            var query = new QueryEvent(events.server(), 0, table.name().schema(), rowsQuery, 0, 0, 0, 0);
            receiver.accept(new TransactionEvent.RowsQuery(rowsQueryMetadata, query));
            rowsQuery = null;
        }
        receiver.accept(
                new TransactionEvent.Rows(metadata(), table, events.type(), body == null ? events.body() : body));
    }

    /** The text only annotates the rows, so it is dropped if it is too large to hold. */
    private void keepRowsQuery(TransactionEvent.Receiver receiver) {
        rowsQuery = null;
        if (receiver.wantsRows() && events.fitsInMemory()) {
            byte[] body = events.body();
            // MySQL puts a length of one byte first, which is of no use for a text that can be longer.
            boolean hasLength = events.type() == EventType.ROWS_QUERY && body.length > 0;
            rowsQuery = hasLength ? Arrays.copyOfRange(body, 1, body.length) : body;
            rowsQueryMetadata = metadata();
        }
    }

    /** On a replica this includes its lag, so that it still gives the time at which the statement ended there. */
    private int runningSeconds() {
        ByteReader body = events.head();
        body.skip(Integer.BYTES);
        return (int) body.u32();
    }

    private @Nullable Ending enterFile() {
        LogFile previous = file;
        if (!events.file().equals(file.name())) {
            file = file.followedBy(events.file());
        }
        if (file.createdSeconds() == 0) {
            file = file.createdAt(events.epochSeconds());
        }
        var change = new FileTransition(previous, file, index > 1, gtid == null ? null : gtid.gtid());
        if (change.needsProof() && !tolerant) {
            fileTransition = change;
            return null;
        }
        return index > 1 ? new Ending.Abort(true) : HOUSEKEEPING;
    }

    /**
     * Returns no position until the GTIDs have been checked. Otherwise a restart could resume there and skip the check.
     */
    private @Nullable Ending readFileHead(FileTransition change, int type) {
        if (type == EventType.MARIADB_START_ENCRYPTION) {
            return null;
        }
        if (type != EventType.PREVIOUS_GTIDS && type != EventType.MARIADB_GTID_LIST) {
            throw ByteReader.damaged("a file does not open with the GTIDs of those before it");
        }
        GtidSet logged = GtidEventParser.addPrevious(gtids, events);
        change.prove(gtids, logged);
        gtids = logged;
        fileTransition = null;
        return change.torn() ? new Ending.Abort(true) : HOUSEKEEPING;
    }

    private @Nullable Ending housekeeping() {
        return index == 1 ? HOUSEKEEPING : null;
    }

    private Transaction finish(Ending ending) {
        EventMetadata last = metadata();
        events.finishTransaction();
        if (gtid != null && gtid.gtid() != null && !(ending instanceof Ending.Abort(boolean torn) && torn)) {
            gtids = gtids.with(gtid.gtid());
        }
        BinlogPosition start = position;
        boolean replicated = !(ending instanceof Ending.Housekeeping || ending instanceof Ending.Abort);
        position = new BinlogPosition(
                file,
                events.end(),
                gtids,
                last.epochSeconds(),
                replicated ? last.serverId() : start.lastServerId(),
                replicated ? last.epochSeconds() : start.lastCommitSeconds(),
                replicated ? galeraMark(ending) : start.galeraMark());
        return new Transaction(start, position, gtid, begin, last, ending, savepoints, committedSeconds());
    }

    /**
     * See {@link BinlogPosition#galeraMark}. A commit's XID is the same on all nodes. DDL has no XID, so a hash of its
     * text is used.
     */
    private long galeraMark(Ending ending) {
        if (file.galeraGtids().isEmpty()) {
            return 0;
        }
        if (ending instanceof Ending.Commit(long xid) && xid != 0) {
            return xid;
        }
        return Long.MIN_VALUE + Integer.toUnsignedLong(lastQuery == null ? 0 : Arrays.hashCode(lastQuery.sql()));
    }

    private long committedSeconds() {
        if (gtid != null && gtid.committedSeconds() != 0) {
            return gtid.committedSeconds();
        }
        return begin == null ? statementEndSeconds : Transaction.UNKNOWN_TIME;
    }

    private Savepoints ownSavepoints() {
        if (savepoints == Savepoints.NONE) {
            savepoints = new Savepoints();
        }
        return savepoints;
    }

    private EventMetadata metadata() {
        long length = events.end() - events.offset();
        return new EventMetadata(
                index, events.file(), events.offset(), length, events.serverId(), events.epochSeconds());
    }

    private @Nullable Ending fault(Problem problem) {
        if (!tolerant) {
            throw problem;
        }
        return begin == null ? new Ending.Abort(false) : null;
    }

    private static Problem unsupported(int type) {
        return new Problem(
                Reason.EVENT_UNSUPPORTED,
                "An event is of type %d, which this version does not know and which may hold changes. Upgrade canal-operator."
                        .formatted(type));
    }

    private Problem incident() {
        ByteReader body = events.head();
        body.skip(2);
        String message = body.remaining() > 0 ? body.utf8(body.u8()) : "";
        return new Problem(
                Reason.BINLOG_INCIDENT,
                "The server reports that changes are missing from its binlog (\"%s\"). Pass over it with skipTransaction in spec.operations, and backfill the tables."
                        .formatted(message));
    }
}

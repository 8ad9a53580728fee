package canal.worker.sink.mysql;

import static java.util.stream.Collectors.joining;

import canal.worker.binlog.BinlogPosition;
import canal.worker.mysql.MysqlConnection;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.mysql.Offer.State;
import canal.worker.sink.mysql.TargetRows.Found;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers the other direction's {@link Offer}s. A row that prevails is read from the source, and not from the offer, so
 * nobody can have anything written that the source does not hold.
 */
final class Reconciler {
    private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);

    /** @param columns those that both sites have */
    private record Subject(
            String source, QualifiedName table, TargetRows rows, List<TargetColumn> columns, BinlogPosition position) {}

    private final MysqlSettings settings;
    private final TargetConnection target;
    private final StatementBatch statements;
    private final TargetTables tables;
    private final Peers peers;
    private final OfferWriter writer;
    private final ConflictTable records;
    private final Map<String, MysqlConnection> sources = new HashMap<>();

    Reconciler(
            MysqlSettings settings,
            TargetConnection target,
            StatementBatch statements,
            TargetTables tables,
            Peers peers,
            OfferWriter writer,
            ConflictTable records) {
        this.settings = settings;
        this.target = target;
        this.statements = statements;
        this.tables = tables;
        this.peers = peers;
        this.writer = writer;
        this.records = records;
    }

    /** In the open transaction. All changes that the source has logged before these offers have been applied. */
    void answer(String source, Offers offers, BinlogPosition position) {
        QualifiedName table = offers.table();
        QualifiedName name = settings.renames().apply(table);
        statements.send();
        if (!settings.mirrors(table) || settings.isOwn(name) || !tables.exists(name)) {
            return;
        }
        TargetRows rows = tables.rowsOf(name);
        if (rows.keyColumns().isEmpty() || !TargetRows.tagsOf(rows.keyColumns()).equals(offers.key())) {
            LOG.warn(
                    "{} has another primary key than its source, so rows that differ are left so", SqlText.shown(name));
            return;
        }
        List<TargetColumn> columns = rows.columns().stream()
                .filter(column ->
                        offers.columns().isEmpty() || offers.columns().containsAll(TargetRows.tagsOf(List.of(column))))
                .toList();
        // A digest of other columns says nothing.
        boolean alike = columns.size() == offers.columns().size();
        List<Offer> open = offers.rows().stream()
                .filter(offer -> rows.isKey(offer.key()) && !columns.isEmpty())
                .map(offer -> alike ? offer : Offer.first(offer.key(), offer.exchange()))
                .toList();
        try {
            answer(new Subject(source, table, rows, columns, position), open);
        } finally {
            // It may be hours until the next row prevails.
            sources.values().forEach(MysqlConnection::close);
            sources.clear();
        }
    }

    private void answer(Subject subject, List<Offer> offers) {
        TargetRows rows = subject.rows();
        List<State> states =
                rows.states(subject.columns(), offers.stream().map(Offer::key).toList());
        boolean stale = false;
        var answers = new ArrayList<Offer>();
        for (int i = 0; i < offers.size(); i++) {
            Offer offer = offers.get(i);
            State own = stale ? stateOf(subject, offer) : states.get(i);
            var row = OfferWriter.RowId.of(subject.table(), offer.key());
            if (writer.open().ends(row, offer, own)) {
                continue;
            }
            if (offer.prevails(own, settings.conflicts(), peers.sourceWinsTie(subject.table()))
                    && take(subject, offer, own)) {
                stale = true;
                own = stateOf(subject, offer);
                if (!own.digest().equals(offer.digest())) {
                    LOG.warn(
                            "{} stores a row otherwise than its source. Give its columns the same types",
                            SqlText.shown(rows.name()));
                    continue;
                }
            }
            answers.add(writer.open().answer(row, offer, own));
        }
        writer.write(subject.table(), rows, subject.columns(), answers);
    }

    private State stateOf(Subject subject, Offer offer) {
        statements.send();
        return subject.rows().states(subject.columns(), List.of(offer.key())).getFirst();
    }

    /** Returns false if the source has changed the row since, or one that is in its way stays. */
    private boolean take(Subject subject, Offer offer, State own) {
        TargetRows rows = subject.rows();
        List<String> values = read(subject, offer).orElse(null);
        if (values == null) {
            return false;
        }
        var byName = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
        IntStream.range(0, values.size())
                .forEach(i -> byName.put(subject.columns().get(i).name(), values.get(i)));
        List<String> present = own.exists() ? offer.key() : null;
        var change = new ConflictTable.Change(
                subject.table(),
                subject.position(),
                ConflictTable.jsonOfSql(rows.keyColumns(), offer.key()),
                null,
                values.isEmpty() ? null : ConflictTable.jsonOfSql(subject.columns(), values));
        if (!values.isEmpty()
                && !makeWay(subject, offer, change, rows.inTheWayOf(byName::get, present, subject.columns()))) {
            return false;
        }
        if (own.exists() || !offer.exchange().copy()) {
            statements.send();
            Optional<Found> lost = rows.find(offer.key(), subject.columns(), List.of());
            records.add(
                    change,
                    ConflictTable.Kind.DIVERGENCE,
                    true,
                    lost.map(Found::json).orElse(null));
        }
        write(subject, values.isEmpty() ? rows.deleting(offer.key()) : rows.writing(byName, present));
        return true;
    }

    private boolean makeWay(Subject subject, Offer offer, ConflictTable.Change change, List<Found> others) {
        if (others.isEmpty()) {
            return true;
        }
        TargetRows rows = subject.rows();
        List<List<String>> keys = others.stream().map(Found::key).toList();
        List<State> ours = rows.states(subject.columns(), keys);
        List<State> theirs = rows.states(
                source(subject),
                subject.table(),
                subject.columns(),
                Stream.concat(keys.stream(), Stream.of(offer.key())).toList());
        if (!theirs.getLast().digest().equals(offer.digest())) {
            return false;
        }
        if (IntStream.range(0, keys.size())
                .anyMatch(i -> ours.get(i).digest().equals(theirs.get(i).digest()))) {
            throw new Problem(
                    Reason.CANNOT_CONVERGE,
                    "The source holds two rows of %s that a unique key on %s takes for one. Give the table the same keys and collations at both sites."
                            .formatted(SqlText.shown(subject.table()), target.address()));
        }
        boolean atTie = peers.sourceWinsTie(subject.table());
        boolean wins = others.stream().allMatch(other -> offer.displaces(other.version(), settings.conflicts(), atTie));
        for (Found other : wins ? others : List.<Found>of()) {
            records.add(change, ConflictTable.Kind.UNIQUE_KEY, true, other.json());
            write(subject, rows.deleting(other.key()));
        }
        writer.begin(subject.table(), rows, keys, offer.exchange().copy());
        return wins;
    }

    /** SQL for the values of the source's row, and none if it has no such row. Empty unless that is what was offered. */
    private Optional<List<String>> read(Subject subject, Offer offer) {
        List<List<@Nullable String>> found;
        try {
            found = source(subject)
                    .rows("SELECT %s, %s FROM %s WHERE %s"
                            .formatted(
                                    ValueSql.digest(subject.columns()),
                                    subject.columns().stream()
                                            .map(ValueSql::literal)
                                            .collect(joining(",")),
                                    DdlRewriter.quoted(subject.table()),
                                    subject.rows().where(offer.key())));
        } catch (Problem problem) {
            if (problem.getMessage().contains("error 1054")
                    || problem.getMessage().contains("error 1146")) {
                // DDL that is still to come has taken the table or a column away.
                return Optional.empty();
            }
            throw problem;
        }
        if (!offer.digest()
                .equals(found.isEmpty() ? Offer.ABSENT : found.getFirst().getFirst())) {
            return Optional.empty();
        }
        var values = new ArrayList<String>();
        for (int i = 0; !found.isEmpty() && i < subject.columns().size(); i++) {
            String value = TargetConnection.cell(found.getFirst(), i + 1);
            if (!value.equals("NULL") && !ValueSql.isLiteral(value)) {
                throw refused(
                        subject,
                        "its column %s has another type there, or a value of over half of max_allowed_packet"
                                .formatted(subject.columns().get(i).name()));
            }
            values.add(value);
        }
        return Optional.of(values);
    }

    private MysqlConnection source(Subject subject) {
        return sources.computeIfAbsent(subject.source(), name -> {
            MysqlConnection connection = SourceSinks.connect(settings, name);
            try {
                connection.execute("SET NAMES utf8mb4, time_zone = '+00:00', sql_mode = '', autocommit = 1");
                return connection;
            } catch (RuntimeException e) {
                connection.close();
                throw e;
            }
        });
    }

    private void write(Subject subject, String statement) {
        statements.add(statement, 1, why -> refused(subject, why));
    }

    private Problem refused(Subject subject, String why) {
        return new Problem(
                ServerErrorRedactor.isAboutLocks(why) ? Reason.SINK_FAILED : Reason.CANNOT_CONVERGE,
                "A row of %s that differs cannot be brought from the source to %s: %s. Put that right, and the stream goes on."
                        .formatted(SqlText.shown(subject.table()), target.address(), why));
    }
}

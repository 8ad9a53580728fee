package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import canal.worker.mysql.SqlLiterals;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.schema.sql.DdlRewriter;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.DeadLetter;
import java.util.stream.Stream;

/** The table in the target that holds dead letters. They commit with the bookmark. */
final class LetterTable {
    /** A stored format: what a release has written, every later one must read. */
    private static final String COLUMNS = """
            (id VARCHAR(64) NOT NULL PRIMARY KEY,
             stream VARCHAR(64) NOT NULL COMMENT 'the id of the bookmark',
             round INT NOT NULL,
             source_database VARCHAR(255) NOT NULL,
             source_table VARCHAR(255) NOT NULL,
             operation VARCHAR(6) NOT NULL,
             row_key MEDIUMTEXT NOT NULL,
             reason TEXT NOT NULL,
             position VARCHAR(600) NOT NULL,
             letter MEDIUMTEXT NOT NULL COMMENT 'all of it, as JSON',
             KEY (stream, round))
            ENGINE=InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin""";

    private final QualifiedName name;
    private final TargetConnection target;
    private final StatementBatch statements;

    /** Creates it if it is missing. No transaction may be open. */
    LetterTable(QualifiedName name, TargetConnection target, StatementBatch statements) {
        this.name = name;
        this.target = target;
        this.statements = statements;
        target.createOwnTable(name, COLUMNS);
    }

    void add(DeadLetter letter) {
        String whole = replacing(letter);
        boolean fits = whole.getBytes(UTF_8).length < target.maxPacketBytes() - 2;
        statements.add(fits ? whole : replacing(letter.withoutRow()), StatementBatch.ANY, this::refused);
    }

    void remove(String streamId, int beforeRound) {
        statements.add(
                "DELETE FROM %s WHERE stream = %s AND round < %d"
                        .formatted(DdlRewriter.quoted(name), SqlLiterals.text(streamId), beforeRound),
                StatementBatch.ANY,
                this::refused);
        statements.send();
    }

    private String replacing(DeadLetter letter) {
        return "REPLACE INTO %s (round, id, stream, source_database, source_table, operation, row_key, reason, position, letter) VALUES (%d,%s)"
                .formatted(
                        DdlRewriter.quoted(name),
                        letter.round(),
                        Stream.of(
                                        letter.id(),
                                        letter.stream(),
                                        letter.table().schema(),
                                        letter.table().table(),
                                        letter.operation().name(),
                                        letter.key(),
                                        letter.reason(),
                                        letter.position(),
                                        letter.json())
                                .map(SqlLiterals::text)
                                .collect(joining(",")));
    }

    private Problem refused(String why) {
        return new Problem(
                Reason.SINK_FAILED,
                "Cannot keep dead letters in %s on %s: %s. Grant the account SELECT, INSERT, DELETE there, or name another table in deadLetters.to."
                        .formatted(SqlText.shown(name), target.address(), why));
    }
}

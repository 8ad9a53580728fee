package canal.worker.sink.mysql;

import canal.worker.schema.sql.QualifiedName;
import canal.worker.schema.sql.SqlStatement;
import canal.worker.schema.sql.SqlStatement.Move;
import canal.worker.sink.mysql.ApplyInstruction.Outline;
import java.util.LinkedHashSet;
import java.util.List;

/** Says which of the target's tables a statement makes or takes away, for {@link MissingTables}. */
record StatementOutliner(MysqlSettings settings) {
    Outline outline(SqlStatement sql, boolean fromMariaDb) {
        return switch (sql) {
            case SqlStatement.CreateTable create ->
                new Outline(
                        Outline.Verb.CREATE,
                        create.like() == null ? null : target(create.like()),
                        List.of(),
                        create.targets(),
                        targets(create.targets()),
                        fromMariaDb);
            case SqlStatement.CreateDatabase _ -> plain(Outline.Verb.CREATE, List.of(), fromMariaDb);
            case SqlStatement.DropTables drop -> plain(Outline.Verb.DROP, targets(drop.targets()), fromMariaDb);
            case SqlStatement.DropDatabase drop ->
                plain(Outline.Verb.DROP, settings.renames().targetsOf(drop.name()), fromMariaDb);
            case SqlStatement.RenameTables rename -> moving(Outline.Verb.RENAME, rename.moves(), fromMariaDb);
            case SqlStatement.AlterTable alter
            when !alter.newName().equals(alter.table()) ->
                moving(Outline.Verb.CHANGE, List.of(new Move(alter.table(), alter.newName())), fromMariaDb);
            default -> plain(Outline.Verb.CHANGE, List.of(), fromMariaDb);
        };
    }

    private static Outline plain(Outline.Verb verb, List<QualifiedName> departures, boolean fromMariaDb) {
        return new Outline(verb, null, List.of(), List.of(), departures, fromMariaDb);
    }

    private Outline moving(Outline.Verb verb, List<Move> moves, boolean fromMariaDb) {
        var freed = new LinkedHashSet<QualifiedName>();
        for (Move move : moves) {
            freed.add(move.from());
            freed.remove(move.to());
        }
        return new Outline(
                verb,
                null,
                moves.stream()
                        .map(move -> new Move(target(move.from()), target(move.to())))
                        .toList(),
                moves.stream().map(Move::to).toList(),
                targets(List.copyOf(freed)),
                fromMariaDb);
    }

    private List<QualifiedName> targets(List<QualifiedName> names) {
        return names.stream().filter(settings::captures).map(this::target).toList();
    }

    private QualifiedName target(QualifiedName name) {
        return settings.renames().apply(name);
    }
}

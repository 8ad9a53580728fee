package canal.worker.snapshot;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Reads several small tables from their starts, in one transaction: all definitions in one round trip, and all rows in
 * another. Together they take no more memory than one chunk may.
 */
record SmallTablesRead(List<ChunkRead> reads) {
    List<String> firstStatements(SnapshotSession session) {
        var statements = new ArrayList<String>();
        for (ChunkRead read : reads) {
            statements.add(SnapshotSession.holdStatement(read.table()));
            statements.addAll(read.definitionQueries(session));
        }
        return statements;
    }

    /** One finding for each table, up to and including the first that has no usable key. */
    List<FetchFindings> run(SnapshotSession session) {
        List<KeyRange> tables = open(session);
        var statements = new ArrayList<String>();
        for (int i = 0; i < tables.size(); i++) {
            statements.add(tables.get(i).lastKeyQuery());
            statements.add(tables.get(i).rowsQuery(reads.get(i).limit()));
        }
        if (tables.stream().noneMatch(KeyRange::hasJson)) {
            statements.addAll(session.lastStatements());
        }
        session.sendAhead(statements);
        var unfinished = new ArrayList<ChunkRead.Rows>();
        long room = reads.getFirst().maxChunkBytes();
        for (int i = 0; i < tables.size(); i++) {
            reads.get(i).readLastKey(session, tables.get(i));
            unfinished.add(reads.get(i).readRows(session, tables.get(i), room));
            room -= unfinished.getLast().bytes();
            if (room < 0) {
                throw new FetchJob.TooMuchException();
            }
        }
        var findings = new ArrayList<FetchFindings>();
        unfinished.forEach(rows -> findings.add(rows.finish()));
        if (findings.size() < reads.size()) {
            findings.add(new FetchFindings.NoKey());
        }
        return findings;
    }

    private List<KeyRange> open(SnapshotSession session) {
        var definitions = new ArrayList<Optional<ChunkRead.Definition>>();
        for (ChunkRead read : reads) {
            session.hold(read.table());
            definitions.add(read.readDefinition(session));
        }
        var tables = new ArrayList<KeyRange>();
        for (int i = 0; i < reads.size() && definitions.get(i).isPresent(); i++) {
            tables.add(reads.get(i).wholeTable(session, definitions.get(i).orElseThrow(), false));
        }
        return tables;
    }
}

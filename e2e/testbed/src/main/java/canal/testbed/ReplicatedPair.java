package canal.testbed;

/** A primary and a replica that logs what it replicates. */
public final class ReplicatedPair implements AutoCloseable {
    private final MysqlServer primary;
    private final MysqlServer replica;

    private ReplicatedPair(MysqlOptions options) {
        MysqlOptions logging = options.withFlags(
                "--loose-log-slave-updates", "--loose-log-replica-updates", "--loose-slave-parallel-workers=0");
        primary = MysqlServer.start(logging);
        replica = MysqlServer.start(logging);
        // The replica's log should differ from the primary's in its files and offsets.
        replica.execute("FLUSH NO_WRITE_TO_BINLOG BINARY LOGS");
        replica.execute(spelt(
                "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = '%s', MASTER_PASSWORD = '%s'%s"
                        .formatted(
                                primary.host(),
                                primary.port(),
                                MysqlServer.CAPTURE_USER,
                                MysqlServer.CAPTURE_PASSWORD,
                                isRenamed() ? ", GET_MASTER_PUBLIC_KEY = 1" : "")));
        resumeReplication();
    }

    public static ReplicatedPair start(MysqlOptions options) {
        return new ReplicatedPair(options);
    }

    public MysqlServer primary() {
        return primary;
    }

    public MysqlServer replica() {
        return replica;
    }

    public void awaitReplica() {
        MysqlServer.Position end = primary.position();
        String waited = replica.value(
                spelt("SELECT IFNULL(MASTER_POS_WAIT('%s', %d, 120), -2)".formatted(end.file(), end.offset())));
        if (waited.startsWith("-")) {
            throw new IllegalStateException("The replica did not catch up:\n" + replica.log());
        }
    }

    public void stopReplication() {
        replica.execute(spelt("STOP SLAVE"));
    }

    public void resumeReplication() {
        replica.execute(spelt("START SLAVE"));
    }

    /** Kills the primary, and lets the replica go on from what it has. */
    public void promote() {
        primary.kill();
        stopReplication();
    }

    @Override
    public void close() {
        replica.close();
        primary.close();
    }

    private String spelt(String sql) {
        return isRenamed()
                ? sql.replace("CHANGE MASTER", "CHANGE REPLICATION SOURCE")
                        .replace("MASTER_", "SOURCE_")
                        .replace("SLAVE", "REPLICA")
                : sql;
    }

    private boolean isRenamed() {
        return !primary.flavor().isMariaDb() && primary.flavor() != Flavor.MYSQL_5_7;
    }
}

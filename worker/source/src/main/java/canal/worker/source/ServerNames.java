package canal.worker.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.mysql.QueryRunner;
import canal.worker.mysql.ServerVersion;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;

/**
 * Short names by which a reader and a sink can tell that they mean the same server, whatever address each has for it.
 * Marks store them, so the way in which they are made must never change.
 */
public final class ServerNames {
    private static final int DIGITS = 12;
    private static final int FIRST_WITH_REPLICA_STATUS = 80022;

    /** The column of MySQL's replica status that has the UUID of its primary. */
    private static final int PRIMARY_UUID = 40;

    private ServerNames() {}

    /** Those under which the changes that are written to this server may be read. */
    public static List<String> ofTarget(QueryRunner server, ServerVersion version) {
        var names = new ArrayList<>(List.of(own(server, version)));
        if (!version.mariaDb()) {
            server.forEachRow("SELECT @@server_uuid", row -> names.add(digest("primary " + row.getFirst())));
        }
        return names;
    }

    /** Those of the servers whose changes this one logs: itself, and the primaries of a MySQL replica. */
    public static List<String> ofSource(QueryRunner server, ServerVersion version) {
        var names = new ArrayList<>(List.of(own(server, version)));
        if (!version.mariaDb()) {
            server.forEachRow(
                    version.number() >= FIRST_WITH_REPLICA_STATUS ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS",
                    row -> names.add(digest("primary " + row.get(PRIMARY_UUID))));
        }
        return names;
    }

    public static String digest(String text) {
        // The first 48 bits of such a UUID are those of the hash.
        long bits = UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getMostSignificantBits();
        return HexFormat.of().toHexDigits(bits).substring(0, DIGITS);
    }

    /**
     * Unrelated servers often share a server id, and copies of one disk share a UUID. So the machine counts too: the end
     * of {@code UUID()} stands for its network interface.
     */
    private static String own(QueryRunner server, ServerVersion version) {
        var facts = new StringBuilder();
        server.forEachRow(
                "SELECT CONCAT_WS(' ', %s, @@hostname, @@port, @@datadir, RIGHT(UUID(), 12))"
                        .formatted(version.mariaDb() ? "@@global.server_id" : "@@server_uuid"),
                row -> facts.append(row.getFirst()));
        return digest(facts.toString());
    }
}

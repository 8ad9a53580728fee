package canal.worker.destination;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.source.BinlogSource;
import canal.worker.source.StartPosition;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the spec says of one source.
 *
 * @param servers the source itself, and then its standbys
 * @param afterProbes how many failed attempts to connect make a standby worth trying
 * @param rewind how far to go back in a log that has no GTIDs to go by; null to refuse such a log
 * @param acceptMissing the GTIDs, or the time, up to which the user accepts that a standby lacks transactions; or empty
 */
public record SourceConfig(
        String name,
        List<BinlogSource> servers,
        StartPosition start,
        int afterProbes,
        @Nullable Duration rewind,
        String acceptMissing,
        boolean semiSync) {

    public SourceConfig with(List<BinlogSource> otherServers, StartPosition otherStart, boolean acknowledges) {
        return new SourceConfig(name, otherServers, otherStart, afterProbes, rewind, acceptMissing, acknowledges);
    }

    /** The server with that address, or the source's first server if the spec no longer lists it. */
    BinlogSource serverAt(String address) {
        return servers.stream()
                .filter(server -> server.address().equals(address))
                .findFirst()
                .orElse(servers.getFirst());
    }

    /** The first answer that any server gives, starting with the preferred one. */
    <T> T askAny(BinlogSource preferred, Function<BinlogSource, T> question) {
        try {
            return question.apply(preferred);
        } catch (Problem problem) {
            List<BinlogSource> others =
                    servers.stream().filter(server -> !server.equals(preferred)).toList();
            if (problem.reason() != Reason.SOURCE_UNREACHABLE) {
                throw problem;
            }
            for (BinlogSource other : others) {
                try {
                    return question.apply(other);
                } catch (Problem also) {
                    problem.addSuppressed(also);
                }
            }
            throw problem;
        }
    }
}

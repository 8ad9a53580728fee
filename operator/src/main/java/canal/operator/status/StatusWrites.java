package canal.operator.status;

import canal.api.DestinationStatus;
import canal.operator.workers.Progress;
import canal.operator.workers.Worker;
import canal.operator.workers.Workers;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** News is written at once, progress now and then, and a status that has not changed never. */
public final class StatusWrites {
    public static final int PROGRESS_SECONDS = 10;

    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    private StatusWrites() {}

    public static boolean isDue(@Nullable DestinationStatus stored, DestinationStatus next) {
        if (stored == null) {
            return true;
        }
        if (content(stored).equals(content(next))) {
            return false;
        }
        Duration age = Duration.between(Instant.parse(stored.updateTime()), Instant.parse(next.updateTime()));
        return age.abs().toSeconds() >= PROGRESS_SECONDS
                || !Progress.leftOutOf(stored).equals(Progress.leftOutOf(next));
    }

    /** An operator that has just started has not heard from the workers yet, and must not report them as silent. */
    public static boolean isPremature(@Nullable DestinationStatus stored, Workers workers) {
        return stored != null
                && workers.all().stream()
                        .filter(Worker::awaited)
                        .map(Worker::name)
                        .anyMatch(name -> name.equals(stored.leader())
                                || stored.standbys().contains(name));
    }

    private static ObjectNode content(DestinationStatus status) {
        return JSON.convertValue(status, ObjectNode.class).without("updateTime");
    }
}

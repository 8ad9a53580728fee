package canal.operator.status;

import canal.api.DestinationStatus;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** News is written at once, progress now and then, and a status that has not changed never. */
public final class StatusWrites {
    public static final int PROGRESS_SECONDS = 10;

    private static final KubernetesSerialization JSON = new KubernetesSerialization();
    private static final List<String> PROGRESS_FIELDS = List.of("position", "gtidSet", "lagSeconds");

    private StatusWrites() {}

    public static boolean isDue(@Nullable DestinationStatus stored, DestinationStatus next) {
        if (stored == null) {
            return true;
        }
        if (content(stored).equals(content(next))) {
            return false;
        }
        Duration age = Duration.between(Instant.parse(stored.updateTime()), Instant.parse(next.updateTime()));
        return age.abs().toSeconds() >= PROGRESS_SECONDS || !news(stored).equals(news(next));
    }

    private static ObjectNode content(DestinationStatus status) {
        return JSON.convertValue(status, ObjectNode.class).without("updateTime");
    }

    private static ObjectNode news(DestinationStatus status) {
        ObjectNode news = content(status);
        news.findParents("lagSeconds").forEach(progress -> ((ObjectNode) progress).remove(PROGRESS_FIELDS));
        return news;
    }
}

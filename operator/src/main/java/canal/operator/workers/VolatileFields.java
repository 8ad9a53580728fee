package canal.operator.workers;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;

/** Separates the fields that change all the time, such as positions and lag, from those whose change matters. */
public final class VolatileFields {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();
    private static final List<String> FIELDS = List.of(
            "position",
            "gtidSet",
            "lagSeconds",
            "secondsUntilPurge",
            "table",
            "rows",
            "percent",
            "secondsLeft",
            "sharesConnection");

    private VolatileFields() {}

    /** Takes a report or a status. */
    public static ObjectNode leftOutOf(Record whole) {
        ObjectNode news = JSON.convertValue(whole, ObjectNode.class).without(List.of("summary", "updateTime"));
        FIELDS.forEach(field -> news.findParents(field).forEach(parent -> ((ObjectNode) parent).remove(field)));
        // A warning's message may hold a figure too.
        news.path("warnings").forEach(warning -> ((ObjectNode) warning).remove("message"));
        return news;
    }
}

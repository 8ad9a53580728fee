package canal.api;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The names that the operator and the workers of one destination agree on. A destination's name may be longer than
 * those of its objects, or hold dots; such a name is cut and ends in a hash of the whole.
 */
public record Names(String destination) {
    public static final String GROUP = "canal-operator.io";

    /** On every object of a destination. Its value is {@link #labelValue()}. */
    public static final String DESTINATION_LABEL = GROUP + "/destination";

    /** The leader sets this to {@link #LEADER} on its own pod and removes it from its peers. The Service selects it. */
    public static final String ROLE_LABEL = GROUP + "/role";

    public static final String LEADER = "leader";
    public static final String MANAGED_BY_LABEL = "app.kubernetes.io/managed-by";
    public static final String MANAGER = "canal-operator";

    /** Tells the checkpoint from its chunks, which the operator has no need to watch. */
    public static final String COMPONENT_LABEL = "app.kubernetes.io/component";

    /** On a pod: the manifest that it runs, which is mounted at {@link #MANIFEST_PATH}. */
    public static final String MANIFEST_ANNOTATION = GROUP + "/manifest";

    /** On a pod: a digest of the Secrets that it was started with, so that a change to one replaces it. */
    public static final String SECRETS_ANNOTATION = GROUP + "/secrets";

    /** On a pod: a digest of its account's annotations. Clouds act on those only when a pod is created. */
    public static final String ACCOUNT_ANNOTATION = GROUP + "/service-account";

    /** On a ServiceAccount: the destinations that may run as it, with commas between them, or * for all. */
    public static final String DESTINATIONS_ANNOTATION = GROUP + "/destinations";

    /** On the checkpoint ConfigMap: the store that holds the destination's state. */
    public static final String STORE_ANNOTATION = GROUP + "/store";

    /**
     * The checkpoint ConfigMap's only data key when it is new, with the value "true". A worker starts with no stored
     * state only if it finds this, and the first leader removes it.
     */
    public static final String FIRST_START_KEY = "firstStart";

    /** The data key that holds the checkpoint once a leader has stored one. */
    public static final String CHECKPOINT_KEY = "checkpoint";

    public static final String POD_NAME_ENV = "POD_NAME";
    public static final String POD_NAMESPACE_ENV = "POD_NAMESPACE";
    public static final String POD_UID_ENV = "POD_UID";
    public static final String POD_IP_ENV = "POD_IP";

    /** Either text or json. */
    public static final String LOG_FORMAT_ENV = "CANAL_LOG_FORMAT";

    public static final String CONTAINER = "worker";
    public static final String MANIFEST_PATH = "/etc/canal/manifest/destination.yaml";

    /** Holds one file for each key in use, at {@code <secret name>/<key>}. */
    public static final String SECRETS_PATH = "/etc/canal/secrets";

    /** Holds the token that {@code oauth.podToken} asks for. */
    public static final String POD_TOKEN_FOLDER = "/etc/canal/identity";

    public static final String POD_TOKEN_FILE = "token";

    public static final int HTTP_PORT = 8080;
    public static final String STATUS_PATH = "/status";
    public static final String HEALTH_PATH = "/healthz";
    public static final String READY_PATH = "/readyz";
    public static final String METRICS_PATH = "/metrics";

    /** RBAC grants by name, so the ConfigMaps that may hold chunks are a fixed set. */
    public static final int CHUNK_SLOTS = 128;

    private static final Pattern DNS_LABEL = Pattern.compile("[a-z]([-a-z0-9]*[a-z0-9])?");
    private static final int MAX_LABEL = 63;

    /** Kubernetes adds a dash and ten characters to a StatefulSet's name, and uses the result as a label value. */
    private static final int MAX_STATEFUL_SET = MAX_LABEL - 11;

    private static final int HASH_LENGTH = 10;

    public String labelValue() {
        return fitted("", MAX_LABEL);
    }

    /** Selects the destination's worker pods. */
    public Map<String, String> selector() {
        return Map.of(DESTINATION_LABEL, labelValue());
    }

    /** The labels of every object of the destination. */
    public Map<String, String> labels() {
        return Map.of(DESTINATION_LABEL, labelValue(), MANAGED_BY_LABEL, MANAGER);
    }

    public String service() {
        return fitted("", MAX_LABEL);
    }

    /** The StatefulSet, and its ServiceAccount, Role, RoleBinding and disruption budget. */
    public String workers() {
        return fitted("-worker", MAX_STATEFUL_SET);
    }

    public String pod(int ordinal) {
        return workers() + "-" + ordinal;
    }

    /** Every name that a worker pod can have, whatever the number of replicas. */
    public List<String> pods() {
        return IntStream.range(0, DestinationSpec.MAX_REPLICAS)
                .mapToObj(this::pod)
                .toList();
    }

    public String lease() {
        return fitted("-leader", MAX_LABEL);
    }

    public String checkpoint() {
        return fitted("-checkpoint", MAX_LABEL);
    }

    public String chunk(int slot) {
        return fitted("-chunk", MAX_LABEL) + "-" + slot;
    }

    public List<String> chunks() {
        return IntStream.range(0, CHUNK_SLOTS).mapToObj(this::chunk).toList();
    }

    /** The Secret that the operator generates for a tcp sink that names none. */
    public String credentials() {
        return fitted("-credentials", MAX_LABEL);
    }

    private String fitted(String suffix, int maxLength) {
        int room = maxLength - suffix.length();
        if (destination.length() <= room && DNS_LABEL.matcher(destination).matches()) {
            return destination + suffix;
        }
        String stem = (Character.isDigit(destination.charAt(0)) ? "d" : "") + destination.replace('.', '-');
        return stem.substring(0, Math.min(stem.length(), room - HASH_LENGTH - 1))
                + "-"
                + Hashes.sha256(destination).substring(0, HASH_LENGTH)
                + suffix;
    }
}

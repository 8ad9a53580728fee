package canal.worker.login;

import org.jspecify.annotations.Nullable;

/** @param sessionToken null for keys that do not expire */
record AwsKeys(String id, String secret, @Nullable String sessionToken) {
    @Override
    public String toString() {
        return "AWS keys";
    }
}

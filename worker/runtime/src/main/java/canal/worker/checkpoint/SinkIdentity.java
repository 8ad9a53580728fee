package canal.worker.checkpoint;

/**
 * What tells a sink from the others, also after its name has changed.
 *
 * @param name empty for {@code spec.sink}
 * @param digest of its settings
 */
public record SinkIdentity(String name, String kind, String digest) {
    /** The sink of a release that did not store which it had. */
    public static final SinkIdentity UNKNOWN = new SinkIdentity("", "", "");

    public boolean isListed() {
        return !name.isEmpty();
    }
}

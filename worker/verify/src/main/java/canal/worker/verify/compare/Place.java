package canal.worker.verify.compare;

/**
 * Where a change lies among the reads of a {@link Round}.
 *
 * @param isNew whether the source's read may have missed it
 * @param mayBeRead whether the source's read may have seen it
 * @param isApplied whether the target's read has seen it
 * @param isDelivered whether the sink gets it at all
 */
record Place(boolean isNew, boolean mayBeRead, boolean isApplied, boolean isDelivered) {

    /** Whether the two reads may differ by it until the target has gone on. */
    boolean isPending() {
        return mayBeRead && !isApplied && isDelivered;
    }
}

package canal.worker.state;

/** The right to lead, as won from a lease or a lock. Safe for use by several threads. */
public interface LeaseHandle {
    /** Once this is false, it stays false. */
    boolean isValid();

    /** Gives up the right to lead, at once and with no I/O. */
    void end();

    /** Gives up the right to lead, and frees the lease for another worker if the store can be reached. */
    void release();
}

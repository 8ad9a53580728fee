package canal.worker.capture;

/** Takes what is captured, in log order. Both calls wait while the stages behind are full. */
public interface Outlet {
    void accept(Captured captured);

    /** Passes on what has been gathered, without waiting for more. */
    void flush();
}

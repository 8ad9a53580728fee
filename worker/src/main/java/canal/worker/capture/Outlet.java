package canal.worker.capture;

/** Takes what is captured, in log order. Both calls wait while the stages behind are full. */
public interface Outlet {
    Outlet NONE = new Outlet() {
        @Override
        public void accept(Captured captured) {}

        @Override
        public void flush() {}
    };

    void accept(Captured captured);

    /** Passes on what has been gathered, without waiting for more. */
    void flush();
}

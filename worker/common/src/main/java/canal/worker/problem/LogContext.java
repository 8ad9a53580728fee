package canal.worker.problem;

/** Says which of several sinks a thread works for, so that the log can name it. New threads inherit that. */
public final class LogContext {
    private static final InheritableThreadLocal<String> SINK = new InheritableThreadLocal<>();

    private LogContext() {}

    public static void setSink(String name) {
        SINK.set(name);
    }

    /** Empty on a thread that works for the whole destination. */
    public static String sink() {
        String name = SINK.get();
        return name == null ? "" : name;
    }
}

package canal.worker.problem;

import com.google.common.base.Throwables;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A fault that a user can act on. The message is shown as it is: it names cause and remedy, and holds no secret. */
public final class Problem extends RuntimeException {
    private static final Pattern NATIVE_LIBRARIES = Pattern.compile("luben\\.zstd|xerial\\.snappy|jpountz");

    private final Reason reason;
    private final String message;

    public Problem(Reason reason, String message) {
        this(reason, message, null);
    }

    public Problem(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
        this.message = message;
    }

    public Reason reason() {
        return reason;
    }

    /** The same problem, with its binlog position before the message. */
    public Problem at(String position) {
        return new Problem(reason, "At " + position + ": " + message, getCause());
    }

    /** The same problem, with the name of one of several sinks before the message. */
    public Problem ofSink(String name) {
        return new Problem(reason, "Sink " + name + ": " + message, getCause());
    }

    /** Any exception that is not a {@link Problem} already is a bug in the worker. */
    public static Problem of(Throwable failure) {
        if (failure instanceof Problem problem) {
            return problem;
        }
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            if (cause instanceof OutOfMemoryError) {
                return outOfMemory();
            }
            if (isAboutNativeCode(cause)) {
                return new Problem(
                        Reason.INTERNAL_ERROR,
                        "The worker cannot load the native library for zstd, snappy or lz4. It is unpacked to %s, which must be writable and not mounted noexec. Name another folder with -Djava.io.tmpdir in JAVA_OPTS, and restart the worker."
                                .formatted(System.getProperty("java.io.tmpdir")));
            }
        }
        return new Problem(
                Reason.INTERNAL_ERROR,
                "The worker failed with %s. Nothing was lost. Please report this, with the worker's log."
                        .formatted(failure.getClass().getSimpleName()),
                failure);
    }

    /** The heap is half of the memory limit. */
    public static Problem outOfMemory() {
        long heapMib = Math.ceilDiv(Runtime.getRuntime().maxMemory(), 32L << 20) * 32;
        return new Problem(
                Reason.OUT_OF_MEMORY,
                "Table definitions, buffers and changes do not fit in this worker's heap of %d MiB. Nothing was lost. Raise the memory limit to %d MiB, or lower spec.bufferMiB, or let the account see fewer tables."
                        .formatted(heapMib, 8 * heapMib));
    }

    /**
     * Each library reports a failure to load differently, and from the second time on gives only the name of a class.
     */
    private static boolean isAboutNativeCode(Throwable failure) {
        return failure instanceof UnsatisfiedLinkError
                || (failure instanceof Error
                        && NATIVE_LIBRARIES
                                .matcher(failure + " " + Arrays.toString(failure.getStackTrace()))
                                .find());
    }

    @Override
    public String getMessage() {
        return message;
    }
}

package canal.worker.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import org.junit.jupiter.api.Test;

class HeapGrowthTest {
    private static final int GARBAGE_MIB = 600;

    @Test
    void garbageDoesNotGrowTheHeap() throws IOException {
        assertThat(largestHeapMib(24)).isLessThan(256);
    }

    @Test
    void liveDataStillDoes() throws IOException {
        assertThat(largestHeapMib(250)).isGreaterThan(256);
    }

    private static int largestHeapMib(int liveMib) throws IOException {
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseSerialGC",
                        "-XX:NewRatio=3",
                        "-Xms128m",
                        "-Xmx512m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        SlowSink.class.getName(),
                        Integer.toString(liveMib))
                .start();
        try (var output = jvm.inputReader()) {
            return Integer.parseInt(output.readLine());
        }
    }

    /** Keeps each mebibyte until it has been promoted, as a full change buffer does. */
    static final class SlowSink {
        private SlowSink() {}

        static void main(String[] arguments) {
            var ring = new ArrayDeque<byte[]>();
            long largest = 0;
            for (int i = 0; i < GARBAGE_MIB; i++) {
                ring.add(new byte[1 << 20]);
                if (ring.size() > Integer.parseInt(arguments[0])) {
                    ring.remove();
                }
                largest = Math.max(largest, Runtime.getRuntime().totalMemory());
                HeapGuard.collectIfGrown();
            }
            IO.println(largest >> 20);
        }
    }
}

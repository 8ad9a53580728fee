package canal.e2e.install;

import static org.assertj.core.api.Assertions.assertThat;

import canal.testbed.Child;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The launcher of {@code make dist}. Tagged because the quick target does not build it. */
@Tag("server")
class LauncherTest {
    private static final Path LAUNCHER = Tools.repository().resolve("dist/bin/canal-worker");

    @AutoClose
    private final Scratch folder = new Scratch("launcher");

    @Test
    void runsThroughLinksFromAnyFolderWithNoJavaInstalled() throws IOException {
        Files.createSymbolicLink(folder.resolve("first link"), LAUNCHER);
        Files.createSymbolicLink(folder.resolve("second"), Path.of("first link"));

        assertThat(folder.run(List.of("env", "JAVA_HOME=/nowhere", "./second", "--help")))
                .contains("canal-worker");
    }

    /** With {@code AOTMode=on}, the JVM refuses to start rather than go without its cache. */
    @Test
    void aCopyThatKeepsFileTimesUsesTheAheadOfTimeCache() {
        folder.run(List.of("cp", "-a", Tools.repository().resolve("dist").toString(), "copy"));

        assertThat(folder.run(List.of("env", "JAVA_OPTS=-XX:AOTMode=on", "copy/bin/canal-worker", "--help")))
                .contains("canal-worker");
    }

    @Test
    void aCopyThatLosesFileTimesRunsWithoutAComplaint() {
        folder.run(List.of("cp", "-r", Tools.repository().resolve("dist").toString(), "copy"));

        assertThat(folder.run(List.of("sh", "-c", "copy/bin/canal-worker --help 2>&1")))
                .isEqualTo(folder.run(List.of(LAUNCHER.toString(), "--help")));
    }

    @Test
    void becomesTheJvmSoThatSignalsReachIt() {
        var launch = new ProcessBuilder(LAUNCHER.toString(), "--help")
                .redirectOutput(folder.resolve("out").toFile());
        launch.environment().put("JAVA_OPTS", "-Xlog:gc:file=" + folder.resolve("%p.log"));

        try (var child = Child.start(launch)) {
            assertThat(child.awaitExit(Duration.ofMinutes(1))).isZero();
            assertThat(folder.resolve(child.process().pid() + ".log")).content().contains("Using Serial");
        }
    }

    @Test
    void javaOptsOverrideTheDefaultsAndTheJvmKeepsOffStandardOutput() {
        String script = "JAVA_OPTS='-Xmx100m -XX:+PrintFlagsFinal' \"$0\" --help 2>&1 >out";

        assertThat(folder.run(List.of("sh", "-c", script, LAUNCHER.toString())))
                .containsPattern(" MaxHeapSize += 104857600 ");
        assertThat(folder.read("out")).contains("canal-worker").doesNotContain("MaxHeapSize");
    }
}

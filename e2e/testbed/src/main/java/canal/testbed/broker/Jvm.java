package canal.testbed.broker;

import canal.testbed.Tools;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Commands for programs that {@code e2e/bin/tool} installs from Maven, each with its own class path. */
public final class Jvm {
    private Jvm() {}

    public static List<String> command(String tool, String... arguments) {
        Stream<String> java = Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-BytecodeVerificationRemote",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-cp",
                Tools.prefix(tool).resolve("lib/*").toString());
        return Stream.concat(java, Stream.of(arguments)).toList();
    }
}

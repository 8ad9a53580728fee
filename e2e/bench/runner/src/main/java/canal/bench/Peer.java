package canal.bench;

import canal.testbed.Child;
import canal.testbed.MysqlServer;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A reader other than the worker, in a fresh JVM with a class path of its own. */
final class Peer implements AutoCloseable {
    /** The collector with the best throughput, and far more heap than the worker gets. */
    private static final List<String> JVM = List.of(
            "-XX:+UseParallelGC",
            "-Xms1g",
            "-Xmx1g",
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow");

    private final Scratch scratch = new Scratch("peer");
    private final Child process;

    private Peer(Backlog backlog, String classPath, String mainClass, String... settings) {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JVM);
        command.addAll(List.of(
                "-Dbench.port=" + backlog.server().port(),
                "-Dbench.user=" + MysqlServer.CAPTURE_USER,
                "-Dbench.password=" + MysqlServer.CAPTURE_PASSWORD,
                "-Dbench.file=" + backlog.start().file(),
                "-Dbench.offset=" + backlog.start().offset(),
                "-Dbench.include=" + Backlog.INCLUDE));
        command.addAll(List.of(settings));
        command.addAll(List.of("-cp", classPath, mainClass));
        process = Child.start(new ProcessBuilder(command)
                .directory(scratch.resolve(".").toFile())
                .redirectOutput(scratch.resolve("stdout").toFile())
                .redirectError(scratch.resolve("stderr").toFile()));
    }

    static Peer drain(Backlog backlog) {
        String classPath =
                target("runner").resolve("classes") + ":" + Tools.repository().resolve("dist/lib/*");
        return new Peer(backlog, classPath, "canal.bench.SocketDrain");
    }

    static Peer canal(Backlog backlog, int port, boolean parallel) throws IOException {
        return new Peer(
                backlog,
                classPath("canal"),
                "canal.bench.canal.CanalPeer",
                "-Dbench.listen=" + port,
                "-Dbench.parallel=" + parallel);
    }

    static Peer debezium(Backlog backlog) throws IOException {
        return new Peer(backlog, classPath("debezium"), "canal.bench.debezium.DebeziumPeer");
    }

    Child process() {
        return process;
    }

    JsonLines output() {
        return new JsonLines(scratch.resolve("stdout"));
    }

    String log() {
        return scratch.read("stderr");
    }

    @Override
    public void close() {
        process.close();
        scratch.close();
    }

    private static String classPath(String module) throws IOException {
        return target(module).resolve("classes") + ":"
                + Files.readString(target(module).resolve("classpath"));
    }

    private static Path target(String module) {
        return Tools.repository().resolve("e2e/bench").resolve(module).resolve("target");
    }
}

package canal.bench;

import canal.testbed.Flavor;
import canal.testbed.MysqlOptions;
import canal.testbed.MysqlServer;
import canal.testbed.Scratch;
import canal.testbed.Tools;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/** An idle server whose binlog holds one workload. */
record Backlog(MysqlServer server, Content content) implements AutoCloseable {
    static final String INCLUDE = Changes.CAPTURED + "\\..*";

    private static final MysqlOptions OPTIONS = MysqlOptions.of(Flavor.MYSQL_8_0);

    /** @param rows all that were written, captured or not */
    record Content(MysqlServer.Position start, long bytes, long rows, Tally.Total captured) {}

    /** A new server, to which the caller may write. */
    static Backlog prepare(Workload workload, double size) throws SQLException {
        var server = MysqlServer.start(OPTIONS);
        return new Backlog(server, write(server, workload, size));
    }

    /** Writing a workload takes longer than all readers together, so its data is kept for later runs. */
    static Backlog kept(Workload workload, double size) throws SQLException, IOException {
        return kept(workload, size, OPTIONS.bindAddress());
    }

    static Backlog kept(Workload workload, double size, String bindAddress) throws SQLException, IOException {
        MysqlOptions options = OPTIONS.withBindAddress(bindAddress);
        String name = "%s-%s-%08x"
                .formatted(workload, size, workload.definitions(size).hashCode());
        Path folder = Tools.folder().resolve("backlogs").resolve(name.toLowerCase(Locale.ROOT));
        Path description = folder.resolve("content.json");
        var json = new ObjectMapper();
        if (Files.exists(description)) {
            var server = MysqlServer.startIn(options, folder.resolve("data"));
            return new Backlog(server, json.readValue(description.toFile(), Content.class));
        }
        try (var scratch = new Scratch("backlog")) {
            scratch.run(List.of("rm", "-rf", folder.toString()));
        }
        var server =
                MysqlServer.startIn(options, Files.createDirectories(folder).resolve("data"));
        Content content = write(server, workload, size);
        json.writeValue(description.toFile(), content);
        return new Backlog(server, content);
    }

    private static Content write(MysqlServer server, Workload workload, double size) throws SQLException {
        server.execute(workload.definitions(size).toArray(String[]::new));
        var start = server.position();
        try (Connection connection = server.connect()) {
            var changes = new Changes(connection);
            workload.write(changes, size);
            Tally captured = changes.finish();
            // A restart writes out the dirty pages, so that no reader competes with that.
            server.restart();
            long bytes = server.rows("SHOW BINARY LOGS").stream()
                    .mapToLong(file -> Long.parseLong(file.get(1)))
                    .sum();
            return new Content(start, bytes - start.offset(), changes.rows(), captured.total());
        }
    }

    MysqlServer.Position start() {
        return content.start();
    }

    long bytes() {
        return content.bytes();
    }

    long rows() {
        return content.rows();
    }

    Tally.Total captured() {
        return content.captured();
    }

    @Override
    public void close() {
        server.close();
    }
}

package canal.testbed;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A data folder that is initialised once and then copied, because initialising takes many times longer. */
final class DataTemplate {
    private static final String ACCOUNTS = """
            FLUSH PRIVILEGES;
            CREATE USER '%1$s'@'%%' IDENTIFIED BY '%2$s';
            GRANT ALL ON *.* TO '%1$s'@'%%' WITH GRANT OPTION;
            CREATE USER '%3$s'@'%%' IDENTIFIED BY '%4$s';
            GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO '%3$s'@'%%';
            """.formatted(
            MysqlServer.ADMIN_USER, MysqlServer.ADMIN_PASSWORD, MysqlServer.CAPTURE_USER, MysqlServer.CAPTURE_PASSWORD);

    private DataTemplate() {}

    /** Synchronized as well as locked, because a file lock keeps out other processes but not other threads. */
    static synchronized Path of(MysqlOptions options) {
        String name = "%s-%08x".formatted(options.flavor().label(), Objects.hash(options.storageFlags(), ACCOUNTS));
        Path templates = Tools.folder().resolve("data");
        Path template = templates.resolve(name);
        try {
            Files.createDirectories(templates);
            try (var lockFile = FileChannel.open(templates.resolve(name + ".lock"), CREATE, WRITE);
                    var _ = lockFile.lock()) {
                if (!Files.exists(template)) {
                    Path unfinished = templates.resolve(name + ".unfinished");
                    initialise(options, unfinished);
                    Files.move(unfinished, template);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return template;
    }

    private static void initialise(MysqlOptions options, Path data) throws IOException {
        Flavor flavor = options.flavor();
        try (var scratch = new Scratch("template")) {
            Path accounts = scratch.write("accounts.sql", ACCOUNTS);
            var command = new ArrayList<String>();
            command.add((flavor.isMariaDb() ? flavor.prefix().resolve("bin/mariadb-install-db") : flavor.server())
                    .toString());
            command.addAll(options.storageFlags());
            command.add("--datadir=" + data);
            command.addAll(
                    flavor.isMariaDb()
                            ? List.of("--skip-test-db", "--skip-name-resolve", "--extra-file=" + accounts)
                            : List.of("--initialize-insecure", "--init-file=" + accounts));
            scratch.run(List.of("rm", "-rf", data.toString()));
            scratch.run(command);
        }
        // Without this file, each copy makes up a UUID of its own.
        Files.deleteIfExists(data.resolve("auto.cnf"));
    }
}

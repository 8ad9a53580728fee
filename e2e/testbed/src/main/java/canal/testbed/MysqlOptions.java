package canal.testbed;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * How to start a server. Equal options name the same shared server.
 *
 * @param gtids ignored by MariaDB, which always logs them
 * @param flags given last, so they win
 */
public record MysqlOptions(
        Flavor flavor,
        boolean gtids,
        boolean fullRowMetadata,
        int lowerCaseTableNames,
        String bindAddress,
        List<String> flags) {

    public MysqlOptions {
        if (fullRowMetadata && flavor == Flavor.MYSQL_5_7) {
            throw new IllegalArgumentException("MySQL 5.7 has no binlog_row_metadata");
        }
        flags = List.copyOf(flags);
    }

    /** GTIDs on, the server's default row metadata, case-sensitive names, on loopback. */
    public static MysqlOptions of(Flavor flavor) {
        return new MysqlOptions(flavor, true, false, 0, "127.0.0.1", List.of());
    }

    public MysqlOptions withGtids(boolean on) {
        return new MysqlOptions(flavor, on, fullRowMetadata, lowerCaseTableNames, bindAddress, flags);
    }

    public MysqlOptions withFullRowMetadata(boolean on) {
        return new MysqlOptions(flavor, gtids, on, lowerCaseTableNames, bindAddress, flags);
    }

    public MysqlOptions withLowerCaseTableNames(int value) {
        return new MysqlOptions(flavor, gtids, fullRowMetadata, value, bindAddress, flags);
    }

    public MysqlOptions withBindAddress(String address) {
        return new MysqlOptions(flavor, gtids, fullRowMetadata, lowerCaseTableNames, address, flags);
    }

    /** Of MySQL's versions, only 8.0 has a keyring that one flag can load. */
    public MysqlOptions withEncryptedBinlog() {
        return flavor.isMariaDb()
                ? withFlags(
                        flavor.pluginFlag(),
                        "--plugin-load-add=file_key_management",
                        "--file-key-management-filename=" + Tools.repository().resolve("e2e/testbed/binlog.key"),
                        "--encrypt-binlog")
                : withFlags(
                        "--early-plugin-load=keyring_file.so", "--keyring-file-data=./keyring", "--binlog-encryption");
    }

    /** Adds flags such as {@code --binlog-checksum=NONE}. */
    public MysqlOptions withFlags(String... more) {
        List<String> all = Stream.concat(flags.stream(), Stream.of(more)).toList();
        return new MysqlOptions(flavor, gtids, fullRowMetadata, lowerCaseTableNames, bindAddress, all);
    }

    /** The flags that shape a data folder, which must be the same when it is made and when it is used. */
    List<String> storageFlags() {
        return List.of(
                "--no-defaults",
                "--basedir=" + flavor.prefix(),
                "--user=" + System.getProperty("user.name"),
                "--lower-case-table-names=" + lowerCaseTableNames,
                "--character-set-server=utf8mb4",
                "--collation-server=" + (isBeforeMysql8() ? "utf8mb4_general_ci" : "utf8mb4_0900_ai_ci"),
                isBeforeMysql8() ? "--innodb-log-file-size=32M" : "--innodb-redo-log-capacity=64M",
                "--innodb-buffer-pool-size=64M",
                "--innodb-doublewrite=0",
                "--innodb-flush-log-at-trx-commit=2",
                "--innodb-flush-method=nosync",
                "--innodb-use-native-aio=0",
                "--performance-schema=0");
    }

    List<String> serverFlags() {
        var all = new ArrayList<>(storageFlags());
        all.addAll(List.of(
                "--lc-messages-dir=" + flavor.prefix().resolve("share/mysql"),
                "--bind-address=" + bindAddress,
                "--skip-name-resolve",
                "--loose-mysqlx=0",
                // On few cores, threads that spin or hand work to each other only take time from the tests.
                "--loose-innodb-log-writer-threads=0",
                "--innodb-spin-wait-delay=0",
                "--innodb-sync-spin-loops=0",
                "--default-time-zone=+00:00",
                "--max-allowed-packet=1G",
                "--max-connect-errors=1000000",
                "--log-bin=binlog",
                "--relay-log=relay",
                "--binlog-format=ROW",
                "--sync-binlog=0"));
        if (gtids && !flavor.isMariaDb()) {
            all.addAll(List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON"));
        } else if (!flavor.isMariaDb()) {
            all.addAll(List.of("--gtid-mode=OFF", "--enforce-gtid-consistency=OFF"));
        }
        if (fullRowMetadata) {
            all.add("--binlog-row-metadata=FULL");
        }
        return all;
    }

    private boolean isBeforeMysql8() {
        return flavor == Flavor.MYSQL_5_7 || flavor.isMariaDb();
    }
}

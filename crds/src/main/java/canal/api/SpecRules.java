package canal.api;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules of the CRD, for a manifest that no API server has checked. */
public final class SpecRules {
    private final List<String> violations = new ArrayList<>();

    private SpecRules() {}

    /** One sentence for each broken rule, which names the field and the remedy. Empty for a valid spec. */
    public static List<String> violations(DestinationSpec spec) {
        return new SinkListRules(spec, SpecRules::withOneSink).violations();
    }

    private static List<String> withOneSink(DestinationSpec spec) {
        var rules = new SpecRules();
        rules.destination(spec);
        return List.copyOf(rules.violations);
    }

    private void destination(DestinationSpec spec) {
        range("spec.replicas", spec.replicas(), 0, DestinationSpec.MAX_REPLICAS);
        new SourceRules(this).check(spec);
        range("spec.rewindHours", spec.rewindHours(), 0, DestinationSpec.MAX_REWIND_HOURS);
        tables(spec.tables());
        range("spec.snapshot.parallelism", spec.snapshot().parallelism(), 1, SnapshotSpec.MAX_PARALLELISM);
        if (spec.snapshot().rowsPerSecond() != null) {
            range("spec.snapshot.rowsPerSecond", spec.snapshot().rowsPerSecond(), 1, SnapshotSpec.MAX_ROWS_PER_SECOND);
        }
        require(
                isZone(spec.timeZone()),
                "spec.timeZone",
                "give a zone such as UTC or Asia/Shanghai, or an offset such as +08:00");
        range("spec.bufferMiB", spec.bufferMiB(), 1, DestinationSpec.MAX_BUFFER_MIB);
        sink(spec.sink());
        state(spec.state());
        new LoginRules(this).check(spec);
        new PodRules(this).check("spec.pod", spec.pod());
    }

    void address(String path, MysqlAddress address) {
        if (text(path + ".host", address.host(), 253)) {
            require(matches(MysqlAddress.HOST, 253, address.host()), path + ".host", MysqlAddress.HOST_REMEDY);
        }
        Integer port = address.port();
        if (port != null) {
            range(path + ".port", port, 1, 65535);
            require(port == address.portNumber(), path + ".port", MysqlAddress.PORT_REMEDY);
        }
    }

    void account(String path, MysqlAccount account) {
        address(path, account);
        text(path + ".username", account.username(), 128);
        secretKey(path + ".passwordSecretRef", account.passwordSecretRef());
        tls(path + ".tls", account.tls());
    }

    void tls(String path, SourceTls tls) {
        boolean verifies = tls.mode() == SourceTls.Mode.VERIFY_CA || tls.mode() == SourceTls.Mode.VERIFY_IDENTITY;
        require(
                tls.caSecretRef() == null || verifies,
                path,
                "caSecretRef is only used to verify the server: set mode to VerifyCA or VerifyIdentity");
        require(
                tls.clientCertificateSecretRef() == null || tls.mode() != SourceTls.Mode.DISABLED,
                path,
                "clientCertificateSecretRef needs TLS: set mode to Required or stricter");
        secretKey(path + ".caSecretRef", tls.caSecretRef());
        secret(path + ".clientCertificateSecretRef", tls.clientCertificateSecretRef());
    }

    private void tables(TablesSpec tables) {
        each("spec.tables.include", tables.include(), this::pattern);
        each("spec.tables.exclude", tables.exclude(), this::pattern);
        new RowRules(this).check(tables);
        each("spec.tables.definitions", tables.definitions(), (path, definition) -> {
            table(path, definition.table());
            require(
                    matches(TablesSpec.PLACE, 533, definition.at()),
                    path + ".at",
                    "copy file:offset from the message of the stop");
            text(path + ".createTable", definition.createTable(), 131072);
        });
        once("spec.tables.columns", tables.columns().stream().map(TablesSpec.Columns::table));
        once("spec.tables.definitions", tables.definitions().stream().map(each -> each.table() + " at " + each.at()));
    }

    void table(String path, String table) {
        require(matches(TablesSpec.TABLE, 129, table), path + ".table", "name the table as schema.table");
    }

    void once(String path, Stream<String> tables) {
        var seen = new HashSet<String>();
        tables.forEach(table -> require(seen.add(table), path, table + " is listed twice: keep one entry"));
    }

    void pattern(String path, String pattern) {
        if (text(path, pattern, TablesSpec.MAX_PATTERN_LENGTH)) {
            try {
                Pattern.compile(pattern);
            } catch (PatternSyntaxException e) {
                refuse(path, e.getDescription() + " in " + pattern + ": give an RE2 pattern such as shop\\..*");
            }
        }
    }

    private void sink(SinkSpec sink) {
        SinkSpec.Tcp tcp = sink.tcp();
        require(sink.given().count() == 1, "spec.sink", SinkSpec.EXACTLY_ONE);
        sink.broker().ifPresent(new BrokerRules(this)::check);
        if (sink.stdout() != null) {
            new FormatRules(this).stdout("spec.sink.stdout", sink.stdout());
        }
        if (sink.mysql() != null) {
            mysql("spec.sink.mysql", sink.mysql());
        }
        if (sink.postgresql() != null) {
            new PostgresqlRules(this).check("spec.sink.postgresql", sink.postgresql());
        }
        if (sink.opensearch() != null) {
            new OpenSearchRules(this).check("spec.sink.opensearch", sink.opensearch());
        }
        if (sink.redis() != null) {
            new RedisRules(this).check("spec.sink.redis", sink.redis());
        }
        if (tcp != null) {
            range("spec.sink.tcp.port", tcp.port(), 1, 65535);
            range("spec.sink.tcp.stalledAfterSeconds", tcp.stalledAfterSeconds(), 1, SinkSpec.MAX_STALLED_SECONDS);
            require(
                    tcp.port() != Names.HTTP_PORT,
                    "spec.sink.tcp",
                    "port " + Names.HTTP_PORT + " serves the worker's health and status: choose another");
            require(
                    !tcp.anonymous() || tcp.credentialsSecretRef() == null,
                    "spec.sink.tcp",
                    "give either anonymous or credentialsSecretRef");
            secret("spec.sink.tcp.credentialsSecretRef", tcp.credentialsSecretRef());
            if (tcp.tls() != null) {
                secret("spec.sink.tcp.tls.certificateSecretRef", tcp.tls().certificateSecretRef());
                secretKey("spec.sink.tcp.tls.clientCaSecretRef", tcp.tls().clientCaSecretRef());
            }
        }
    }

    private void mysql(String path, MysqlSinkSpec mysql) {
        account(path, mysql);
        require(
                matches(MysqlSinkSpec.TABLE, 129, mysql.bookmarkTable()),
                path + ".bookmarkTable",
                "name the table as schema.table");
        range(path + ".connections", mysql.connections(), 1, MysqlSinkSpec.MAX_CONNECTIONS);
        if (mysql.deadLetters() != null) {
            range(path + ".deadLetters.limit", mysql.deadLetters().limit(), 1, Integer.MAX_VALUE);
            require(
                    matches(MysqlSinkSpec.TABLE, 255, mysql.deadLetterTable())
                            && !mysql.deadLetterTable().equals(mysql.bookmarkTable()),
                    path + ".deadLetters.to",
                    MysqlSinkSpec.LETTER_TABLE);
        }
        ConflictsSpec conflicts = mysql.conflicts();
        if (conflicts != null) {
            require(
                    (conflicts.resolve() == ConflictsSpec.Resolve.NEWEST) == (conflicts.column() != null),
                    path + ".conflicts.column",
                    ConflictsSpec.COLUMN_FOR_NEWEST);
            if (conflicts.column() != null) {
                text(path + ".conflicts.column", conflicts.column(), 64);
            }
            require(
                    mysql.deadLetters() == null || conflicts.resolve() == ConflictsSpec.Resolve.STOP,
                    path + ".conflicts",
                    ConflictsSpec.NO_LETTERS);
        }
        RenameRule.check(this, path + ".rename", mysql.rename());
    }

    private void state(StateSpec state) {
        range("spec.state.leaseSeconds", state.leaseSeconds(), 2, 600);
        StateSpec.Etcd etcd = state.etcd();
        if (etcd == null) {
            return;
        }
        require(state.kubernetes() == null, "spec.state", "give only one of kubernetes and etcd");
        require(
                state.deletionPolicy() == StateSpec.DeletionPolicy.RETAIN,
                "spec.state",
                "keys in etcd are never deleted with the destination: set deletionPolicy to Retain");
        require(
                !etcd.endpoints().isEmpty() && etcd.endpoints().size() <= 16,
                "spec.state.etcd.endpoints",
                "give 1 to 16 URLs");
        each(
                "spec.state.etcd.endpoints",
                etcd.endpoints(),
                (path, endpoint) -> require(
                        matches(StateSpec.Etcd.ENDPOINT, 512, endpoint),
                        path,
                        "give a URL such as https://etcd.infra.svc:2379"));
        text("spec.state.etcd.prefix", etcd.prefix(), 256);
        secretKey("spec.state.etcd.tls.caSecretRef", etcd.tls().caSecretRef());
        secret("spec.state.etcd.tls.clientCertificateSecretRef", etcd.tls().clientCertificateSecretRef());
        secret("spec.state.etcd.credentialsSecretRef", etcd.credentialsSecretRef());
    }

    void secretKey(String path, @Nullable SecretKeyRef ref) {
        if (ref != null) {
            secret(path, new SecretRef(ref.name()));
            require(
                    matches(SecretKeyRef.KEY, 253, ref.key()),
                    path + ".key",
                    "name a key of the Secret, in letters, digits, '-', '_' and '.'");
        }
    }

    void secret(String path, @Nullable SecretRef ref) {
        if (ref != null) {
            require(
                    matches(SecretRef.NAME, 253, ref.name()),
                    path + ".name",
                    "name a Secret, in lower-case letters, digits, '-' and '.'");
        }
    }

    <T> void each(String path, List<T> items, BiConsumer<String, T> check) {
        if (require(
                items.size() <= TablesSpec.MAX_ENTRIES, path, "give at most " + TablesSpec.MAX_ENTRIES + " entries")) {
            for (int i = 0; i < items.size(); i++) {
                check.accept(path + "[" + i + "]", items.get(i));
            }
        }
    }

    boolean text(String path, String value, int maxLength) {
        return require(!value.isEmpty(), path, "give a value")
                && require(length(value) <= maxLength, path, "use at most " + maxLength + " characters");
    }

    void range(String path, int value, int min, int max) {
        require(value >= min && value <= max, path, "give a number from " + min + " to " + max + ", not " + value);
    }

    boolean require(boolean holds, String path, String remedy) {
        if (!holds) {
            refuse(path, remedy);
        }
        return holds;
    }

    private void refuse(String path, String remedy) {
        violations.add(path + ": " + remedy);
    }

    static boolean matches(String pattern, int maxLength, String value) {
        return length(value) <= maxLength && Pattern.matches(pattern, value);
    }

    private static int length(String value) {
        return value.codePointCount(0, value.length());
    }

    private static boolean isZone(String zone) {
        return zone.equals("UTC")
                || Pattern.matches("[-+](0\\d|1[0-7]):[0-5]\\d", zone)
                || ZoneId.getAvailableZoneIds().contains(zone);
    }
}

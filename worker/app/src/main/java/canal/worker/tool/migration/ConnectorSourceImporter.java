package canal.worker.tool.migration;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Carries over a connector's server and account, where to go on in its log, and what is left to copy. */
final class ConnectorSourceImporter {
    private static final Pattern STRIMZI_SECRET =
            Pattern.compile("\\$\\{secrets?:(?:([-\\w.]+)/)?([-\\w.]+):([-\\w.]+)}");
    private static final String MODE = "snapshot.mode";

    /** The names of MySQL's driver, and then of MariaDB's. */
    private static final Map<String, String> TLS_MODES = Map.of(
            "disabled", "Disabled",
            "preferred", "Preferred",
            "required", "Required",
            "verify_ca", "VerifyCA",
            "verify_identity", "VerifyIdentity",
            "disable", "Disabled",
            "trust", "Required",
            "verify-ca", "VerifyCA",
            "verify-full", "VerifyIdentity");

    /** What a connector does when it has no offset. */
    private enum Beginning {
        COPY,
        COPY_AT_EVERY_START,
        END_OF_LOG,
        START_OF_LOG,
        NEEDS_OFFSET
    }

    private static final Map<String, Beginning> MODES = Map.of(
            "initial", Beginning.COPY,
            "when_needed", Beginning.COPY,
            "always", Beginning.COPY_AT_EVERY_START,
            "no_data", Beginning.END_OF_LOG,
            "schema_only", Beginning.END_OF_LOG,
            "never", Beginning.START_OF_LOG,
            "recovery", Beginning.NEEDS_OFFSET,
            "schema_only_recovery", Beginning.NEEDS_OFFSET);

    private final ConnectorSettings settings;
    private final DestinationDraft draft;
    private final ObjectNode source;

    ConnectorSourceImporter(ConnectorSettings settings, DestinationDraft draft) {
        this.settings = settings;
        this.draft = draft;
        this.source = draft.spec().withArrayProperty("sources").addObject();
    }

    void carryOver(@Nullable ConnectorOffset offset) {
        account();
        Beginning beginning = beginning();
        if (offset == null) {
            begin(beginning);
        } else {
            resume(offset, beginning);
            finishCopies(offset, beginning);
        }
    }

    private void account() {
        source.put("host", required("database.hostname", "host"))
                .put("port", settings.number("database.port").orElse(3306L))
                .put("username", required("database.user", "username"));
        settings.raw("database.password").ifPresent(this::password);
        settings.choice("database.ssl.mode", TLS_MODES)
                .ifPresent(mode -> source.putObject("tls").put("mode", mode));
        keyStore("database.ssl.truststore", "caSecretRef");
        keyStore("database.ssl.keystore", "clientCertificateSecretRef");
    }

    private String required(String key, String field) {
        Optional<String> value = settings.raw(key).filter(text -> !ConnectorSettings.refersElsewhere(text));
        if (value.isEmpty()) {
            draft.toDo("%s is missing, or comes from a config provider or the environment. Write it in sources[0].%s."
                    .formatted(key, field));
        }
        return value.orElse("unknown").strip();
    }

    private void password(String password) {
        ObjectNode reference = source.putObject("passwordSecretRef");
        Matcher secret = STRIMZI_SECRET.matcher(password.strip());
        if (secret.matches()) {
            reference.put("name", secret.group(2)).put("key", secret.group(3));
            draft.note("The password stays in the Secret %s, which must be in the destination's namespace."
                    .formatted(secret.group(2)));
        } else {
            String name = ConnectorSecrets.add(draft, "mysql", "database.password", Map.of("password", password));
            reference.put("name", name).put("key", "password");
        }
    }

    private void keyStore(String key, String field) {
        var _ = settings.raw(key + ".password");
        if (settings.raw(key).isPresent()) {
            draft.toDo("%s is a Java key store. Put it in a Secret as PEM, and name that in tls.%s."
                    .formatted(key, field));
        }
    }

    private Beginning beginning() {
        String mode = settings.text(MODE).orElse("");
        if (mode.equalsIgnoreCase("configuration_based")) {
            boolean copies = settings.flag(MODE + ".configuration.based.snapshot.data", false);
            if (!settings.flag(MODE + ".configuration.based.start.stream", false)) {
                settings.refuse(MODE, "streams no changes, and a destination always does. Choose initial if it should");
            }
            return copies ? Beginning.COPY : Beginning.END_OF_LOG;
        }
        if (mode.equalsIgnoreCase("initial_only") || mode.equalsIgnoreCase("custom")) {
            settings.refuse(
                    MODE,
                    "may stream no changes, and a destination always does. Choose initial or no_data if it should");
            return Beginning.COPY;
        }
        if (mode.equalsIgnoreCase("when_needed")) {
            draft.note(
                    "With snapshot.mode when_needed, Debezium copies anew if its binlog is purged. Here the stream stops, and says what to do.");
        }
        return settings.choice(MODE, MODES).orElse(Beginning.COPY);
    }

    private void begin(Beginning beginning) {
        switch (beginning) {
            case COPY, COPY_AT_EVERY_START -> copy("With no offset, it copies the tables, as snapshot.mode says.");
            case END_OF_LOG -> draft.remark("With no offset, it starts at the end of the log, as snapshot.mode says.");
            case START_OF_LOG -> {
                source.putObject("start").put("from", "Earliest");
                draft.remark("With no offset, it starts at the oldest binlog, as snapshot.mode says.");
            }
            case NEEDS_OFFSET ->
                settings.refuse(MODE, "needs an offset. Give it with --offset, or choose another mode");
        }
    }

    /** A GTID set holds on any server of the group, where a file's name and offset hold on one alone. */
    private void resume(ConnectorOffset offset, Beginning beginning) {
        boolean filtered = settings.flag("gtid.ignore.on.recovery", false)
                || settings.has("gtid.source.includes")
                || settings.has("gtid.source.excludes");
        Optional<String> gtids =
                offset.exactGtidSet(beginning == Beginning.START_OF_LOG).filter(_ -> !filtered);
        ObjectNode start = source.putObject("start");
        if (gtids.isPresent()) {
            start.put("gtidSet", gtids.get());
        } else {
            start.put("file", offset.file()).put("offset", Math.max(4, offset.position()));
        }
        if (gtids.isEmpty() && offset.hasGtids()) {
            draft.note(
                    "The offset's GTID set may be partial, so its file and position are used. Check that host is still the server that Debezium read.");
        }
        draft.remark("It goes on from Debezium's offset, %s:%d.%s"
                .formatted(
                        offset.file(),
                        offset.position(),
                        offset.isInsideTransaction()
                                ? " The transaction there is sent whole, so consumers get some of its rows again."
                                : ""));
    }

    /** The stream starts at the offset all the same, so that consumers learn of deletes among the rows that they have. */
    private void finishCopies(ConnectorOffset offset, Beginning beginning) {
        ConnectorOffset.Copy unfinished = offset.unfinishedCopy();
        if (beginning == Beginning.COPY_AT_EVERY_START) {
            copy("snapshot.mode is always, so the tables are copied. Here that happens once, and not at each start.");
        } else if (unfinished == ConnectorOffset.Copy.INITIAL && beginning == Beginning.COPY) {
            copy("Debezium stopped in its first snapshot, so the tables are copied again.");
        } else if (unfinished == ConnectorOffset.Copy.BLOCKING) {
            draft.toDo(
                    "Debezium stopped in a blocking snapshot, and the offset does not say of which tables. Add a backfill of them to operations.");
        }
        List<String> tables = offset.incrementalTables();
        if (offset.hasIncrementalCondition()) {
            draft.toDo(
                    "An incremental snapshot of %s is unfinished, and has a condition. Add a backfill to operations if all rows may be sent."
                            .formatted(String.join(", ", tables)));
        } else if (!tables.isEmpty()) {
            backfill(
                    "incremental-snapshot",
                    tables.stream().map(NamePattern::quote).toList());
            draft.note("An incremental snapshot is unfinished, so a backfill copies its tables from their first row.");
        }
    }

    private void copy(String why) {
        draft.note(why);
        List<NamePattern> chosen = ConnectorTables.patterns(settings, "snapshot.include.collection.list");
        if (chosen.isEmpty()) {
            draft.spec().putObject("snapshot").put("mode", "Initial");
        } else {
            backfill("first-snapshot", chosen.stream().map(NamePattern::text).toList());
        }
        if (settings.has("snapshot.select.statement.overrides")) {
            settings.refuse(
                    "snapshot.select.statement.overrides",
                    "keeps rows or columns out of a copy, which would now have them all. Let Debezium finish its snapshot, or put the conditions in tables.rows");
        }
    }

    private void backfill(String name, List<String> tables) {
        ObjectNode operation = draft.spec().withArrayProperty("operations").addObject();
        tables.forEach(operation.put("name", name).putObject("backfill").putArray("tables")::add);
    }
}

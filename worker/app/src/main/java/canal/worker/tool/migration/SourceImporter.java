package canal.worker.tool.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.api.FailoverSpec;
import canal.worker.tool.migration.CanalCursors.CanalCursor;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.spec.X509EncodedKeySpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import javax.crypto.Cipher;

/** Carries over the servers, their account, and the position at which to resume in each. */
final class SourceImporter {
    private static final String PREFIX = "canal.instance.";
    private static final Map<String, String> TLS_MODES = Map.of(
            "DISABLED", "Disabled",
            "PREFERRED", "Preferred",
            "REQUIRED", "Required",
            "VERIFY_CA", "VerifyCA",
            "VERIFY_IDENTITY", "VerifyIdentity");

    /** @param number the digits after "master" and "standby" in its keys, which are empty outside a group */
    private record Pair(String number, ServerAddress master, Optional<ServerAddress> standby) {}

    private final InstanceSettings settings;
    private final DestinationDraft draft;
    private final Optional<CanalCursor> cursor;
    private final List<Pair> pairs = new ArrayList<>();

    SourceImporter(InstanceSettings settings, DestinationDraft draft, CanalCursors cursors, String layout) {
        this.settings = settings;
        this.draft = draft;
        this.cursor = cursors.earliest();
        boolean group = settings.has(PREFIX + "master1.address")
                && (layout.contains("group") || !settings.has(PREFIX + "master.address"));
        List<String> numbers = !group
                ? List.of("")
                : settings.unasked().stream()
                        .filter(key -> key.matches("canal\\.instance\\.master\\d+\\.address"))
                        .map(key -> key.replaceAll("\\D", ""))
                        .toList();
        for (String number : numbers) {
            String key = PREFIX + "master" + number + ".address";
            ServerAddress master = ServerAddress.of(settings, key)
                    .orElseThrow(() -> InstanceSettings.invalid(
                            key, "is not set. Set it, or give it with -D" + key + "=HOST:PORT"));
            pairs.add(new Pair(number, master, ServerAddress.of(settings, PREFIX + "standby" + number + ".address")));
        }
        if (cursors.cursors().size() > 1) {
            draft.note(
                    "Of %d clients' cursors the earliest is used, so the others get some changes again. Connect them all before any acknowledges."
                            .formatted(cursors.cursors().size()));
        }
    }

    void carryOver() {
        String username = settings.text(PREFIX + "dbUsername").orElse("canal");
        Optional<String> secret = password().map(password -> draft.secret("mysql", Map.of("password", password)));
        for (Pair pair : pairs) {
            boolean switched = cursor.filter(
                            at -> pair.standby().filter(at.server()::isSameAs).isPresent())
                    .isPresent();
            ServerAddress active = switched ? pair.standby().orElseThrow() : pair.master();
            ObjectNode source = draft.spec().withArrayProperty("sources").addObject();
            if (!pair.number().isEmpty()) {
                source.put("name", "master" + pair.number());
            }
            source.put("host", active.host()).put("port", active.port()).put("username", username);
            secret.ifPresent(name ->
                    source.putObject("passwordSecretRef").put("name", name).put("key", "password"));
            tls(source, PREFIX + (switched ? "standby" : "master") + pair.number() + ".");
            start(source, pair, active);
            (switched ? Optional.of(pair.master()) : pair.standby()).ifPresent(other -> standby(source, other));
            if (switched) {
                draft.note("Canal had switched to its standby, %s, so that is the source.".formatted(active));
            }
            if (active.isLoopback()) {
                draft.note("%s is Canal's own machine. For a cluster, give host the server's name there."
                        .formatted(active));
            }
        }
    }

    private void start(ObjectNode source, Pair pair, ServerAddress active) {
        boolean byGtid = settings.flag(PREFIX + "gtidon", false);
        if (cursor.isEmpty()) {
            configuredStart(source, PREFIX + "master" + pair.number() + ".", byGtid);
            return;
        }
        CanalCursor at = cursor.get();
        boolean alone = pairs.size() == 1;
        ObjectNode start = source.putObject("start");
        if (byGtid && alone && !at.gtids().isEmpty()) {
            start.put("gtidSet", at.gtids());
            draft.remark("It goes on after the GTID set of Canal's cursor, which lies at %s:%d."
                    .formatted(at.file(), at.offset()));
        } else if (active.isSameAs(at.server())
                || (alone && pair.standby().isEmpty() && active.mayBeNamed(at.server()))) {
            start.put("file", at.file()).put("offset", at.offset());
            draft.remark("It goes on with the transaction at Canal's cursor, %s:%d, which consumers may get again."
                    .formatted(at.file(), at.offset()));
            if (!active.isSameAs(at.server())) {
                draft.note("The cursor names %s, which is taken to be %s. Check that its server_id is %d."
                        .formatted(at.server(), active, at.serverId()));
            }
        } else {
            Instant time = Instant.ofEpochMilli(at.epochMillis()).minusSeconds(fallbackSeconds());
            start.put("time", time.toString());
            String finding =
                    "Canal's cursor belongs to %s, so %s starts %d s before the cursor's time, as it would in Canal."
                            .formatted(at.server(), active, fallbackSeconds());
            if (alone) {
                draft.note(finding);
            } else {
                draft.toDo(finding + " If Canal lagged further behind on this source, give it an earlier time.");
            }
        }
    }

    private void configuredStart(ObjectNode source, String prefix, boolean byGtid) {
        Optional<String> gtids = byGtid ? settings.text(prefix + "gtid") : Optional.empty();
        if (gtids.isPresent()) {
            source.putObject("start").put("gtidSet", gtids.get());
        } else if (settings.has(prefix + "journal.name")
                && (settings.has(prefix + "position") || !settings.has(prefix + "timestamp"))) {
            source.putObject("start")
                    .put("file", settings.text(prefix + "journal.name").orElse(""))
                    .put(
                            "offset",
                            Math.max(4, settings.number(prefix + "position").orElse(0L)));
        } else {
            settings.number(prefix + "timestamp")
                    .filter(millis -> millis > 0)
                    .ifPresent(millis -> source.putObject("start")
                            .put("time", Instant.ofEpochMilli(millis).toString()));
        }
        if (source.has("start")) {
            draft.remark("With no cursor, it starts where the settings say.");
        } else {
            draft.note(
                    "With no cursor, it starts at the end of the log. To miss nothing, start it before you stop Canal.");
        }
    }

    private void standby(ObjectNode source, ServerAddress standby) {
        boolean probes = settings.flag(PREFIX + "detecting.enable", false);
        if (!settings.flag(PREFIX + "detecting.heartbeatHaEnable", false) || !probes) {
            draft.note(
                    "Not carried over: the standby %s, to which Canal never switches without detecting.enable and detecting.heartbeatHaEnable. To fail over, list it under standbys."
                            .formatted(standby));
            return;
        }
        long failures = settings.number(PREFIX + "detecting.retry.threshold").orElse(3L) + 1;
        long seconds = settings.number(PREFIX + "detecting.interval.time").orElse(3L);
        source.putArray("standbys").addObject().put("host", standby.host()).put("port", standby.port());
        // Our probes are a second apart, so their number is the time that Canal waited.
        source.putObject("failover")
                .put("afterProbes", (int) Math.clamp((double) failures * seconds, 1, FailoverSpec.MAX_PROBES))
                .put("rewindSeconds", fallbackSeconds());
    }

    private long fallbackSeconds() {
        return Math.min(settings.number(PREFIX + "fallbackIntervalInSeconds").orElse(60L), Integer.MAX_VALUE);
    }

    private void tls(ObjectNode source, String prefix) {
        settings.text(prefix + "sslMode")
                .ifPresent(mode -> source.putObject("tls")
                        .put("mode", TLS_MODES.getOrDefault(mode.toUpperCase(Locale.ROOT), mode)));
        Map.of("trust", "caSecretRef", "client", "clientCertificateSecretRef").entrySet().stream()
                .sorted(Map.Entry.comparingByKey())
                .forEach(store -> {
                    String key = prefix + store.getKey() + "CertificateKeyStoreUrl";
                    if (settings.text(key).isPresent()) {
                        draft.toDo("%s is a Java key store. Put it in a Secret as PEM, and name that in tls.%s."
                                .formatted(key, store.getValue()));
                    }
                });
    }

    private Optional<String> password() {
        Optional<String> password = settings.exactly(PREFIX + "dbPassword");
        if (settings.flag(PREFIX + "enableDruid", false)) {
            return password.map(this::decrypted);
        }
        if (password.filter(text -> !text.equals(text.strip())).isPresent()) {
            draft.note("dbPassword ends in a space, which is kept, as Canal keeps it.");
        }
        return password;
    }

    /** Druid encrypts with the private key, and leaves the public one in the file. */
    private String decrypted(String ciphertext) {
        try {
            Base64.Decoder base64 = Base64.getDecoder();
            byte[] key = base64.decode(settings.text(PREFIX + "pwdPublicKey").orElse(""));
            Cipher rsa = Cipher.getInstance("RSA/ECB/PKCS1Padding");
            rsa.init(Cipher.DECRYPT_MODE, KeyFactory.getInstance("RSA").generatePublic(new X509EncodedKeySpec(key)));
            return new String(rsa.doFinal(base64.decode(ciphertext.strip())), UTF_8);
        } catch (GeneralSecurityException | IllegalArgumentException _) {
            throw InstanceSettings.invalid(
                    PREFIX + "dbPassword",
                    "cannot be decrypted with pwdPublicKey. Correct the key, or write the password out and turn enableDruid off");
        }
    }
}

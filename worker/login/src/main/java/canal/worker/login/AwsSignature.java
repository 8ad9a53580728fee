package canal.worker.login;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.escape.Escaper;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.common.net.PercentEscaper;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Signature Version 4, for the one request that logins need: a GET of a host's root, signed in its query. */
record AwsSignature(AwsKeys keys, AwsRegion region, String service, Instant time) {
    private static final String ALGORITHM = "AWS4-HMAC-SHA256";
    private static final String SECONDS_VALID = "900";
    private static final Escaper ESCAPER = new PercentEscaper("-_.~", false);
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    /** The signed URL, without its scheme. */
    String sign(String host, Map<String, String> parameters) {
        String stamp = TIME.format(time);
        List<String> scope = List.of(stamp.substring(0, 8), region.name(), service, "aws4_request");

        var all = new TreeMap<>(parameters);
        all.put("X-Amz-Algorithm", ALGORITHM);
        all.put("X-Amz-Credential", keys.id() + "/" + String.join("/", scope));
        all.put("X-Amz-Date", stamp);
        all.put("X-Amz-Expires", SECONDS_VALID);
        all.put("X-Amz-SignedHeaders", "host");
        String session = keys.sessionToken();
        if (session != null && !session.isEmpty()) {
            all.put("X-Amz-Security-Token", session);
        }
        String query = all.entrySet().stream()
                .map(parameter -> parameter.getKey() + "=" + ESCAPER.escape(parameter.getValue()))
                .collect(joining("&"));

        String request = String.join("\n", "GET", "/", query, "host:" + host, "", "host", sha256(""));
        byte[] key = ("AWS4" + keys.secret()).getBytes(UTF_8);
        for (String part : scope) {
            key = hmac(key, part).asBytes();
        }
        HashCode signature = hmac(key, String.join("\n", ALGORITHM, stamp, String.join("/", scope), sha256(request)));
        return host + "/?" + query + "&X-Amz-Signature=" + signature;
    }

    private static String sha256(String text) {
        return Hashing.sha256().hashString(text, UTF_8).toString();
    }

    private static HashCode hmac(byte[] key, String text) {
        return Hashing.hmacSha256(key).hashString(text, UTF_8);
    }
}

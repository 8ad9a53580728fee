package canal.worker.bytes;

import java.util.Base64;
import java.util.HexFormat;

/** Keys in PEM. */
public final class Pem {
    private Pem() {}

    public static byte[] body(String pem) {
        return Base64.getMimeDecoder().decode(pem.replaceAll("-----[A-Z ]+-----", ""));
    }

    /** MySQL and cert-manager both write bare RSA keys, which the JDK reads only inside this envelope. */
    public static String asPkcs8(String keyPem) {
        if (!keyPem.contains("BEGIN RSA PRIVATE KEY")) {
            return keyPem;
        }
        byte[] key = body(keyPem);
        String envelope = "3082%04x020100300d06092a864886f70d01010105000482%04x".formatted(key.length + 22, key.length);
        var wrapped = new ByteWriter();
        wrapped.put(HexFormat.of().parseHex(envelope));
        wrapped.put(key);
        return "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
                .formatted(Base64.getEncoder().encodeToString(wrapped.toByteArray()));
    }
}

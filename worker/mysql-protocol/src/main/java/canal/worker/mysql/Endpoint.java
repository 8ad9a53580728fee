package canal.worker.mysql;

/** Where a server is, and how to log in to it. */
public record Endpoint(String host, int port, String username, Password password, TlsSettings tls) {
    public Endpoint {
        boolean verified = tls.mode() == TlsSettings.Mode.VERIFY_CA || tls.mode() == TlsSettings.Mode.VERIFY_IDENTITY;
        if (password instanceof Password.Token && !verified) {
            throw new IllegalArgumentException("A token may be sent only to a server that TLS has verified");
        }
    }

    public Endpoint(String host, int port, String username, String password, TlsSettings tls) {
        this(host, port, username, new Password.Fixed(password), tls);
    }

    /** What to show on one new connection. */
    String nextPassword() {
        return switch (password) {
            case Password.Fixed fixed -> fixed.text();
            case Password.Token token -> token.issue(host, port, username);
        };
    }

    boolean usesTokens() {
        return password instanceof Password.Token;
    }

    /** Host and port, as messages show them. */
    public String address() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    @Override
    public String toString() {
        return username + "@" + address();
    }
}

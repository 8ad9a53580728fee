package canal.worker.mysql;

/** What an account logs in with. */
public sealed interface Password {
    record Fixed(String text) implements Password {
        @Override
        public String toString() {
            return "a password";
        }
    }

    /** A token that is made for each connection. The server needs it in clear text, so it must be verified first. */
    @FunctionalInterface
    non-sealed interface Token extends Password {
        String issue(String host, int port, String username);
    }
}

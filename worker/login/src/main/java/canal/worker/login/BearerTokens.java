package canal.worker.login;

/** Gives each new connection a token that is valid now. */
public interface BearerTokens {
    /** Throws a {@link canal.worker.problem.Problem} if there is none to be had. */
    String next();

    /** Called when a server has refused a token, so that it is not shown again until it expires. */
    void refused();
}

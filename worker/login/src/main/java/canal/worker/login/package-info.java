/**
 * Gets the short-lived tokens that managed services take in place of passwords: OAuth's, and those that AWS IAM signs.
 *
 * <p>Any thread may ask for a token, and waits while it is fetched. Nothing here starts a lasting thread, and nothing is
 * loaded unless a spec asks for such a login. No message and no {@code toString} holds a token or a key.
 */
@NullMarked
package canal.worker.login;

import org.jspecify.annotations.NullMarked;

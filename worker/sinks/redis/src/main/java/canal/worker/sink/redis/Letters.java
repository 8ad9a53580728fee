package canal.worker.sink.redis;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.sink.DeadLetter;
import canal.worker.sink.DeadLetters;
import canal.worker.sink.LetterDraft;
import canal.worker.sink.SinkBatch;
import canal.worker.sink.SinkTerm;
import canal.worker.sink.redis.client.Commands;
import canal.worker.sink.redis.client.Raw;
import canal.worker.sink.redis.client.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What becomes of a refused row: it stops the stream, or on request goes to a stream of dead letters. */
final class Letters {
    private static final int PAGE = 20;

    private final SinkTerm term;
    private final Server server;
    private final RowStore store;
    private final String key;
    private final @Nullable DeadLetters letters;

    Letters(RedisSettings settings, SinkTerm term, Server server, RowStore store) {
        this.term = term;
        this.server = server;
        this.store = store;
        this.key = settings.lettersKey();
        this.letters = settings.deadLetters() == null
                ? null
                : new DeadLetters(term, settings.deadLetters().limit());
    }

    /** @param refusedKey only the letter or the worker's log gets it, since it holds values */
    void refuse(SinkBatch batch, int index, @Nullable LetterDraft draft, String why, String refusedKey) {
        String detail = "The key is " + Raw.text(refusedKey);
        if (letters == null || draft == null) {
            term.addFailureDetail(detail);
            throw new Problem(Reason.CHANGE_NOT_APPLIED, why)
                    .at(batch.position(index).toString());
        }
        DeadLetter letter = letters.refuse(batch, index, draft, why + " " + detail);
        store.append(Commands.of(
                "XADD",
                key,
                "*",
                "id",
                letter.id(),
                "stream",
                letter.stream(),
                "round",
                "" + letter.round(),
                "letter",
                Raw.of(letter.json())));
    }

    /** Call it before each commit. */
    void store() throws InterruptedException {
        if (letters != null) {
            letters.store();
        }
    }

    void removeBefore(int round) {
        String from = "-";
        while (true) {
            var page = new ArrayList<Object>();
            server.ask(
                    List.of(Commands.of("XRANGE", key, from, "+", "COUNT", "" + PAGE)),
                    (_, reply) -> page.addAll(Raw.elements(reply)));
            for (Object entry : page) {
                String id = Raw.ofReply(Raw.elements(entry).getFirst());
                Map<String, String> fields = Raw.pairs(Raw.elements(entry).getLast());
                if (term.streamId().equals(fields.get("stream"))
                        && Integer.parseInt(fields.getOrDefault("round", "0")) < round) {
                    store.addOwn(Commands.of("XDEL", key, id));
                }
                from = "(" + id;
            }
            store.send();
            if (page.size() < PAGE) {
                return;
            }
        }
    }
}

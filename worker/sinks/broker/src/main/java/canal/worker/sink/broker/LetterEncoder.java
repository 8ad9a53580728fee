package canal.worker.sink.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.Change;
import canal.worker.change.Encoder;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.RowsEvent;
import canal.worker.sink.LetterDraft;
import canal.worker.sink.route.MessageFrames;
import com.google.common.primitives.Ints;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Sets aside the rows of which a format can make no message: those that are too large, and those with a value that it
 * cannot show. All else that a broker or a registry refuses concerns a topic, a table or the connection.
 */
final class LetterEncoder implements Encoder {
    /** In place of a partition, on a frame whose value is a draft and then the reason. {@link LetterTopic} replaces it. */
    static final int DRAFT = Integer.MIN_VALUE;

    private static final byte[] NOTHING = {};

    private final Encoder encoder;
    private final RowReader rows;
    private final LetterDraft.Writer drafts = new LetterDraft.Writer();

    LetterEncoder(Encoder encoder, ZoneId zone) {
        this.encoder = encoder;
        this.rows = new RowReader(zone);
    }

    @Override
    public int encode(Change change, long messageId, ByteWriter out) {
        int start = out.length();
        try {
            return encoder.encode(change, messageId, out);
        } catch (Problem problem) {
            if (!(change instanceof Change.Rows event) || !mayBeAboutARow(problem)) {
                throw problem;
            }
            out.truncate(start);
            try {
                return new Triage(event, messageId, out).encode();
            } finally {
                rows.release();
            }
        }
    }

    private static boolean mayBeAboutARow(Problem problem) {
        return problem.reason() == Reason.MESSAGE_TOO_LARGE || problem.reason() == Reason.VALUE_DOES_NOT_FIT;
    }

    /** Tries each row of one event by itself, and then writes all that can be sent in one go, so that it is numbered right. */
    private final class Triage {
        private final Change.Rows change;
        private final RowsEvent event;
        private final long messageId;
        private final ByteWriter out;
        private final List<RowsEvent> sent = new ArrayList<>();
        private final List<Integer> run = new ArrayList<>();

        /** The reasons, by the offset of the row. */
        private final Map<Integer, String> refused = new LinkedHashMap<>();

        Triage(Change.Rows change, long messageId, ByteWriter out) {
            this.change = change;
            this.event = change.event();
            this.messageId = messageId;
            this.out = out;
        }

        int encode() {
            rows.open(event);
            while (rows.next()) {
                int offset = rows.offset();
                refusalOf(rows.part(event, event.operation(), new int[] {offset}))
                        .ifPresentOrElse(this::setAside, () -> run.add(offset));
            }
            endRun();
            int count = sent.stream().mapToInt(this::write).sum();
            refused.forEach((offset, reason) -> {
                rows.moveTo(offset);
                MessageFrames.writeHeaders(Map.of(), out);
                int value = MessageFrames.open(NOTHING, DRAFT, NOTHING, 0, out);
                drafts.write(change, rows, out);
                out.put(reason.getBytes(UTF_8));
                MessageFrames.close(value, out);
            });
            return count;
        }

        private void setAside(Problem problem) {
            RowOperation operation = event.operation();
            boolean whole = (operation == RowOperation.INSERT || rows.before().isComplete())
                    && (operation == RowOperation.DELETE || rows.after().isComplete());
            if (problem.reason() == Reason.VALUE_DOES_NOT_FIT && !whole) {
                // The server's binlog_row_image is to blame, and every row would follow.
                throw problem;
            }
            var deletes = new SlimDeletes(event.layout());
            // A retry deletes no row by key, so consumers must learn now that this key is gone.
            boolean removes = deletes.hasKey()
                    && (operation == RowOperation.DELETE
                            || (operation == RowOperation.UPDATE && deletes.changesKey(rows)));
            if (removes) {
                endRun();
                sent.add(deletes.of(rows.before())
                        .filter(delete -> refusalOf(delete).isEmpty())
                        .findFirst()
                        .orElseThrow(() -> problem));
            }
            if (!removes || operation == RowOperation.UPDATE) {
                refused.put(rows.offset(), problem.getMessage());
            }
        }

        private void endRun() {
            if (!run.isEmpty()) {
                sent.add(rows.part(event, event.operation(), Ints.toArray(run)));
                run.clear();
            }
        }

        private Optional<Problem> refusalOf(RowsEvent part) {
            int start = out.length();
            try {
                write(part);
                return Optional.empty();
            } catch (Problem problem) {
                if (!mayBeAboutARow(problem)) {
                    throw problem;
                }
                return Optional.of(problem);
            } finally {
                out.truncate(start);
            }
        }

        private int write(RowsEvent part) {
            return encoder.encode(new Change.Rows(change.origin(), part, change.inDoubt()), messageId, out);
        }
    }
}

package canal.worker.sink.redis;

import static java.util.Objects.requireNonNull;

import canal.api.RedisSpec.Mode;
import canal.worker.bytes.ByteWriter;
import canal.worker.bytes.DecimalDigits;
import canal.worker.change.Change;
import canal.worker.format.typed.TypedRowWriter;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.Column;
import canal.worker.row.RowImage;
import canal.worker.row.RowOperation;
import canal.worker.row.RowReader;
import canal.worker.row.TableLayout;
import canal.worker.sink.LetterDraft;
import canal.worker.sink.redis.client.Raw;
import canal.worker.sink.redis.client.Resp;
import canal.worker.sink.redis.key.Field;
import canal.worker.sink.redis.key.KeySpace;
import canal.worker.sink.redis.key.Slot;
import canal.worker.sink.redis.key.TableShape;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes the steps for the rows of one layout. It belongs to one encoder. */
final class TableEncoder {
    private static final byte[] UNLINK = Resp.words("UNLINK");
    private static final byte[] HSET = Resp.words("HSET");
    private static final byte[] SET = Resp.words("SET");
    private static final byte[] EXPIRE = Resp.words("EXPIRE");
    private static final byte[] EX = Resp.words("EX");
    private static final byte[] XADD = Resp.words("XADD");
    private static final byte[] POSITION = Resp.words("position");
    private static final byte[] TIME = Resp.words("time");
    private static final byte[] SNAPSHOT = Resp.words("snapshot", "true");
    private static final byte[] BEFORE = Resp.words("before");
    private static final byte[] AFTER = Resp.words("after");
    private static final byte[] NULL = Raw.bytes(Slot.NULL);

    /** What an encoder's tables share. */
    record Scratch(RowReader reader, ByteWriter oldKey, ByteWriter newKey, LetterDraft.@Nullable Writer drafts) {}

    private final RowReader reader;
    private final ByteWriter oldKey;
    private final ByteWriter newKey;
    private final LetterDraft.@Nullable Writer drafts;
    private final boolean severalSources;
    private final RowValues values;
    private final List<Column> columns;
    private final byte[][] names;
    private final TableShape shape;
    private final byte[] described;
    private final List<Space> spaces;

    // The write that is open.
    private int begun;
    private int commands;

    /** Whether the keys of all of the event's rows have been unlinked already. */
    private boolean unlinked;

    TableEncoder(TableLayout layout, RedisSettings settings, Scratch scratch) {
        severalSources = settings.severalSources();
        reader = scratch.reader();
        oldKey = scratch.oldKey();
        newKey = scratch.newKey();
        drafts = scratch.drafts();
        values = new RowValues(layout);
        columns = values.json().columns();
        names = columns.stream()
                .map(column -> Resp.words(Raw.of(column.name())))
                .toArray(byte[][]::new);
        shape = Shapes.of(layout, settings.rules());
        if (severalSources
                && !shape.rowSpaces().isEmpty()
                && shape.field(StoredRows.SOURCE).isPresent()) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "%s has a column %s, which is where a row names its source. Exclude it in spec.tables.columns."
                            .formatted(shape.table(), StoredRows.SOURCE));
        }
        described = StepBytes.describe(shape);
        spaces = IntStream.range(0, shape.spaces().size()).mapToObj(Space::new).toList();
    }

    /** The reader has the change's event open. Returns the number of its rows. */
    int write(Change.Rows change, ByteWriter out) {
        if (spaces.isEmpty()) {
            return 0;
        }
        StepBytes.table(described, change.event().isFromSnapshot(), out);
        beginWrite(out);
        for (int i = 0; i < spaces.size(); i++) {
            Space space = spaces.get(i);
            unlinked = change.event().operation() == RowOperation.INSERT && space.unlinkAll(out);
            for (reader.rewind(); reader.next(); ) {
                switch (space.keys.mode()) {
                    case HASH, JSON -> space.keep(change, out);
                    case DELETE -> space.delete(change.event().operation(), out);
                    case STREAM -> space.append(change, out);
                }
            }
        }
        endWrite(out);
        return reader.rowsRead();
    }

    private void beginWrite(ByteWriter out) {
        begun = StepBytes.beginWrite(out);
        commands = 0;
    }

    private void endWrite(ByteWriter out) {
        StepBytes.endCommands(begun, commands, out);
    }

    private void command(int words, byte[] name, ByteWriter key, ByteWriter out) {
        Resp.command(words, out);
        out.put(name);
        Resp.word(key, out);
        commands++;
    }

    private boolean hasKeyChanged() {
        return !Arrays.equals(oldKey.array(), 0, oldKey.length(), newKey.array(), 0, newKey.length());
    }

    /** A retry reads the row from the source, so it could not make up for a delete. */
    private void draft(Change.Rows change, ByteWriter out) {
        if (drafts != null && change.event().operation() != RowOperation.DELETE) {
            StepBytes.beginDraft(out);
            drafts.write(change, reader, out);
        }
    }

    private void json(RowImage image, RowImage earlier, ByteWriter out) {
        int word = Resp.beginWord(out);
        values.json().writeRow(image, earlier, out);
        Resp.endWord(word, out);
    }

    private List<Column> named(List<String> wanted) {
        return wanted.stream()
                .flatMap(name -> columns.stream().filter(column -> column.name().equals(name)))
                .toList();
    }

    /** The table under one rule. */
    private final class Space {
        private final int index;
        private final KeySpace keys;
        private final byte[][] literals;
        private final List<Column> keyColumns;
        private final List<Column> identifying;
        private final boolean alwaysReads;
        private final byte[] seconds;

        /** What follows the key of an XADD, for each operation. */
        private final Map<RowOperation, byte[]> heads;

        private final int headWords;

        Space(int index) {
            this.index = index;
            keys = shape.spaces().get(index);
            literals = keys.literals().stream().map(Raw::bytes).toArray(byte[][]::new);
            keyColumns = named(keys.columns());
            identifying = shape.identity().isEmpty() ? columns : named(shape.identity());
            alwaysReads = !keys.unique() || keys.hasSurrogate() || severalSources;
            seconds = Resp.words(Integer.toString(keys.expireSeconds()));
            heads = keys.mode() != Mode.STREAM
                    ? Map.of()
                    : Map.of(
                            RowOperation.INSERT, head(RowOperation.INSERT),
                            RowOperation.UPDATE, head(RowOperation.UPDATE),
                            RowOperation.DELETE, head(RowOperation.DELETE));
            headWords = Streams.head(keys, "", shape.table()).size();
        }

        /** Unlinks the hashes of inserted rows with one command, which halves the number that the server must queue. */
        boolean unlinkAll(ByteWriter out) {
            if (keys.mode() != Mode.HASH || alwaysReads) {
                return false;
            }
            RowImage row = reader.after();
            int count = 0;
            oldKey.reset();
            for (reader.rewind(); reader.next() && values.json().isWhole(row, row); ) {
                if (writeKey(row, row, newKey)) {
                    Resp.word(newKey, oldKey);
                    count++;
                }
            }
            if (count > 0) {
                Resp.command(1 + count, out);
                out.put(UNLINK);
                out.put(oldKey.array(), 0, oldKey.length());
                commands++;
            }
            return count > 0;
        }

        void keep(Change.Rows change, ByteWriter out) {
            RowOperation operation = change.event().operation();
            RowImage before = reader.before();
            RowImage after = reader.after();
            RowImage earlier = operation == RowOperation.INSERT ? after : before;
            if (alwaysReads
                    || (operation != RowOperation.INSERT && !isKnown(before, before))
                    || (operation != RowOperation.DELETE && !values.json().isWhole(after, earlier))) {
                edit(change, earlier, out);
                return;
            }
            boolean had = operation != RowOperation.INSERT && writeKey(before, before, oldKey);
            boolean has = operation != RowOperation.DELETE && writeKey(after, earlier, newKey);
            if (had && (!has || hasKeyChanged())) {
                command(2, UNLINK, oldKey, out);
            }
            if (has && keys.mode() == Mode.HASH) {
                hash(after, earlier, out);
            } else if (has) {
                command(keys.expireSeconds() == 0 ? 3 : 5, SET, newKey, out);
                json(after, earlier, out);
                if (keys.expireSeconds() > 0) {
                    out.put(EX);
                    out.put(seconds);
                }
            }
        }

        void delete(RowOperation operation, ByteWriter out) {
            RowImage before = reader.before();
            RowImage earlier = operation == RowOperation.INSERT ? reader.after() : before;
            boolean had = operation != RowOperation.INSERT && keyOrSweep(before, before, oldKey, out);
            boolean has = operation != RowOperation.DELETE && keyOrSweep(reader.after(), earlier, newKey, out);
            if (had && (!has || hasKeyChanged())) {
                command(2, UNLINK, oldKey, out);
            }
            if (has) {
                command(2, UNLINK, newKey, out);
            }
        }

        /** A row that leaves one stream for another is in both. */
        void append(Change.Rows change, ByteWriter out) {
            RowOperation operation = change.event().operation();
            RowImage first = operation == RowOperation.INSERT ? reader.after() : reader.before();
            if (!isKnown(first, first)) {
                throw new Problem(
                        Reason.INVALID_SPEC,
                        "The log lacks a column of the stream's key %s for a row of %s. Use only the primary key's columns there, or set binlog_row_image=FULL and pass over this transaction."
                                .formatted(keys, shape.table()));
            }
            endWrite(out);
            writeKey(first, first, oldKey);
            entry(change, oldKey, out);
            if (operation == RowOperation.UPDATE) {
                writeKey(reader.after(), first, newKey);
                if (hasKeyChanged()) {
                    entry(change, newKey, out);
                }
            }
            beginWrite(out);
        }

        private byte[] head(RowOperation operation) {
            String name = operation.name().toLowerCase(Locale.ROOT);
            return Resp.words(Streams.head(keys, name, shape.table()).toArray(String[]::new));
        }

        private void entry(Change.Rows change, ByteWriter key, ByteWriter out) {
            RowOperation operation = change.event().operation();
            boolean snapshot = change.event().isFromSnapshot();
            int fields = 3 + (snapshot ? 1 : 0) + (operation == RowOperation.UPDATE ? 1 : 0);
            int step = StepBytes.beginAppend(out);
            command(2 + headWords + 2 * fields, XADD, key, out);
            out.put(requireNonNull(heads.get(operation)));
            out.put(POSITION);
            int word = Resp.beginWord(out);
            out.putUtf8(change.origin().file());
            out.put(':');
            DecimalDigits.unsigned(change.origin().offset(), out);
            Resp.endWord(word, out);
            out.put(TIME);
            word = Resp.beginWord(out);
            DecimalDigits.unsigned(change.origin().epochSeconds(), out);
            Resp.endWord(word, out);
            if (snapshot) {
                out.put(SNAPSHOT);
            }
            if (operation != RowOperation.INSERT) {
                out.put(BEFORE);
                json(reader.before(), reader.before(), out);
            }
            if (operation != RowOperation.DELETE) {
                out.put(AFTER);
                json(reader.after(), operation == RowOperation.INSERT ? reader.after() : reader.before(), out);
            }
            StepBytes.endCommands(step, 1, out);
            draft(change, out);
        }

        /** The key goes first, and with it any field that the row no longer has. */
        private void hash(RowImage image, RowImage earlier, ByteWriter out) {
            int fields = 0;
            for (int i = 0; i < names.length; i++) {
                Column column = columns.get(i);
                fields += (image.has(column) ? image : earlier).isNull(column) ? 0 : 1;
            }
            if (!unlinked) {
                command(2, UNLINK, newKey, out);
            }
            command(2 + 2 * fields, HSET, newKey, out);
            for (int i = 0; i < names.length; i++) {
                Column column = columns.get(i);
                RowImage from = image.has(column) ? image : earlier;
                if (!from.isNull(column)) {
                    out.put(names[i]);
                    int word = Resp.beginWord(out);
                    values.write(from, column, out);
                    Resp.endWord(word, out);
                }
            }
            if (keys.expireSeconds() > 0) {
                command(3, EXPIRE, newKey, out);
                out.put(seconds);
            }
        }

        private void edit(Change.Rows change, RowImage earlier, ByteWriter out) {
            RowOperation operation = change.event().operation();
            RowImage before = reader.before();
            RowImage image = reader.after();
            Map<String, @Nullable String> old = values.of(keyColumns, before, before);
            old.putAll(values.of(identifying, before, before));
            Map<String, @Nullable String> after =
                    values.of(operation == RowOperation.DELETE ? List.of() : columns, image, earlier);
            boolean lacking = false;
            for (int i = 0; i < names.length && operation != RowOperation.DELETE; i++) {
                Column column = columns.get(i);
                Field field = shape.fields().get(i);
                if (operation == RowOperation.INSERT && !image.has(column)) {
                    DefaultValue.of(field, column.defaultValue()).ifPresent(it -> after.put(field.name(), it.value()));
                }
                lacking |= !after.containsKey(field.name()) && (operation == RowOperation.INSERT || image.has(column));
            }
            Step.Extent extent = lacking
                    ? Step.Extent.LACKING
                    : after.size() == names.length ? Step.Extent.WHOLE : Step.Extent.CHANGES;
            endWrite(out);
            StepBytes.edit(index, operation, old, after, extent, out);
            if (!keys.unique() || severalSources) {
                draft(change, out);
            }
            beginWrite(out);
        }

        private boolean keyOrSweep(RowImage image, RowImage earlier, ByteWriter key, ByteWriter out) {
            if (isKnown(image, earlier)) {
                return writeKey(image, earlier, key);
            }
            endWrite(out);
            StepBytes.sweep(index, values.of(keyColumns, image, earlier), out);
            beginWrite(out);
            return false;
        }

        private boolean isKnown(RowImage image, RowImage earlier) {
            for (int i = 0; i < keyColumns.size(); i++) {
                Column column = keyColumns.get(i);
                if (!TypedRowWriter.hasValue(image.has(column) ? image : earlier, column)) {
                    return false;
                }
            }
            return true;
        }

        /** False if a value is NULL, so that only a stream has this key. */
        private boolean writeKey(RowImage image, RowImage earlier, ByteWriter key) {
            boolean whole = true;
            key.reset();
            key.put(literals[0]);
            for (int i = 0; i < keyColumns.size(); i++) {
                Column column = keyColumns.get(i);
                RowImage from = image.has(column) ? image : earlier;
                if (from.isNull(column)) {
                    whole = false;
                    key.put(NULL);
                } else {
                    int start = key.length();
                    values.write(from, column, key);
                    keys.slots().get(i).escapeFrom(start, key);
                }
                key.put(literals[i + 1]);
            }
            return whole;
        }
    }
}

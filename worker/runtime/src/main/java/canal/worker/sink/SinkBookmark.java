package canal.worker.sink;

import canal.worker.buffer.Bookmark;
import canal.worker.checkpoint.BookmarkFormat;
import java.util.List;

/** A bookmark as a sink sees it: one line of text to store in the target, and to hand back at the next connection. */
public final class SinkBookmark {
    private final Bookmark bookmark;

    SinkBookmark(Bookmark bookmark) {
        this.bookmark = bookmark;
    }

    /**
     * Reads what {@link #text} has returned, in this release or an earlier one.
     *
     * @param storedIn where the text is kept, for the message if it cannot be read
     */
    public static SinkBookmark parse(String text, String storedIn) {
        return new SinkBookmark(BookmarkFormat.read(text, storedIn));
    }

    public String text() {
        return BookmarkFormat.write(bookmark);
    }

    /** The names of the sources that it has a cursor for. */
    public List<String> sources() {
        return bookmark.groupCursor().sources();
    }

    Bookmark unwrap() {
        return bookmark;
    }
}

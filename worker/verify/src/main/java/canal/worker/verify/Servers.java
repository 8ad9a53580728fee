package canal.worker.verify;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import canal.worker.filter.ChangeSelection;
import canal.worker.problem.Problem;
import canal.worker.source.BinlogSource;
import canal.worker.verify.compare.Bookmarks;
import canal.worker.verify.compare.ReturnPath;
import canal.worker.verify.copy.Target;
import canal.worker.verify.source.Source;
import com.google.common.io.Closer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The connections of a comparison: one to the target, and one to each source. */
final class Servers implements AutoCloseable {
    final Target target;
    final Bookmarks bookmarks;
    final ReturnPath returnPath;
    final List<Source> sources = new ArrayList<>();

    Servers(VerifySettings settings) {
        target = settings.copy().connect();
        bookmarks = new Bookmarks(target, settings.comparison());
        returnPath = new ReturnPath(target, settings.comparison());
        try {
            settings.sources().forEach(source -> sources.add(connect(source, settings.selection())));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    Source source(String name) {
        return sources.stream()
                .filter(source -> source.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void close() {
        try (var closer = Closer.create()) {
            closer.register(target::close);
            closer.register(returnPath::close);
            sources.forEach(source -> closer.register(source::close));
        } catch (IOException | Problem _) {
            // A server ends the session when its socket closes.
        }
    }

    /** The server in whose log the target's bookmark is, or else the first that answers. */
    private Source connect(VerifySettings.SourceSettings settings, ChangeSelection selection) {
        Problem failure = null;
        BinlogSource answering = null;
        for (BinlogSource server : settings.servers()) {
            try {
                var source = new Source(settings.name(), server, selection, settings.history());
                if (settings.servers().size() == 1 || bookmarks.follows(source)) {
                    return source;
                }
                source.close();
                answering = requireNonNullElse(answering, server);
            } catch (Problem problem) {
                failure = requireNonNullElse(failure, problem);
            }
        }
        if (answering == null) {
            throw requireNonNull(failure);
        }
        return new Source(settings.name(), answering, selection, settings.history());
    }
}

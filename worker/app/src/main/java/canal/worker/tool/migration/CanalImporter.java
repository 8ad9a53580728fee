package canal.worker.tool.migration;

import canal.worker.manifest.Manifest;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Drafts a destination for each of a Canal server's instances. */
public final class CanalImporter {
    /**
     * @param instances empty for all
     * @param cursors files to read instead of the stored cursor. If null, the stored cursor is required. If empty, it
     *     is used where there is one
     * @param overrides as Canal's system properties
     */
    public record Request(
            Path conf,
            List<String> instances,
            @Nullable List<Path> cursors,
            Map<String, String> overrides,
            @Nullable ZoneId zone) {}

    private final Request request;
    private final CanalConfFolder conf;
    private final Set<String> adaptersOverrides;

    public CanalImporter(Request request) {
        this(request, Set.of());
    }

    /** @param adaptersOverrides the names that need no note if the server has no use for them */
    CanalImporter(Request request, Set<String> adaptersOverrides) {
        this.request = request;
        this.conf = new CanalConfFolder(request.conf(), request.overrides());
        this.adaptersOverrides = adaptersOverrides;
    }

    public List<DestinationDraft> drafts() {
        var drafts = new ArrayList<DestinationDraft>();
        var taken = new HashSet<>(conf.instances());
        for (String instance : chosen(request, conf.instances())) {
            String wanted = DestinationDraft.nameOf(instance);
            String name = wanted.equals(instance) ? wanted : DestinationDraft.unused(wanted, taken);
            drafts.add(naming(instance, () -> draft(instance, name)));
        }
        return drafts;
    }

    static List<String> chosen(Request request, Set<String> all) {
        List<String> chosen = request.instances().isEmpty() ? List.copyOf(all) : request.instances();
        String known = String.join(", ", all);
        if (!all.containsAll(chosen)) {
            throw invalid("--destination names an instance that Canal does not run. It runs " + known + ".");
        }
        if (chosen.size() > 1 && request.cursors() != null && !request.cursors().isEmpty()) {
            throw invalid("A cursor belongs to one instance. Choose one of " + known + " with --destination.");
        }
        return chosen;
    }

    /** Has any refusal name the instance. */
    static <T> T naming(String instance, Supplier<T> work) {
        try {
            return work.get();
        } catch (Problem problem) {
            throw invalid("Cannot import %s. %s".formatted(instance, problem.getMessage()));
        }
    }

    Set<String> instances() {
        return conf.instances();
    }

    /** The one instance that sends to this topic, or else the only one that there is. */
    Optional<String> publisherOf(String topic) {
        List<String> publishers = instances().stream()
                .filter(instance -> instances().size() == 1
                        || conf.settingsOf(instance).text("canal.mq.topic").equals(Optional.of(topic)))
                .toList();
        return publishers.stream().findFirst().filter(_ -> publishers.size() == 1);
    }

    DestinationDraft draft(String instance, String name) {
        return draft(instance, name, true);
    }

    /** With the sources, the cursor and the filters, for the adapter's sinks to be added. */
    DestinationDraft withoutSink(String instance, String name) {
        return draft(instance, name, false);
    }

    private DestinationDraft draft(String instance, String name, boolean withSink) {
        var draft = new DestinationDraft("Canal", instance, name);
        InstanceSettings settings = conf.settingsOf(instance);
        adaptersOverrides.forEach(settings::ignore);
        String layout = settings.text("canal.instance." + instance + ".spring.xml", "canal.instance.global.spring.xml")
                .orElse("file-instance.xml");
        CanalCursors cursors = cursors(draft, settings, layout);
        if (withSink && !conf.hasServerSettings() && !settings.has("canal.serverMode")) {
            draft.toDo(
                    "canal.properties is missing or empty, so the sink is a guess. Put Canal's own beside the instance's folder.");
        }
        var sinks = new SinkImporter(settings, draft);
        new SourceImporter(settings, draft, cursors, layout).carryOver();
        new FilterImporter(settings, draft).carryOver(cursors, sinks.isBroker());
        timeZone(settings, draft);
        if (withSink) {
            sinks.carryOver();
            Manifest.violations(draft.spec()).forEach(draft::toDo);
        } else {
            settings.unasked().stream()
                    .filter(UnimportedSettings.OF_A_BROKER.asMatchPredicate())
                    .forEach(settings::ignore);
        }
        if (!layout.matches(".*\\b(file|default|memory|group)-instance\\.xml")) {
            draft.toDo(
                    "The Spring file %s is not one of Canal's own, and was not read. Check where it keeps the cursor, and what else it changes."
                            .formatted(layout));
        }
        if (settings.has("canal.admin.manager")) {
            draft.toDo(
                    "canal.admin.manager is set, so Canal may have run with the console's settings and not these. Compare them.");
        }
        UnimportedSettings.list(settings, draft);
        return draft;
    }

    /** --without-cursor applies only to an instance that has no cursor. */
    private CanalCursors cursors(DestinationDraft draft, InstanceSettings settings, String layout) {
        List<Path> given = request.cursors();
        boolean mayLackOne = given != null && given.isEmpty();
        CanalCursors cursors;
        try {
            cursors = given == null || mayLackOne
                    ? CanalCursors.find(conf, draft.instance(), settings, layout)
                    : CanalCursors.read(given);
        } catch (CanalCursors.UnreadableCursorException e) {
            boolean singledOut =
                    conf.instances().size() == 1 || request.instances().size() == 1;
            if (!mayLackOne || !singledOut) {
                throw invalid("%s To import it with no cursor, give --destination %s --without-cursor."
                        .formatted(e.getMessage(), draft.instance()));
            }
            if (e.isDamaged()) {
                draft.toDo(String.valueOf(e.getMessage()));
            } else {
                draft.note("No cursor is used, but Canal may have one. " + e.getMessage());
            }
            return CanalCursors.NONE;
        }
        if (cursors.cursors().isEmpty() && !mayLackOne) {
            draft.toDo(
                    "No cursor was found, so changes may be missed. Give Canal's with --cursor, or confirm with --without-cursor.");
        } else if (!cursors.cursors().isEmpty() && mayLackOne) {
            draft.note(
                    "It has a stored cursor, which is used in spite of --without-cursor. To begin elsewhere, edit start.");
        }
        return cursors;
    }

    private void timeZone(InstanceSettings settings, DestinationDraft draft) {
        String zone = request.zone() != null
                ? request.zone().getId()
                : settings.text("user.timezone").orElse(null);
        if (zone == null) {
            draft.note(
                    "TIMESTAMP values will be in UTC. Canal used its machine's zone: if that was another, give --time-zone.");
        } else {
            draft.spec().put("timeZone", zone);
        }
    }

    private static Problem invalid(String message) {
        return new Problem(Reason.INVALID_SPEC, message);
    }
}

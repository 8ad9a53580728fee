package canal.api;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The part of {@link SpecRules} that concerns {@code spec.sinks}. Each entry must pass the rules of {@code spec.sink}. */
final class SinkListRules {
    static final String ONE_OR_A_LIST = "give either sink, or a list of them as sinks";
    static final String ONE_TCP = "give tcp once: each of its clients has a cursor and a filter of its own";
    static final String ONE_AUDIENCE = "a pod has one token: give every oauth.podToken the same audience";
    static final String KNOWN_SINK = "each operation's sink must be the name of one of spec.sinks";

    private final DestinationSpec spec;
    private final Function<DestinationSpec, List<String>> ofOneSink;
    private final Set<String> violations = new LinkedHashSet<>();

    SinkListRules(DestinationSpec spec, Function<DestinationSpec, List<String>> ofOneSink) {
        this.spec = spec;
        this.ofOneSink = ofOneSink;
    }

    List<String> violations() {
        if (spec.sinks().isEmpty()) {
            checkOne(spec.sink());
        } else {
            checkList(spec.sinks());
        }
        List<String> names = spec.sinks().stream().map(SinkSpec::name).toList();
        require(
                spec.operations().stream()
                        .map(OperationSpec::sink)
                        .filter(Objects::nonNull)
                        .allMatch(names::contains),
                "spec.operations",
                KNOWN_SINK);
        return new ArrayList<>(violations);
    }

    private void checkOne(SinkSpec sink) {
        violations.addAll(ofOneSink.apply(spec));
        require(sink.name() == null, "spec.sink.name", "only an entry of spec.sinks has a name: remove it");
        require(sink.tables() == null, "spec.sink.tables", "with one sink, give this as spec.tables");
        require(sink.snapshot() == null, "spec.sink.snapshot", "with one sink, give this as spec.snapshot");
    }

    private void checkList(List<SinkSpec> sinks) {
        require(spec.sink().equals(SinkSpec.NONE), "spec.sinks", ONE_OR_A_LIST);
        require(
                sinks.size() <= DestinationSpec.MAX_SINKS,
                "spec.sinks",
                "give at most " + DestinationSpec.MAX_SINKS + " sinks, or use another destination");
        require(
                sinks.stream()
                                .map(SinkSpec::name)
                                .filter(Objects::nonNull)
                                .distinct()
                                .count()
                        == sinks.stream().filter(sink -> sink.name() != null).count(),
                "spec.sinks",
                "give each sink a name of its own");
        require(sinks.stream().filter(sink -> sink.tcp() != null).count() <= 1, "spec.sinks", ONE_TCP);
        require(spec.podTokenAudiences().size() <= 1, "spec.sinks", ONE_AUDIENCE);
        ofOneSink.apply(spec.with(sinks.getFirst(), spec.tables(), spec.snapshot(), spec.operations())).stream()
                .filter(violation -> !violation.startsWith("spec.sink"))
                .forEach(violations::add);
        for (int i = 0; i < sinks.size(); i++) {
            checkEntry("spec.sinks[" + i + "]", sinks.get(i));
        }
    }

    private void checkEntry(String path, SinkSpec sink) {
        require(
                sink.name() != null && SpecRules.matches(SourceSpec.NAME, SinkSpec.MAX_NAME, sink.name()),
                path + ".name",
                "name the sink, in up to " + SinkSpec.MAX_NAME + " lower-case letters, digits and dashes");
        SinkTablesSpec own = sink.ownTables();
        require(
                Stream.of(own.include(), own.exclude(), own.columns(), own.rows())
                        .allMatch(list -> list.size() <= SinkTablesSpec.MAX_ENTRIES),
                path + ".tables",
                "give at most " + SinkTablesSpec.MAX_ENTRIES + " entries in each list");
        var tables = new TablesSpec(
                own.include(), own.exclude(), own.columns(), spec.tables().hashKeySecretRef(), own.rows(), List.of());
        SnapshotSpec snapshot = Objects.requireNonNullElse(sink.snapshot(), SnapshotSpec.DEFAULT);
        for (String violation : ofOneSink.apply(spec.with(sink, tables, snapshot, List.of()))) {
            if (!violation.startsWith("spec.tables.hashKeySecretRef")) {
                violations.add(violation.replaceFirst("^spec(\\.sink\\b|(\\.tables|\\.snapshot))", path + "$2"));
            }
        }
    }

    private void require(boolean holds, String path, String remedy) {
        if (!holds) {
            violations.add(path + ": " + remedy);
        }
    }
}

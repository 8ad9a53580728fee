package canal.worker.tool.migration;

import canal.worker.manifest.Manifest;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;

/** Writes drafts as YAML documents, each destination after its Secrets and under its notes. */
public final class ManifestWriter {
    /**
     * Shown above the fields of {@code spec.changes} that let the stream go on past unlogged changes, as Canal and Debezium do.
     */
    private static final Map<String, String> COMMENTS = Map.of(
            "unloggedCascades",
            "rows that a foreign key's cascade changes are not delivered. Stop, the default, stops the stream instead.",
            "unloggedRows",
            "rows that change with no row events, as by a logged statement, are not delivered. Stop, the default, stops the stream instead.");

    private static final Pattern COMMENTED =
            Pattern.compile("(?m)^ {4}(" + String.join("|", COMMENTS.keySet()) + "): Allow$");

    private final Yaml yaml;
    private final @Nullable String namespace;

    public ManifestWriter(@Nullable String namespace) {
        this.namespace = namespace;
        var options = new DumperOptions();
        options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        options.setIndicatorIndent(2);
        options.setIndentWithIndicator(true);
        options.setSplitLines(false);
        options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
        yaml = new Yaml(new Quoting(options), options);
    }

    public String write(List<DestinationDraft> drafts) {
        return drafts.stream().map(this::write).collect(Collectors.joining("---\n"));
    }

    private String write(DestinationDraft draft) {
        var text = new StringBuilder();
        draft.secrets()
                .forEach((name, values) -> text.append(document("v1", "Secret", name, "stringData", values))
                        .append("---\n"));
        draft.comments().forEach(note -> text.append("# ").append(note).append('\n'));
        Object spec = new ObjectMapper().convertValue(draft.spec(), Map.class);
        return text
                + COMMENTED
                        .matcher(document(Manifest.API_VERSION, Manifest.KIND, draft.name(), "spec", spec))
                        .replaceAll(field ->
                                "    # As in " + draft.origin() + ", " + COMMENTS.get(field.group(1)) + "\n$0");
    }

    private String document(String apiVersion, String kind, String name, String field, Object content) {
        var metadata = new LinkedHashMap<>(Map.of("name", name));
        if (namespace != null) {
            metadata.put("namespace", namespace);
        }
        var document = new LinkedHashMap<String, Object>();
        document.put("apiVersion", apiVersion);
        document.put("kind", kind);
        document.put("metadata", metadata);
        document.put(field, content);
        return yaml.dump(document);
    }

    /** kubectl takes more bare words for numbers and booleans than this library does, such as y and 0o7. */
    private static final class Quoting extends Representer {
        Quoting(DumperOptions options) {
            super(options);
        }

        @Override
        protected Node representScalar(Tag tag, String value, ScalarStyle style) {
            boolean bare = !tag.equals(Tag.STR) || value.matches("[A-Za-z][-\\w./]+");
            return super.representScalar(tag, value, bare ? style : ScalarStyle.SINGLE_QUOTED);
        }
    }
}

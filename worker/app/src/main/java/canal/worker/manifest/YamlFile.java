package canal.worker.manifest;

import canal.worker.problem.Problem;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * The documents of a YAML file, with every scalar as the text that was typed. The field that a scalar lands in gives it
 * its type, so a password of 007 and a zone of +10:00 stay what they are.
 */
public final class YamlFile {
    /** Kubernetes refuses an object above 1.5 MiB. */
    private static final int MAX_MIB = 3;

    private static final int MAX_DEPTH = 50;
    /** Aliases can make a small file stand for a huge tree. */
    private static final int MAX_NODES = 500_000;

    private final Path path;
    private int nodes;

    private YamlFile(Path path) {
        this.path = path;
    }

    public static List<JsonNode> documents(Path path) {
        return new YamlFile(path).read();
    }

    private List<JsonNode> read() {
        var options = new LoaderOptions();
        options.setMergeOnCompose(true);
        options.setNestingDepthLimit(MAX_DEPTH);
        var documents = new ArrayList<JsonNode>();
        try {
            for (Node document : new Yaml(options).composeAll(new StringReader(TextFile.read(path, MAX_MIB)))) {
                documents.add(tree(document, 0));
            }
            return documents;
        } catch (MarkedYAMLException e) {
            throw invalid(e.getProblemMark(), hint(e));
        } catch (YAMLException e) {
            throw invalid(e.getMessage() + ". Save it as plain YAML text in UTF-8");
        }
    }

    private JsonNode tree(Node node, int depth) {
        if (++nodes > MAX_NODES || depth > MAX_DEPTH) {
            throw invalid(node.getStartMark(), "its aliases make it too large or too deep. Write the values out");
        }
        if (!node.getTag().startsWith(Tag.PREFIX)) {
            throw invalid(node.getStartMark(), "a value starts with !, which YAML takes for a tag. Put it in quotes");
        }
        JsonNodeFactory json = JsonNodeFactory.instance;
        return switch (node) {
            case MappingNode mapping -> object(mapping, depth);
            case SequenceNode list ->
                json.arrayNode()
                        .addAll(list.getValue().stream()
                                .map(item -> tree(item, depth + 1))
                                .toList());
            case ScalarNode scalar when !scalar.getTag().equals(Tag.NULL) -> json.textNode(scalar.getValue());
            default -> json.nullNode();
        };
    }

    private JsonNode object(MappingNode mapping, int depth) {
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        for (NodeTuple field : mapping.getValue()) {
            String key = tree(field.getKeyNode(), depth + 1).asText();
            if (object.replace(key, tree(field.getValueNode(), depth + 1)) != null) {
                throw invalid(
                        field.getKeyNode().getStartMark(),
                        "the field " + key + " is given twice. Remove one, or put a line of --- between two documents");
            }
        }
        return object;
    }

    /** The library's message quotes the file, which may hold a password. */
    private static String hint(MarkedYAMLException e) {
        String problem = e.getProblem();
        if (problem.contains("TAB")) {
            return "it is indented with a tab. Use spaces";
        }
        if (problem.contains("escape")) {
            return "a backslash stands in double quotes. Use single quotes, as in 'shop\\..*'";
        }
        return "it is not valid YAML. Check the indentation, look for a pasted no-break space or full-width colon, and quote values that hold any of : # * & ! @ % [ {";
    }

    private Problem invalid(Mark at, String why) {
        return invalid("at line %d, column %d, %s".formatted(at.getLine() + 1, at.getColumn() + 1, why));
    }

    private Problem invalid(String why) {
        return TextFile.invalid(path, why);
    }
}

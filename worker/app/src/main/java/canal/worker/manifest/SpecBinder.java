package canal.worker.manifest;

import static java.util.stream.Collectors.joining;

import canal.api.DestinationSpec;
import canal.api.SinkSpec;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.problem.SpellingSuggestions;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.Deserializers;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Converts the YAML text of a spec to its typed fields, and names the field where that fails. */
final class SpecBinder {
    private static final ObjectMapper SECTIONS = new ObjectMapper()
            .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
            .registerModule(new SimpleModule().addDeserializer(Boolean.class, new YamlBoolean()));

    private static final ObjectMapper JSON = SECTIONS.copy().registerModule(new SimpleModule() {
        @Override
        public void setupModule(SetupContext context) {
            context.addDeserializers(new DeferredSections());
        }
    });

    private SpecBinder() {}

    static DestinationSpec bind(JsonNode spec) {
        try {
            return JSON.treeToValue(spec, DestinationSpec.class);
        } catch (UnrecognizedPropertyException e) {
            throw invalid(e, "is not a field. " + suggestion(e.getPropertyName(), e.getKnownPropertyIds()));
        } catch (MismatchedInputException e) {
            throw invalid(e, "must be " + expectation(e.getTargetType()) + ".");
        } catch (JsonMappingException e) {
            throw invalid(e, "has an empty item, or a value that it cannot take. Correct or remove it.");
        } catch (JsonProcessingException e) {
            throw new IllegalStateException("A tree cannot have syntax errors", e);
        }
    }

    static String suggestion(String typed, Collection<?> known) {
        String typedLower = typed.toLowerCase(Locale.ROOT);
        return known.stream()
                .map(Object::toString)
                .sorted()
                .min(Comparator.comparingInt(
                        name -> SpellingSuggestions.distance(typedLower, name.toLowerCase(Locale.ROOT))))
                .map(nearest -> "The nearest is " + nearest + ".")
                .orElse("Remove it.");
    }

    private static String expectation(Class<?> type) {
        if (type == null) {
            return "of another type";
        }
        if (type.isEnum()) {
            return Arrays.stream(type.getEnumConstants())
                    .map(constant -> JSON.valueToTree(constant).asText())
                    .collect(joining(", ", "one of ", ""));
        }
        if (Collection.class.isAssignableFrom(type)) {
            return "a list, with - before each item";
        }
        if (Number.class.isAssignableFrom(type)) {
            return "a whole number";
        }
        return type == Boolean.class ? "true or false" : type == String.class ? "text" : "a mapping of fields, or {}";
    }

    private static Problem invalid(JsonMappingException e, String complaint) {
        String field = e.getPath().stream()
                .map(step -> step.getFieldName() == null ? "[" + step.getIndex() + "]" : "." + step.getFieldName())
                .collect(joining("", "spec", ""));
        return new Problem(Reason.INVALID_SPEC, field + " " + complaint);
    }

    /** The words that kubectl takes for true and false. */
    private static final class YamlBoolean extends JsonDeserializer<Boolean> {
        @Override
        public Boolean deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            return switch (parser.getText().toLowerCase(Locale.ROOT)) {
                case "true", "yes", "y", "on" -> true;
                case "false", "no", "n", "off" -> false;
                default -> throw MismatchedInputException.from(parser, Boolean.class, "not a boolean");
            };
        }
    }

    /**
     * Has Jackson study a section's types only if the manifest has that section. Studying all sinks and Kubernetes' pod
     * settings would take a fifth of the start.
     */
    private static final class DeferredSections extends Deserializers.Base {
        @Override
        public @Nullable JsonDeserializer<?> findBeanDeserializer(
                JavaType type, DeserializationConfig config, BeanDescription description) {
            if (!type.isRecordType() || type.hasRawClass(DestinationSpec.class) || type.hasRawClass(SinkSpec.class)) {
                return null;
            }
            return new JsonDeserializer<>() {
                @Override
                public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
                    return SECTIONS.readValue(parser, type);
                }
            };
        }
    }
}

package canal.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@ValidationRule(
        value = "!has(self.name) || !has(self.annotations) || size(self.annotations) == 0",
        message = ServiceAccountOptions.ONE_OF)
public record ServiceAccountOptions(
        @JsonPropertyDescription(
                "An existing ServiceAccount to run as. Its annotation canal-operator.io/destinations must list this destination.")
        @Pattern(SecretRef.NAME)
        @Size(max = 253)
        @Nullable
        String name,

        @JsonPropertyDescription(
                "Annotations for the ServiceAccount that the operator creates, such as eks.amazonaws.com/role-arn.")
        Map<String, String> annotations) {

    static final String ONE_OF = "give either name or annotations: the operator does not edit an existing account";

    public ServiceAccountOptions {
        annotations = Defaults.map(annotations);
    }
}

package canal.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

@ValidationRule(value = "has(self.tables) != has(self.schemas)", message = "give exactly one of tables and schemas")
public record TopicRule(
        @JsonPropertyDescription("An RE2 pattern, matched against the whole of schema.table, ignoring case.")
        @Size(min = 1, max = TablesSpec.MAX_PATTERN_LENGTH)
        @Nullable
        String tables,

        @JsonPropertyDescription("An RE2 pattern, matched against the whole of a schema's name, ignoring case.")
        @Size(min = 1, max = TablesSpec.MAX_PATTERN_LENGTH)
        @Nullable
        String schemas,

        @JsonPropertyDescription("By default the name that matched, in lower case, with _ for each dot.")
        @Size(min = 1, max = 255)
        @Nullable
        String topic) {}

package canal.worker.debezium;

import canal.api.DebeziumSpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Collectors;

/** Makes names legal for Avro, in one of Debezium's ways. */
record NameAdjuster(DebeziumSpec.NameAdjustment mode) {
    /** @param strict whether no part between the dots may start with a digit. Avro asks that, and Debezium lets it pass */
    String schema(String fullName, boolean strict) {
        if (!strict || mode == DebeziumSpec.NameAdjustment.NONE) {
            return adjust(fullName, true);
        }
        return Arrays.stream(fullName.split("\\.", -1)).map(this::field).collect(Collectors.joining("."));
    }

    String field(String name) {
        return adjust(name, false);
    }

    private String adjust(String name, boolean keepsDots) {
        if (mode == DebeziumSpec.NameAdjustment.NONE) {
            return name;
        }
        boolean unicode = mode == DebeziumSpec.NameAdjustment.AVRO_UNICODE;
        var adjusted = new StringBuilder();
        for (int i = 0; i < name.length(); i++) {
            char next = name.charAt(i);
            boolean digit = next >= '0' && next <= '9';
            if ((next >= 'a' && next <= 'z')
                    || (next >= 'A' && next <= 'Z')
                    || (i > 0 && (digit || (keepsDots && next == '.')))) {
                adjusted.append(next);
            } else if (unicode) {
                adjusted.append("_u").append(HexFormat.of().toHexDigits(next));
            } else {
                adjusted.append(digit ? "_" + next : "_");
            }
        }
        return adjusted.isEmpty() ? "_" : adjusted.toString();
    }
}

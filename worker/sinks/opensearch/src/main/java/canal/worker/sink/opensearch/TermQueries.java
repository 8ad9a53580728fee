package canal.worker.sink.opensearch;

import canal.worker.format.typed.ValueKind;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Makes queries that find at least the rows with certain values, under whatever mapping an index has. Where a field
 * cannot be searched, the query is wider, and the caller's own comparison does the rest.
 */
final class TermQueries {
    /** The server's limit on clauses is 1,024. */
    static final int MAX_VALUES = 1000;

    private static final Set<String> NUMBERS = Set.of("long", "integer", "short", "byte", "unsigned_long", "double");
    private static final int MAX_CASELESS_LENGTH = 256;
    private static final Pattern OTHER_LETTER = Pattern.compile("[\\p{Lu}\\p{Ll}\\p{Lt}&&[^\\p{ASCII}]]");

    private TermQueries() {}

    static JsonNode all() {
        return Json.object("match_all", Json.object());
    }

    /** @param tuples each value as JSON, and none null */
    static JsonNode of(Index index, List<Field> fields, Collection<List<String>> tuples) {
        ArrayNode filters = Json.MAPPER.createArrayNode();
        for (int i = 0; i < fields.size(); i++) {
            int position = i;
            List<String> values = tuples.stream()
                    .map(tuple -> Json.unquote(tuple.get(position)))
                    .distinct()
                    .toList();
            Field field = fields.get(i);
            filter(field.name(), index.mappings().path("properties").path(field.name()), field, values)
                    .ifPresent(filters::add);
        }
        return Json.object("bool", Json.object("filter", filters));
    }

    private static Optional<JsonNode> filter(String path, JsonNode mapping, Field field, List<String> values) {
        String type = mapping.path("type").asText();
        boolean indexed = mapping.path("index").asBoolean(true);
        if (indexed && type.equals("keyword")) {
            return keywords(path, mapping, field, values);
        }
        if (indexed
                && NUMBERS.contains(type)
                && (field.kind() == ValueKind.INTEGER || field.kind() == ValueKind.DECIMAL)) {
            return Optional.of(terms(
                    path, values.stream().filter(value -> fits(value, type)).toList()));
        }
        if (indexed
                && type.equals("date")
                && !mapping.has("format")
                && values.stream().allMatch(TermQueries::isDate)) {
            return Optional.of(terms(path, values));
        }
        return mapping.path("fields").properties().stream()
                .flatMap(inner -> filter(path + "." + inner.getKey(), inner.getValue(), field, values).stream())
                .findFirst();
    }

    private static Optional<JsonNode> keywords(String path, JsonNode mapping, Field field, List<String> values) {
        int longest = values.stream().mapToInt(String::length).max().orElse(0);
        if (longest > mapping.path("ignore_above").asInt(Integer.MAX_VALUE)) {
            return Optional.empty();
        }
        if (field.kind() != ValueKind.TEXT
                || mapping.path("normalizer").asText().equals("lowercase")
                || longest > MAX_CASELESS_LENGTH) {
            return Optional.of(terms(path, values));
        }
        ArrayNode any = Json.MAPPER.createArrayNode();
        for (String value : values) {
            // The server ignores the case only of ASCII, so any character may stand for another letter that has two.
            boolean exact = !OTHER_LETTER.matcher(value).find();
            any.addObject()
                    .putObject(exact ? "term" : "wildcard")
                    .putObject(path)
                    .put(
                            "value",
                            exact
                                    ? value
                                    : OTHER_LETTER
                                            .matcher(value.replaceAll("[*?\\\\]", "\\\\$0"))
                                            .replaceAll("?"))
                    .put("case_insensitive", true);
        }
        return Optional.of(Json.object("bool", Json.object("should", any)));
    }

    /** The server refuses a query for a number that the field could not hold. */
    private static boolean fits(String value, String type) {
        var number = new BigDecimal(value).toBigInteger();
        return switch (type) {
            case "unsigned_long" -> number.signum() >= 0 && number.bitLength() <= Long.SIZE;
            case "long" -> number.bitLength() < Long.SIZE;
            case "double" -> true;
            default -> number.bitLength() < Integer.SIZE;
        };
    }

    private static boolean isDate(String value) {
        try {
            return DateTimeFormatter.ISO_LOCAL_DATE
                            .parse(value.split("T", -1)[0], LocalDate::from)
                            .getYear()
                    > 0;
        } catch (DateTimeParseException _) {
            return false;
        }
    }

    private static JsonNode terms(String path, List<String> values) {
        return Json.object("terms", Json.object().putPOJO(path, values));
    }
}

package canal.e2e.debezium;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.function.BiPredicate;

/** Each way in which a field may differ from Debezium's. docs/differences.md has them all. */
enum Allowed {
    /** Debezium sends the column's default in place of NULL. */
    NULL_STAYS_NULL((d, column) -> d.ours().isNull() && column.hasDefault()),
    /** So that a consumer's converter does not do the same, that message's schema has no default for an optional field. */
    SCHEMA_SHOWS_NULL((d, column) ->
            isDefaultThatWeLack(d) && column.isOptional() && d.ourRecord().hasNullCell()),
    DEFAULT_NOT_KNOWN((d, column) -> isDefaultThatWeLack(d) && !column.hasDefault()),
    YEAR_ZERO((d, column) ->
            column.is("YEAR") && d.theirs().asInt() == 1900 && d.ours().asInt() == 0),
    YEARS_BELOW_100((d, column) -> column.is("DATE|DATETIME") && isBeforeTheYear100(d)),
    BINARY_OF_NO_BYTES((d, column) -> column.is("BINARY")
            && column.definition().path("length").asInt() == 0
            && d.ours().asText().isEmpty()),
    /** We follow the server's tables, and Debezium Java's. RandomValuesTest compares our text with the server's. */
    LEGACY_CHARACTER_SETS((d, column) -> d.ours().isTextual() && column.hasLegacyCharset()),
    LABELS_WITH_ESCAPES(
            (d, column) -> column.is("ENUM|SET") && d.theirs().asText().contains("\\")),
    SQL_VALUES_IN_DOCUMENTS((d, column) -> column.is("JSON")
            && d.ours().isTextual()
            && d.theirs().isTextual()
            && differOnlyInSqlValues(d.theirs().asText(), Sent.parse(d.ours().asText()))),
    /** Debezium's snapshot drops the zeros that end a fraction, and its stream keeps them. */
    FRACTIONS_IN_A_SNAPSHOT((d, _) -> d.record().payload().path("op").asText().equals("r")
            && d.field().path("name").asText().endsWith("ZonedTimestamp")
            && d.ours().asText().replaceFirst("\\.?0+Z$", "Z").equals(d.theirs().asText())),
    HEADER_WITH_NO_VALUE((d, _) ->
            d.path().startsWith("/headers/") && d.theirs().isNull() && d.ours().isMissingNode()),
    /** Debezium's is no JSON then. */
    CONNECT_TIMES_IN_KEY_HEADERS((d, _) -> d.path().matches("/headers/__debezium.(new|old)key")
            && d.theirs().asText().matches(".*\":\\d{4}-\\d\\d-\\d\\d.*")),
    ESCAPES_IN_KEY_HEADERS((d, _) -> d.path().matches("/headers/__debezium.(new|old)key")
            && d.theirs().isTextual()
            && Sent.parse(d.theirs().asText()).equals(Sent.parse(d.ours().asText()))),
    /** We describe a table as the server has it, and Debezium as the statement spelt it. */
    SPELLING_OF_TABLE_CHANGES((d, _) -> d.path()
                    .matches(".*/tableChanges/.*/(defaultCharsetName|charsetName|defaultValueExpression)")
            || (d.path().matches(".*/tableChanges/.*/(typeName|typeExpression)")
                    && d.ours().asText().equals("GEOMCOLLECTION"))
            || (d.path().matches(".*/tableChanges/.*/length")
                    && (d.ours().equals(IntNode.valueOf(0)) || d.theirs().equals(IntNode.valueOf(0))))),
    /** Debezium leaves the last row's number there, and names all tables of a DROP in each of its messages. */
    SOURCE_OF_A_STATEMENT((d, _) -> !d.record().payload().path("op").asText("t").matches("[cud]")
            && (d.path().endsWith("/source/row")
                    || (d.path().endsWith("/source/table")
                            && d.theirs().asText().contains(","))));

    private static final long DAYS_TO_THE_YEAR_100 = LocalDate.of(100, 1, 1).toEpochDay();

    @SuppressWarnings("ImmutableEnumChecker") // They hold no state.
    private final BiPredicate<Difference, Described> test;

    Allowed(BiPredicate<Difference, Described> test) {
        this.test = test;
    }

    /** The column that a difference concerns, as our schema-change topic last described it; or a missing node. */
    record Described(JsonNode definition) {
        boolean is(String types) {
            return definition.path("typeName").asText().matches(types);
        }

        boolean hasDefault() {
            return definition.hasNonNull("defaultValueExpression");
        }

        boolean isOptional() {
            return definition.path("optional").asBoolean();
        }

        boolean hasLegacyCharset() {
            return is("(VAR)?CHAR|.*TEXT")
                    && !definition.path("charsetName").asText().matches("utf8mb[34]|ascii");
        }
    }

    /** What none of them explains, one line for each place. */
    static List<String> unexplained(List<Sent> theirs, List<Sent> ours) {
        var columns = new HashMap<String, JsonNode>();
        for (Sent record : ours) {
            for (JsonNode change : record.payload().path("tableChanges")) {
                String topic = record.topic() + "." + change.path("id").asText().replace("\"", "");
                change.at("/table/columns")
                        .forEach(column ->
                                columns.put(topic + " " + column.path("name").asText(), column));
            }
        }
        var places = new HashSet<String>();
        return Difference.between(theirs, ours).stream()
                .filter(difference -> {
                    var column = new Described(columns.getOrDefault(
                            difference.record().topic() + " " + difference.column(), Sent.JSON.missingNode()));
                    return Arrays.stream(values()).noneMatch(allowed -> allowed.test.test(difference, column));
                })
                .filter(difference -> places.add(difference.record().topic() + difference.path()))
                .map(Difference::toString)
                .toList();
    }

    private static boolean isDefaultThatWeLack(Difference d) {
        return d.path().matches("/value/schema/.*/default") && d.ours().isMissingNode();
    }

    private static boolean isBeforeTheYear100(Difference d) {
        String type = d.field().path("name").asText();
        long perDay = type.endsWith("Date") ? 1 : type.contains("Micro") ? 86_400_000_000L : 86_400_000L;
        return d.ours().isNumber()
                ? d.ours().asLong() < DAYS_TO_THE_YEAR_100 * perDay
                : d.ours().asText().startsWith("00");
    }

    /** Debezium garbles a negative TIME and an unsigned number from 2^31, and spells bytes and whole seconds in its own way. */
    private static boolean differOnlyInSqlValues(String theirText, JsonNode ours) {
        try {
            JsonNode theirs = Sent.JSON.readTree(theirText);
            return !theirs.equals(ours) && theirs.equals(Allowed::compareLeaves, ours);
        } catch (JsonProcessingException _) {
            // What Debezium has made of the document is no JSON at all.
            return true;
        }
    }

    private static int compareLeaves(JsonNode theirs, JsonNode ours) {
        String text = ours.asText();
        boolean alike = theirs.equals(ours)
                || (ours.isIntegralNumber() && theirs.isIntegralNumber() && ours.asLong() - theirs.asLong() == 1L << 32)
                || text.matches("-\\d+:\\d\\d:\\d\\d\\.\\d{6}")
                || text.replaceFirst("^base64:type\\d+:", "").replace("\n", "").equals(theirs.asText())
                || text.replace(".000000", "").equals(theirs.asText());
        return alike ? 0 : 1;
    }
}

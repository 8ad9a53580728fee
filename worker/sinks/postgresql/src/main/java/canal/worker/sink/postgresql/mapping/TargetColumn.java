package canal.worker.sink.postgresql.mapping;

import java.util.Set;

/**
 * A column of the target's. That of a domain has the domain's base type.
 *
 * @param type with its modifiers, such as {@code character varying(20)}
 * @param bareType without them. A cast to it cuts nothing, and storing the result then fails if that is too long
 * @param typeName the catalog's short name, such as {@code varchar}
 * @param modifier as the catalog has it, or -1
 * @param needsValue whether an INSERT that does not name it fails
 */
public record TargetColumn(
        String name,
        String type,
        String bareType,
        String typeName,
        int modifier,
        boolean generated,
        boolean notNull,
        boolean needsValue) {
    private static final Set<String> TEXT = Set.of("text", "varchar", "bpchar", "citext");

    /** As the sink would create it. Only its name and its kind of type can be relied on. */
    public static TargetColumn mapped(String name, SourceType source) {
        String type = source.postgresql();
        return new TargetColumn(name, type, type, type, -1, false, false, false);
    }

    public String quoted() {
        return Sql.name(name);
    }

    public boolean isText() {
        return TEXT.contains(typeName);
    }

    public boolean isBytes() {
        return typeName.equals("bytea");
    }
}

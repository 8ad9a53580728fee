package canal.worker.sink.postgresql.mapping;

import canal.api.PostgresqlSpec;

/** All that the spec says of how the source's tables look in the target. */
public record Mapping(TargetNames names, ValueFitter.Rules values, boolean softDeletes, boolean history) {
    public static Mapping of(PostgresqlSpec spec) {
        var notices = new Notices();
        return new Mapping(
                new TargetNames(spec.rename(), notices::nameChanged),
                new ValueFitter.Rules(spec.zeroDates(), spec.nulCharacters(), notices),
                spec.softDeletes(),
                spec.history());
    }

    public Notices notices() {
        return values.notices();
    }

    /** Whether a deleted row leaves a trace. */
    public boolean keepsDeleted() {
        return softDeletes || history;
    }
}

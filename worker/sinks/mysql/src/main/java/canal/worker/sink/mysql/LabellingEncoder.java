package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.worker.bytes.ByteWriter;
import canal.worker.change.CascadePlan;
import canal.worker.change.Change;
import canal.worker.change.ChangeOrigin;
import canal.worker.change.Encoder;
import canal.worker.change.LayoutCache;
import canal.worker.change.StreamMark.Provenance;
import canal.worker.row.Column;
import canal.worker.schema.LoggedStatement;
import canal.worker.schema.sql.QualifiedName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts a {@link Label} before what another encoder makes of a change, and leaves out the records of other sinks. */
final class LabellingEncoder implements Encoder {
    private final Encoder encoder;
    private final boolean renames;
    private final LayoutCache<Boolean> own = new LayoutCache<>(layout -> OwnTables.hasColumnsOfOne(
            layout.columns().stream().map(Column::name).toList()));
    private Provenance provenance = new Provenance("", "");
    private byte[] provenanceBytes = {'\n'};

    /** Of the change that was labelled last. A row filter may bring one in several pieces. */
    private @Nullable ChangeOrigin labelled;

    LabellingEncoder(MysqlSettings settings, Encoder encoder) {
        this.encoder = encoder;
        this.renames = !settings.renames().isEmpty();
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Each change has an origin of its own.
    public int encode(Change change, long messageId, ByteWriter out) {
        if (change.origin() == labelled) {
            return encoder.encode(change, messageId, out);
        }
        Label.Kind kind = kindOf(change);
        if (kind == null) {
            return 0;
        }
        int start = out.length();
        label(change, kind, out);
        int labelEnd = out.length();
        int rows = 0;
        if (kind == Label.Kind.MARK && change instanceof Change.Sql mark) {
            out.putUtf8(mark.statement().sql());
        } else {
            rows = encoder.encode(change, messageId, out);
        }
        if (out.length() == labelEnd) {
            out.truncate(start);
        } else {
            labelled = change.origin();
        }
        return rows;
    }

    @Override
    public void onSource(int index) {
        encoder.onSource(index);
    }

    private Label.@Nullable Kind kindOf(Change change) {
        return switch (change) {
            case Change.Begin _ -> null;
            case Change.Commit _ -> Label.Kind.COMMIT;
            case Change.Rows rows when own.get(rows.event().layout()) -> null;
            case Change.Rows rows when rows.event().isFromSnapshot() -> Label.Kind.COPIED_ROWS;
            case Change.Rows rows -> rows.inDoubt() ? Label.Kind.ROWS_IN_DOUBT : Label.Kind.ROWS;
            case Change.Sql sql
            when sql.refilled() != null ->
                own.get(sql.refilled()) ? null : sql.event() == null ? Label.Kind.ANNOUNCEMENT : Label.Kind.REFILL;
            // This sink asks for no other annotation.
            case Change.Sql sql when sql.statement().kind() == LoggedStatement.Kind.ANNOTATION -> Label.Kind.MARK;
            case Change.Sql sql -> OwnTables.areSubjectOf(sql) ? null : Label.Kind.STATEMENT;
        };
    }

    private void label(Change change, Label.Kind kind, ByteWriter out) {
        if (change.origin().mark() instanceof Provenance next && !next.equals(provenance)) {
            provenance = next;
            provenanceBytes = (next.servers() + "\n" + next.mark()).getBytes(UTF_8);
        }
        CascadePlan cascade = renames && change instanceof Change.Rows rows ? rows.cascade() : null;
        Label.write(
                kind,
                provenanceBytes,
                change instanceof Change.Sql sql && sql.event() != null
                        ? sql.event().threadId()
                        : 0,
                change.origin().epochSeconds(),
                cascade == null
                        ? List.of()
                        : cascade.links().stream()
                                .map(link -> new QualifiedName(
                                        link.child().schema(), link.child().table()))
                                .toList(),
                out);
    }
}

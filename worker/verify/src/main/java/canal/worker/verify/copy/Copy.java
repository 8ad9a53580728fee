package canal.worker.verify.copy;

import canal.worker.schema.TableName;
import canal.worker.schema.sql.QualifiedName;
import java.util.List;
import java.util.Optional;

/** A sink's database, and where the source's tables go in it. Its {@code toString} names it, and holds no secret. */
public interface Copy {

    QualifiedName nameOf(TableName source);

    Optional<String> originColumnOf(TableName source);

    /** Whether the sink applies no rows of this table, since it holds the records of a sink. */
    boolean isLeftOut(TableName source, List<String> columns);

    Target connect();
}

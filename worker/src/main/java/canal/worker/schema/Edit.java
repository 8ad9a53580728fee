package canal.worker.schema;

import org.jspecify.annotations.Nullable;

/** @param entry null to remove the key */
record Edit(Key key, @Nullable Entry entry) {}

package canal.worker.schema;

import canal.worker.binlog.LogOrder;

/** The catalog that a history starts from, and the earliest position at which it holds. */
record Base(Catalog catalog, LogOrder from) {}

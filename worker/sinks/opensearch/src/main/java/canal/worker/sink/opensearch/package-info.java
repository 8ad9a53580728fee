/**
 * Keeps indexes in OpenSearch or Elasticsearch equal to tables, or to joins of them.
 *
 * <pre>
 *   changes ─▶ Table: a document for each row ─▶ View: documents made from the rows of several tables
 * </pre>
 *
 * <p>Every captured table is copied to an index, which is hidden if only views read it. Views, partial row images,
 * cascades and ALTERs are all worked out from those copies. So no row is ever read from the source here, and masks and
 * filters need no second path.
 *
 * <p>The server has no transactions, but it writes one document atomically. The {@link
 * canal.worker.sink.opensearch.Journal} is such a document: it takes a batch's writes together with the bookmark, before
 * any of them is sent, and the next connection finishes what it holds. So each change is applied once, and no document
 * goes back to an older state. A batch that can be repeated with no such harm goes by {@link
 * canal.worker.sink.opensearch.DirectWrites} instead.
 *
 * <p>Encoders run on the pipeline's threads. All else belongs to the runner's thread, apart from the requests that it
 * has sent side by side.
 */
@NullMarked
package canal.worker.sink.opensearch;

import org.jspecify.annotations.NullMarked;

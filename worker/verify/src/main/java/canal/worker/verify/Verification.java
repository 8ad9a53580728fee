package canal.worker.verify;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import canal.worker.filter.ChangeSelection;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.row.RowOperation;
import canal.worker.verify.compare.NotCompared;
import canal.worker.verify.compare.TablePair;
import canal.worker.verify.compare.Tally;
import canal.worker.verify.copy.Mismatch;
import canal.worker.verify.source.Pace;
import canal.worker.verify.source.SourceTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares the tables of one sink, one after another. */
public final class Verification {
    private static final Logger LOG = LoggerFactory.getLogger(Verification.class);

    /** How often a table is begun, if DDL or a lost connection cuts it short. */
    private static final int ATTEMPTS = 4;

    private static final int MAX_NAMED_ORIGINS = 5;

    /** DDL has changed a table while it was read. */
    private static final class Altered extends RuntimeException {
        Altered() {
            super(null, null, false, false);
        }
    }

    private final VerifySettings settings;
    private final Findings findings;
    private final Pace pace;
    private @Nullable Servers open;

    // Estimates, in which each table counts for one row more.
    private long allRows;
    private long rowsDone;

    public Verification(VerifySettings settings, Findings findings) {
        this.settings = settings;
        this.findings = findings;
        this.pace = new Pace(settings.rowsPerSecond());
    }

    /**
     * @param after the {@linkplain TableResult#place place} of the last table that is done, or empty
     * @throws Problem if a server cannot be reached, or the tables cannot be listed
     * @throws CancellationException at an interrupt
     */
    public void run(String after) {
        ChangeSelection selection = settings.selection();
        if (!selection.accepts(RowOperation.INSERT) || !selection.accepts(RowOperation.UPDATE)) {
            throw new Problem(
                    Reason.INVALID_SPEC,
                    "spec.changes leaves out inserts or updates, so the target is not meant to equal the source.");
        }
        try {
            List<TablePlan> plans = new Planner(settings, servers().sources).plan(findings::onWarning);
            allRows = plans.stream().mapToLong(plan -> plan.rows() + 1).sum();
            for (TablePlan plan : plans) {
                if (plan.place().compareTo(after) > 0) {
                    onProgress(plan, 0);
                    (plan.members().isEmpty() ? strays(plan) : Optional.of(compare(plan))).ifPresent(findings::onTable);
                }
                rowsDone += plan.rows() + 1;
            }
        } finally {
            disconnect();
        }
    }

    private TableResult compare(TablePlan plan) {
        var tally = new Tally(
                pace, rows -> onProgress(plan, rows), difference -> findings.onDifference(plan.name(), difference));
        String obstacle = "";
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            tally.startOver();
            long repaired = tally.repaired();
            Servers servers = servers();
            TablePair pair = null;
            try {
                pair = pair(plan, servers);
                pair.compare(tally, guardOf(pair));
                obstacle = "";
            } catch (Mismatch mismatch) {
                return TableResult.different(plan, 0, mismatch.getMessage());
            } catch (NotCompared notCompared) {
                obstacle = notCompared.getMessage();
            } catch (Altered _) {
                obstacle = "It was altered again and again while it was read.";
                continue;
            } catch (RuntimeException | OutOfMemoryError e) {
                if (Thread.currentThread().isInterrupted()) {
                    throw new CancellationException();
                }
                Problem problem = Problem.of(e);
                obstacle = problem.getMessage();
                disconnect();
                // DDL makes queries fail in many ways, so any failure is worth a second attempt.
                if (mayPass(problem) || (pair != null && attempt == 1)) {
                    continue;
                }
                logIfBug(problem);
            }
            if (tally.behind() == 0 || tally.repaired() == repaired) {
                break;
            }
            // The stream may have stopped at a row that is right now.
            servers.bookmarks.forgetStalls();
        }
        return TableResult.of(plan, tally, obstacle, settings.comparison().patience());
    }

    /** DDL that the target lacks may be on its way. */
    private TablePair pair(TablePlan plan, Servers servers) {
        try {
            return pair(plan, read(plan, servers), servers);
        } catch (Mismatch _) {
            TablePair.awaitStream(read(plan, servers), servers.bookmarks);
            return pair(plan, read(plan, servers), servers);
        }
    }

    private TablePair pair(TablePlan plan, List<SourceTable> tables, Servers servers) {
        return new TablePair(
                tables,
                plan.target(),
                plan.origin(),
                servers.target,
                servers.bookmarks,
                servers.returnPath,
                settings.comparison());
    }

    private static List<SourceTable> read(TablePlan plan, Servers servers) {
        return plan.members().stream()
                .map(member -> SourceTable.read(servers.source(member.source()), member.table())
                        .orElseThrow(() -> new NotCompared(
                                "The source does not have %s any more, or it has a type that this release cannot read."
                                        .formatted(member.table()))))
                .toList();
    }

    /** What must hold before a row is named or repaired. */
    private Runnable guardOf(TablePair pair) {
        var rulesAreKnown = new AtomicBoolean(settings.sources().getFirst().history() != null);
        return () -> {
            if (pair.isAltered()) {
                throw new Altered();
            }
            if (!rulesAreKnown.getAndSet(true)) {
                pair.requireNoFormerRules();
            }
        };
    }

    private static boolean mayPass(Problem problem) {
        return problem.reason() == Reason.SOURCE_UNREACHABLE || problem.reason() == Reason.SINK_UNREACHABLE;
    }

    private static void logIfBug(Problem problem) {
        if (problem.reason() == Reason.INTERNAL_ERROR) {
            LOG.error("A comparison has failed", problem);
        }
    }

    /** They may be another destination's, so a repair leaves them. */
    private Optional<TableResult> strays(TablePlan plan) {
        Map<String, Long> strays = strayOrigins(plan);
        if (!strays.isEmpty()) {
            servers()
                    .sources
                    .forEach(source -> servers()
                            .bookmarks
                            .awaitChanges(
                                    source,
                                    table -> settings.copy().nameOf(table).equals(plan.target())));
            strays = strayOrigins(plan);
        }
        long rows = strays.values().stream().mapToLong(Long::longValue).sum();
        return rows == 0
                ? Optional.empty()
                : Optional.of(TableResult.different(
                        plan,
                        rows,
                        "It has %s whose origin is no captured table: %s. A repair leaves them, since they may be another destination's."
                                .formatted(
                                        TableResult.counted(rows, "row"),
                                        strays.keySet().stream()
                                                .limit(MAX_NAMED_ORIGINS)
                                                .collect(joining(", ")))));
    }

    private Map<String, Long> strayOrigins(TablePlan plan) {
        try {
            var origins = new TreeMap<>(servers()
                    .target
                    .origins(plan.target(), requireNonNull(plan.origin()).column()));
            origins.keySet().removeAll(new Planner(settings, servers().sources).originsOf(plan.target()));
            return origins;
        } catch (Mismatch _) {
            // Each shard's comparison has told of that.
            return Map.of();
        }
    }

    private void onProgress(TablePlan plan, long rows) {
        findings.onProgress(plan.name(), rows, (int) (100 * (rowsDone + Math.min(rows, plan.rows())) / allRows));
    }

    private Servers servers() {
        if (open == null) {
            open = new Servers(settings);
        }
        return open;
    }

    private void disconnect() {
        if (open != null) {
            open.close();
            open = null;
        }
    }
}

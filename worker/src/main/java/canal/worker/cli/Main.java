package canal.worker.cli;

import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

@Command(
        name = "canal-worker",
        description = "Streams a MySQL server's changes in Canal's formats.",
        subcommands = {RunCommand.class, PodCommand.class},
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {"0:Stopped in good order", "1:Could not go on", "2:The command line or the manifest is wrong"})
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    private Main() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new Main())
                .setExecutionExceptionHandler((failure, command, _) -> {
                    if (!(failure instanceof Problem problem)) {
                        throw failure;
                    }
                    command.getErr().println("canal-worker: " + problem.getMessage());
                    boolean usersInput =
                            problem.reason() == Reason.INVALID_SPEC || problem.reason() == Reason.SECRET_MISSING;
                    return usersInput ? ExitCode.USAGE : ExitCode.SOFTWARE;
                })
                .execute(args));
    }
}

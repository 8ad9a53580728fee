package canal.worker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.api.Release;
import canal.worker.checkpoint.CheckpointFormat;
import canal.worker.manifest.Manifest;
import canal.worker.problem.Problem;
import canal.worker.problem.Reason;
import canal.worker.tool.decode.DecodeRange;
import java.io.PrintWriter;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

@Command(
        name = "canal-worker",
        description = "Streams a MySQL server's changes in Canal's formats.",
        exitCodeList = {"0:Done, or stopped in good order", "1:Could not go on", "2:The command line or a file is wrong"
        })
public final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            RunCommand.class,
            CheckCommand.class,
            VerifyCommand.class,
            TailCommand.class,
            DecodeCommand.class,
            ImportCommand.class,
            PodCommand.class);

    /** Names and values are UTF-8 whatever the locale, as the changes are. */
    static final PrintWriter OUT = new PrintWriter(System.out, true, UTF_8);

    static final PrintWriter ERR = new PrintWriter(System.err, true, UTF_8);

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            order = Integer.MAX_VALUE,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            scope = ScopeType.INHERIT,
            order = Integer.MAX_VALUE,
            description = "Show the version.")
    boolean version;

    private Main() {}

    public static void main(String[] args) {
        if (readsManifest(args)) {
            // Jackson takes as long to study the spec's types as picocli takes for the options, and there is a second
            // core.
            Thread.ofPlatform().name("preload").daemon().start(() -> {
                Manifest.preload();
                CheckpointFormat.preload();
            });
        }
        var main = withCommandsFor(args)
                .registerConverter(TimeArgument.class, TimeArgument::parse)
                .registerConverter(DecodeRange.Bound.class, OptionConverters::decodeBound)
                .registerConverter(ZoneId.class, OptionConverters::zone)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setOut(OUT)
                .setErr(ERR)
                .setParameterExceptionHandler((failure, _) -> misused(failure))
                .setExecutionExceptionHandler((failure, _, _) -> {
                    if (failure instanceof Problem problem) {
                        return failed(problem);
                    }
                    throw failure;
                });
        layOut(main);
        main.getSubcommands().values().forEach(Main::layOut);
        TrainingCompanions.startIfAsked();
        try {
            System.exit(main.execute(args));
        } catch (OutOfMemoryError _) {
            System.exit(failed(Problem.outOfMemory()));
        }
    }

    static void warn(String message) {
        ERR.println("canal-worker: warning: " + message);
    }

    /** Told from the words alone, since the preload has to begin before picocli does. */
    static boolean readsManifest(String... args) {
        return args.length > 0
                && Set.of("run", "check", "verify", "tail", "import", "pod").contains(args[0])
                && Collections.disjoint(List.of(args), Set.of("-h", "--help", "-V", "--version"));
    }

    /** Reading the other commands' options would only slow the start. */
    private static CommandLine withCommandsFor(String[] args) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> args.length > 0
                        && command.getAnnotation(Command.class).name().equals(args[0]))
                .toList();
        var main = new CommandLine(new Main());
        (named.isEmpty() ? COMMANDS : named).forEach(main::addSubcommand);
        return main;
    }

    private static void layOut(CommandLine command) {
        command.getCommandSpec()
                .versionProvider(() -> new String[] {"canal-worker " + Release.version()})
                .usageMessage()
                .sortOptions(false)
                .sortSynopsis(false)
                .width(100)
                .exitCodeListHeading("%nExit codes:%n");
    }

    private static int misused(ParameterException failure) {
        CommandLine command = failure.getCommandLine();
        ERR.println("canal-worker: " + failure.getMessage());
        if (!UnmatchedArgumentException.printSuggestions(failure, ERR) && command.getParent() == null) {
            command.usage(ERR);
        } else {
            ERR.println("See " + command.getCommandSpec().qualifiedName() + " --help.");
        }
        return ExitCode.USAGE;
    }

    private static int failed(Problem problem) {
        ERR.println("canal-worker: " + problem.getMessage());
        boolean usersInput = problem.reason() == Reason.INVALID_SPEC || problem.reason() == Reason.SECRET_MISSING;
        return usersInput ? ExitCode.USAGE : ExitCode.SOFTWARE;
    }
}

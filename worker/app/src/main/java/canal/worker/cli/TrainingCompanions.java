package canal.worker.cli;

import com.google.common.base.Splitter;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/**
 * For the build's training run. The ahead-of-time cache is made from one process, which must therefore use several sinks.
 * The property holds the options of further {@code run} commands, with commas between words and semicolons between commands.
 */
final class TrainingCompanions {
    private TrainingCompanions() {}

    static void startIfAsked() {
        String commands = System.getProperty("canal.training.companions");
        if (commands == null) {
            return;
        }
        // While one thread sets up logging, the others would be given a stand-in that cannot be configured.
        var _ = LoggerFactory.getILoggerFactory();
        for (String command : Splitter.on(';').split(commands)) {
            String[] options = Splitter.on(',').splitToList(command).toArray(String[]::new);
            Thread.ofPlatform().daemon().start(() -> new CommandLine(new RunCommand()).execute(options));
        }
    }
}

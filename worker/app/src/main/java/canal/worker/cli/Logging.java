package canal.worker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import canal.api.Names;
import canal.worker.problem.LogContext;
import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.Encoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Locale;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** Logs to standard error, since standard output may carry the changes. In code, because XML slows the start. */
public final class Logging extends ContextAwareBase implements Configurator {
    private static final String SINK_KEY = "sink";

    @Override
    public ExecutionStatus configure(LoggerContext loggers) {
        writeWith(text(""), loggers);
        Logger root = loggers.getLogger(Logger.ROOT_LOGGER_NAME);
        root.setLevel(Level.WARN);
        loggers.getLogger("canal").setLevel(Level.INFO);
        // The stores' and brokers' clients warn of every retry. A failure that matters is reported once, as a problem.
        loggers.getLogger("io.etcd").setLevel(Level.OFF);
        loggers.getLogger("io.fabric8").setLevel(Level.OFF);
        loggers.getLogger("org.apache.kafka").setLevel(Level.OFF);
        loggers.getLogger("com.rabbitmq").setLevel(Level.OFF);
        loggers.getLogger("org.apache.pulsar").setLevel(Level.OFF);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    /** The option of the commands that run a destination. */
    static final class Options {
        @Option(
                names = "--log-format",
                paramLabel = "FORMAT",
                defaultValue = "${env:" + Names.LOG_FORMAT_ENV + ":-text}",
                converter = FormatName.class,
                description = "text or json. Default: $" + Names.LOG_FORMAT_ENV + ", or else text.")
        Format format = Format.TEXT;

        /** From now on, every line names the destination. */
        void applyTo(String destination) {
            var loggers = (LoggerContext) LoggerFactory.getILoggerFactory();
            loggers.putProperty("destination", destination);
            writeWith(
                    format == Format.JSON
                            ? new Json(destination)
                            : text("[%property{destination}%X{" + SINK_KEY + "}] "),
                    loggers);
        }
    }

    enum Format {
        TEXT,
        JSON
    }

    static final class FormatName implements ITypeConverter<Format> {
        @Override
        public Format convert(String name) {
            return switch (name.toLowerCase(Locale.ROOT)) {
                case "text" -> Format.TEXT;
                case "json" -> Format.JSON;
                default -> throw new TypeConversionException("give text or json");
            };
        }
    }

    private static Encoder<ILoggingEvent> text(String prefix) {
        var encoder = new PatternLayoutEncoder();
        encoder.setCharset(UTF_8);
        encoder.setPattern("%d{yyyy-MM-dd'T'HH:mm:ss.SSSX,UTC} %-5level " + prefix + "%msg%n");
        return encoder;
    }

    private static void writeWith(Encoder<ILoggingEvent> encoder, LoggerContext loggers) {
        encoder.setContext(loggers);
        encoder.start();
        var console = new ConsoleAppender<ILoggingEvent>() {
            @Override
            protected void append(ILoggingEvent event) {
                // Logback's own context is not inherited by the threads that a sink starts.
                if (!LogContext.sink().isEmpty()) {
                    MDC.put(SINK_KEY, "/" + LogContext.sink());
                }
                super.append(event);
            }
        };
        console.setContext(loggers);
        console.setTarget("System.err");
        console.setEncoder(encoder);
        console.start();
        Logger root = loggers.getLogger(Logger.ROOT_LOGGER_NAME);
        root.detachAndStopAllAppenders();
        root.addAppender(console);
    }

    private static final class Json extends JsonEncoder {
        private final String destination;

        Json(String destination) {
            this.destination = destination;
            setWithSequenceNumber(false);
            setWithNanoseconds(false);
            setWithContext(false);
            setWithMDC(false);
            setWithMessage(false);
            setWithArguments(false);
            setWithFormattedMessage(true);
        }

        @Override
        protected void appendCustomFields(StringBuilder line, ILoggingEvent event) {
            appendMemberSeparator(line);
            appendMemberName(line, "destination");
            line.append(TextNode.valueOf(destination));
            if (!LogContext.sink().isEmpty()) {
                appendMemberSeparator(line);
                appendMemberName(line, SINK_KEY);
                line.append(TextNode.valueOf(LogContext.sink()));
            }
        }
    }
}

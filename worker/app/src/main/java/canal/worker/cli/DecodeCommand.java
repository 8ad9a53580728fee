package canal.worker.cli;

import canal.worker.filter.TableFilter;
import canal.worker.manifest.TextFile;
import canal.worker.tool.decode.BinlogFileDecoder;
import canal.worker.tool.decode.DecodeRange;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "decode",
        header = "Prints the committed changes in binlog files, with no server.",
        description = "A table is known by binlog_row_metadata=FULL, by the DDL in the files, or by --schema.",
        exitCodeList = {
            "0:All was printed",
            "1:A file is damaged or truncated, or a table is unknown. All before that place was printed",
            "2:The command line is wrong, or a file is no binlog or is encrypted"
        },
        footer = "%nExample:%n  canal-worker decode --include 'shop\\.orders' --since 2h binlog.0*")
final class DecodeCommand implements Runnable {
    private static final int MAX_SCHEMA_MIB = 32;

    @Parameters(arity = "1..*", paramLabel = "FILE", description = "Binlog files, or a folder that holds them.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = "--include",
            paramLabel = "PATTERN",
            description = "Only tables whose whole schema.table matches. Can be repeated.")
    List<String> include = new ArrayList<>();

    @Option(names = "--exclude", paramLabel = "PATTERN", description = "Leave these tables out. Can be repeated.")
    List<String> exclude = new ArrayList<>();

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "Commits at or after this: " + TimeArgument.FORMS + ".")
    @Nullable
    TimeArgument since;

    @Option(names = "--until", paramLabel = "TIME", description = "Commits before this.")
    @Nullable
    TimeArgument until;

    @Option(
            names = "--from",
            paramLabel = "[FILE:]OFFSET",
            description = "Begin with the transaction in which this place lies. By default in the first file.")
    DecodeRange.@Nullable Bound from;

    @Option(
            names = "--to",
            paramLabel = "[FILE:]OFFSET",
            description = "Transactions that begin before this place. By default in the last file.")
    DecodeRange.@Nullable Bound to;

    @Option(
            names = "--schema",
            paramLabel = "SQL",
            description =
                    "A file that creates all tables as they were when the first binlog began, as from mysqldump --no-data --databases.")
    @Nullable
    Path schema;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "json, Canal's flat messages, which is the default; or text, a line for each row.")
    ChangePrinter.Format format = ChangePrinter.Format.JSON;

    @Option(
            names = "--time-zone",
            paramLabel = "ZONE",
            description = "For TIMESTAMP values, and for times that name no zone. Default: UTC.")
    ZoneId zone = ZoneId.of("UTC");

    @Override
    public void run() {
        var window =
                new DecodeRange(from, to, since == null ? null : since.in(zone), until == null ? null : until.in(zone));
        String tables = schema == null ? null : TextFile.read(schema, MAX_SCHEMA_MIB);
        try (var printer = new ChangePrinter(format, zone)) {
            new BinlogFileDecoder(files, TableFilter.of(include, exclude), window, tables, printer::print, Main::warn)
                    .run();
        }
    }
}

package canal.worker.cli;

import canal.worker.tool.decode.DecodeRange;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of options, and says what a wrong one should look like. */
final class OptionConverters {
    private static final Pattern PLACE = Pattern.compile("(?:(?:.*/)?([^/]+):)?(\\d{1,18})");

    private OptionConverters() {}

    static DecodeRange.Bound decodeBound(String text) {
        Matcher parts = PLACE.matcher(text.strip());
        if (!parts.matches()) {
            throw new TypeConversionException("give a place such as binlog.000042:1234, or an offset");
        }
        return new DecodeRange.Bound(parts.group(1) == null ? "" : parts.group(1), Long.parseLong(parts.group(2)));
    }

    static ZoneId zone(String text) {
        try {
            return ZoneId.of(text.strip());
        } catch (DateTimeException _) {
            throw new TypeConversionException("give a zone such as Asia/Shanghai, or an offset such as +08:00");
        }
    }

    static final class Port implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            int port = text.matches("\\d{1,5}") ? Integer.parseInt(text) : 0;
            if (port < 1 || port > 65535) {
                throw new TypeConversionException("give a port from 1 to 65535");
            }
            return port;
        }
    }
}

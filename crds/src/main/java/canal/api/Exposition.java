package canal.api;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * One page of metrics in Prometheus's text format. Its client libraries rename every counter to end in _total, which would
 * blank the dashboards that were made for Canal.
 */
public final class Exposition {
    public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final String[] commonLabels;
    private final Map<String, StringBuilder> families;

    /** Labels are given as name, value, name, value, here and below. */
    public Exposition(String... commonLabels) {
        this(new LinkedHashMap<>(), commonLabels.clone());
    }

    private Exposition(Map<String, StringBuilder> families, String[] commonLabels) {
        this.families = families;
        this.commonLabels = commonLabels;
    }

    /** The same page, for samples that all have one more label. */
    public Exposition labelled(String name, String value) {
        return new Exposition(
                families,
                Stream.concat(Stream.of(commonLabels), Stream.of(name, value)).toArray(String[]::new));
    }

    public Family gauge(String name, String help) {
        return family(name, "gauge", help);
    }

    public Family counter(String name, String help) {
        return family(name, "counter", help);
    }

    public Family family(String name, String type, String help) {
        return new Family(
                name,
                families.computeIfAbsent(
                        name,
                        _ -> new StringBuilder(
                                "# HELP " + name + " " + help + "\n# TYPE " + name + " " + type + "\n")));
    }

    public String text() {
        return String.join("", families.values());
    }

    /** The samples of one name, which must stand together. */
    public final class Family {
        private final String name;
        private final StringBuilder lines;

        private Family(String name, StringBuilder lines) {
            this.name = name;
            this.lines = lines;
        }

        public void add(boolean holds, String... labels) {
            add(holds ? 1 : 0, labels);
        }

        public void add(Number value, String... labels) {
            addPart("", value, labels);
        }

        /** For a histogram's or a summary's _bucket, _count and _sum. */
        public void addPart(String suffix, Number value, String... labels) {
            var pairs = new StringJoiner(",", "{", "}").setEmptyValue("");
            for (String[] list : new String[][] {commonLabels, labels}) {
                for (int i = 0; i < list.length; i += 2) {
                    String text = list[i + 1]
                            .replace("\\", "\\\\")
                            .replace("\"", "\\\"")
                            .replace("\n", "\\n");
                    pairs.add(list[i] + "=\"" + text + "\"");
                }
            }
            lines.append(name + suffix + pairs + " " + new BigDecimal(value.toString()).toPlainString() + "\n");
        }
    }
}

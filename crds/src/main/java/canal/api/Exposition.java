package canal.api;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;

/**
 * One page of metrics in Prometheus's text format. Its client libraries rename every counter to end in _total, which would
 * blank the dashboards that were made for Canal.
 */
public final class Exposition {
    public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final String[] commonLabels;
    private final Map<String, Family> families = new LinkedHashMap<>();

    /** Labels are given as name, value, name, value, here and below. */
    public Exposition(String... commonLabels) {
        this.commonLabels = commonLabels.clone();
    }

    public Family gauge(String name, String help) {
        return family(name, "gauge", help);
    }

    public Family counter(String name, String help) {
        return family(name, "counter", help);
    }

    public Family family(String name, String type, String help) {
        return families.computeIfAbsent(name, _ -> new Family(name, type, help));
    }

    public String text() {
        var page = new StringBuilder();
        families.values().forEach(family -> page.append(family.lines));
        return page.toString();
    }

    /** The samples of one name, which must stand together. */
    public final class Family {
        private final String name;
        private final StringBuilder lines = new StringBuilder();

        private Family(String name, String type, String help) {
            this.name = name;
            lines.append("# HELP " + name + " " + help + "\n# TYPE " + name + " " + type + "\n");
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

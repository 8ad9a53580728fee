package canal.bench;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;

/** Draws the median rates as bars, in SVG. Each workload has its own scale. */
final class Chart {
    private static final int WIDTH = 840;
    private static final int LABEL_WIDTH = 370;
    private static final int LONGEST_BAR = 400;
    private static final int LINE = 20;

    private final StringBuilder shapes = new StringBuilder();
    private int bottom;

    void add(String workload, Map<Reader, Double> rowsPerSecond) {
        bottom += LINE + LINE / 2;
        draw("<text x='10' y='%d' font-weight='bold'>%s: thousand rows a second</text>", bottom, workload);
        double fastest = Collections.max(rowsPerSecond.values());
        rowsPerSecond.forEach((reader, rate) -> {
            bottom += LINE;
            long length = Math.round(LONGEST_BAR * rate / fastest);
            draw("<text x='%d' y='%d' text-anchor='end'>%s</text>", LABEL_WIDTH - 8, bottom, reader.label());
            draw(
                    "<rect x='%d' y='%d' width='%d' height='14' fill='%s'/>",
                    LABEL_WIDTH, bottom - 12, length, reader.isWorker() ? "#1565c0" : "#9e9e9e");
            draw("<text x='%d' y='%d'>%.0f</text>", LABEL_WIDTH + length + 6, bottom, rate / 1000);
        });
    }

    String svg() {
        return """
                <svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>
                <rect width='100%%' height='100%%' fill='white'/>
                %s</svg>
                """.formatted(WIDTH, bottom + LINE, shapes);
    }

    @FormatMethod
    private void draw(String shape, Object... values) {
        shapes.append(String.format(Locale.ROOT, shape, values)).append('\n');
    }
}

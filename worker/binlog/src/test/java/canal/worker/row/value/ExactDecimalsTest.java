package canal.worker.row.value;

import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.bytes.ByteWriter;
import java.math.BigDecimal;
import java.util.Random;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class ExactDecimalsTest {
    @Test
    void aDoubleIsWrittenAsJavaDoesUnlessThatHasAnExponent() {
        var floats = new Floats();
        DoubleStream.concat(
                        DoubleStream.of(
                                0,
                                -0.0,
                                1e7,
                                Math.nextDown(1e7),
                                1e-3,
                                Math.nextDown(1e-3),
                                0x1p-20,
                                1e22,
                                Double.MIN_VALUE,
                                Double.MIN_NORMAL,
                                Math.nextDown(Double.MIN_NORMAL),
                                Math.nextDown(2 * Double.MIN_NORMAL),
                                -Double.MAX_VALUE),
                        new Random(1).longs(500).mapToDouble(Double::longBitsToDouble))
                .filter(Double::isFinite)
                .forEach(value -> {
                    var out = new ByteWriter();
                    floats.writeWithoutExponent(value, out);
                    String usual = Double.toString(value);
                    assertThat(out).hasToString(usual.contains("E") ? new BigDecimal(value).toPlainString() : usual);
                });
    }
}

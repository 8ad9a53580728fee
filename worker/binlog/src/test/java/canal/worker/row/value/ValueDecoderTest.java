package canal.worker.row.value;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.worker.bytes.ByteWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ValueDecoderTest {
    @Test
    void aDecimalOfAnyPrecisionAndScaleGivesItsUnscaledValue() {
        var random = new Random(1);
        for (int precision = 1; precision <= 65; precision++) {
            BigInteger limit = BigInteger.TEN.pow(precision);
            for (int scale = 0; scale <= Math.min(precision, 38); scale++) {
                BigInteger powerOfTwo = BigInteger.ONE.shiftLeft(8 * random.nextInt(1, 28) - 1);
                BigInteger any = new BigInteger(random.nextInt(220), random);
                for (BigInteger value : new BigInteger[] {BigInteger.ZERO, BigInteger.ONE.negate(), powerOfTwo, any}) {
                    assertUnscaled(value.mod(limit), precision, scale);
                    assertUnscaled(value.mod(limit).negate(), precision, scale);
                }
            }
        }
    }

    private static void assertUnscaled(BigInteger unscaled, int precision, int scale) {
        byte[] text = new BigDecimal(unscaled, scale).toPlainString().getBytes(US_ASCII);
        var stored = new ByteWriter();
        Decimals.pack(text, 0, text.length, precision, scale, stored);
        StorageFormat format = StorageFormat.decimal(precision, scale);
        var out = new ByteWriter();
        out.put(-1);

        ValueDecoder.writeUnscaled(format, stored.array(), 0, out);

        assertThat(Arrays.copyOfRange(out.array(), 1, out.length())).isEqualTo(unscaled.toByteArray());
        if (precision <= 18) {
            assertThat(ValueDecoder.unscaled(format, stored.array(), 0)).isEqualTo(unscaled.longValueExact());
        }
    }

    @Test
    void aDecimalThatMayNotFitALongIsRefusedAndNotCutShort() {
        assertThatThrownBy(() -> ValueDecoder.unscaled(StorageFormat.decimal(19, 0), new byte[9], 0))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void everyDayOfTheCalendarIsCountedAsJavaCountsIt() {
        var value = new TemporalValue();
        for (LocalDate date = LocalDate.of(1, 1, 1); date.getYear() < 10_000; date = date.plusDays(1)) {
            EpochDays.setDate(date.toEpochDay(), value);
            boolean right = value.year() == date.getYear()
                    && value.month() == date.getMonthValue()
                    && value.day() == date.getDayOfMonth()
                    && value.epochDay() == date.toEpochDay();
            if (!right) {
                throw new AssertionError(date + " is miscounted");
            }
        }
    }
}

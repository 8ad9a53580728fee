package canal.worker.row.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.worker.bytes.ByteWriter;
import canal.worker.problem.Problem;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The edges that a server cannot be made to show. The tests against real servers cover the ordinary values. */
class TextValueWriterTest {
    private final TextValueWriter utc = new TextValueWriter(ZoneOffset.UTC);

    @ParameterizedTest
    @CsvSource({
        "OLD_TIME, 0, 40420f, 100:00:00",
        "OLD_TIME, 0, ffffff, -00:00:01",
        "OLD_DATETIME, 0, 0000000000000000, 0000-00-00 00:00:00",
        "OLD_TIMESTAMP, 0, 01000000, 1970-01-01 00:00:01",
        "TIME, 1, 7fffffce, -00:00:00.5",
        "TIMESTAMP, 0, ffffffff, 2106-02-07 06:28:15",
        "TIMESTAMP, 2, 0000000000, 0000-00-00 00:00:00.00",
        "TIMESTAMP, 2, 0000000032, 1970-01-01 00:00:00.50"
    })
    void timesKeepTheirSignTheirHoursAndTheirZeros(StorageType storage, int scale, String hex, String text) {
        assertThat(write(utc, StorageFormat.temporal(storage, scale), hex)).isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource({"TIME, 0, 80003c", "TIME, 2, 80000064", "DATETIME, 0, 0000000000", "DATETIME, 0, ffffffffff"})
    void aTimeOutOfRangeIsDamageAndNotAnotherTime(StorageType storage, int scale, String hex) {
        assertThatThrownBy(() -> write(utc, StorageFormat.temporal(storage, scale), hex))
                .isInstanceOf(Problem.class)
                .hasMessageContaining("out of range");
    }

    @ParameterizedTest
    @ValueSource(strings = {"America/New_York", "Australia/Lord_Howe", "Africa/Monrovia", "-08:00"})
    void timestampsFollowTheZoneAcrossItsTransitionsInAnyOrder(String name) {
        ZoneId zone = ZoneId.of(name);
        var values = new TextValueWriter(zone);
        var expected = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss").withZone(zone);
        var random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            var transition = zone.getRules().nextTransition(Instant.ofEpochSecond(random.nextInt(2_000_000_000)));
            long near = transition == null ? random.nextInt(2, Integer.MAX_VALUE) : transition.toEpochSecond();
            for (long second : new long[] {near, near - 1, near, near + 1, 1}) {
                assertThat(write(values, StorageFormat.temporal(StorageType.TIMESTAMP, 0), "%08x".formatted(second)))
                        .isEqualTo(expected.format(Instant.ofEpochSecond(second)));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "14, 4, 810dfb38d204d2, 1234567890.1234",
        "14, 4, 7ef204c72dfb2d, -1234567890.1234",
        "10, 10, 8000000000, 0.0000000000"
    })
    void aDecimalHasItsDeclaredScale(int precision, int scale, String hex, String text) {
        assertThat(write(utc, StorageFormat.decimal(precision, scale), hex)).isEqualTo(text);
    }

    @Test
    void aDecimalWithTooManyDigitsIsDamage() {
        assertThatThrownBy(() -> write(utc, StorageFormat.decimal(2, 0), "e4")).isInstanceOf(Problem.class);
    }

    @Test
    void paddingIsZerosAndNotTheBytesThatFollow() {
        var out = new ByteWriter();
        utc.write(StorageFormat.padded(StorageType.PADDED_BYTES, 3), new byte[] {'a', 'b', 'c'}, 0, 1, out);

        assertThat(out).hasToString("a\0\0");
    }

    private static String write(TextValueWriter values, StorageFormat format, String hex) {
        byte[] bytes = HexFormat.of().parseHex(hex);
        assertThat(bytes).hasSize(format.size());
        var out = new ByteWriter();
        values.write(format, bytes, 0, bytes.length, out);
        return out.toString();
    }
}

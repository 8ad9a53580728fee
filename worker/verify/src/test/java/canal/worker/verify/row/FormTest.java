package canal.worker.verify.row;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            NUMBER | 1.50 | 1.5000 | 1.5001
            NUMBER | 0000 | 0 | 00010
            NUMBER | 1.0E2 | 100 | 1e999999999
            DOUBLE | 1e+20 | 1.0E20 | 1.0000000000000002E20
            DOUBLE | -0 | -0.0 | 0
            DOUBLE_WITH_ONE_ZERO | -0 | 0 | 4.9E-324
            TIME | 2024-01-01 | 2024-01-01 00:00:00.000+00 | 2024-01-01 00:00:00.001
            TIME | -838:59:58.120 | -838:59:58.12 | 838:59:58.12
            TIME | 0001-02-03 04:05:06 BC | 0001-02-03 04:05:06+00 BC | 0001-02-03 04:05:06
            JSON | {"b": 1.0, "a": "\\u0041"} | {"a":"A","b":1} | {"a":"a","b":1}
            JSON | [[1], 2] | [[1],2] | [[1, 2]]
            JSON | "1" | "1" | 1
            JSON | 0.12345678901234567890 | 0.1234567890123456789 | 0.12345678901234567891
            JSON | 1 2 | 1 2 | 1
            TYPED_JSON | 1.0E7 | 10000000.0 | 10000000
            SET | a,b | b,a | a
            ADDRESS | ::ffff:1.2.3.4 | ::ffff:102:304 | 1.2.3.4
            """)
    void givesOneSpellingToEqualValuesAndToNoOther(Form form, String value, String equal, String other) {
        assertThat(form.apply(value)).isEqualTo(form.apply(equal)).isNotEqualTo(form.apply(other));
    }

    @Test
    void noTwoListsOfCellsShareADigest() {
        assertThat(Stream.of(
                                List.of("a", "b"),
                                List.of("ab", ""),
                                List.of("", "ab"),
                                List.of("ab", Cells.NULL),
                                List.of("ab", "?"),
                                List.of("ab"))
                        .map(Cells::digest))
                .doesNotHaveDuplicates();
    }
}

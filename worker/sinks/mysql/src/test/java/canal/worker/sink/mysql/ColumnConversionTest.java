package canal.worker.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.row.DataType;
import canal.worker.schema.ColumnDefault;
import java.util.Locale;
import java.util.Objects;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnConversionTest {
    @ParameterizedTest(name = "{2} from {0} to {1}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            decimal(9,2)       | int                | 2.00                    | 2.00
            decimal(9,2)       | int                | 2.50                    | refused
            double             | decimal(9,1)       | 0.25E0                  | refused
            double             | float              | 0.1E0                   | 0.1E0
            float              | float(7,1)         | 0.25E0                  | refused
            float              | float(7,1)         | 0.10000000149011612E0   | 0.10000000149011612E0
            bigint             | double             | 9007199254740993        | refused
            int                | float              | 16777217                | refused
            int                | year               | 24                      | refused
            varchar(9)         | int                | '12'                    | '12'
            varchar(9)         | int                | '012'                   | refused
            double             | varchar(4)         | 0.123456E0              | refused
            datetime(6)        | timestamp(1)       | '2024-01-01 00:00:00.500000' | '2024-01-01 00:00:00.500000'
            datetime           | date               | '2024-01-01 00:00:00'   | '2024-01-01 00:00:00'
            datetime           | date               | '2024-01-01 00:00:01'   | refused
            datetime           | time               | '2024-01-01 00:00:01'   | refused
            time(2)            | time               | '-800:00:00.01'         | refused
            time               | datetime           | '01:00:00'              | refused
            varchar(9)         | char(9)            | _latin1'a '             | refused
            varbinary(9)       | binary(3)          | _binary'a''b'           | _binary'a''b'
            varbinary(9)       | binary(3)          | _binary'ab'             | refused
            varchar(9)         | enum('2','a')      | 'a'                     | 2
            varchar(9)         | enum('2','a')      | '1'                     | refused
            varchar(9)         | enum('2','a')      | 'A'                     | refused
            enum('a','b')      | enum('b','a')      | 0                       | 0
            enum('a','b')      | int                | 1                       | refused
            enum('😀','b')     | enum('b','?')      | 1                       | 2
            set('a','b','c')   | set('c','x','a')   | 4                       | 1
            set('a','b','c')   | enum('a','b')      | 3                       | refused
            set('a','b','c')   | text               | 5                       | _utf8mb4 X'612c63'
            """)
    void aValueIsStoredExactlyOrRefused(String from, String to, String value, String expected) {
        DataType type = DataType.valueOf(from.replaceAll("\\(.*", "").toUpperCase(Locale.ROOT));
        ColumnConversion conversion = Objects.requireNonNull(ColumnConversion.between(
                new TableShape.Field("v", type, from, "", false, 0, true, ColumnDefault.NONE, false),
                TargetColumn.of("v", to)));

        assertThat(conversion
                        .apply(value.getBytes(UTF_8))
                        .map(sql -> new String(sql, UTF_8))
                        .orElse("refused"))
                .isEqualTo(expected);
    }
}

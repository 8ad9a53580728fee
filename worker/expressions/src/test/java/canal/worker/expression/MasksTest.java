package canal.worker.expression;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.worker.problem.Problem;
import canal.worker.rules.HashKey;
import canal.worker.rules.Mask;
import java.util.HexFormat;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MasksTest {
    static final HashKey KEY = new HashKey("0123456789abcdef");
    static final Mask HASH = new Mask.Hash(KEY, OptionalInt.empty());

    /** From {@code printf zoë | openssl dgst -sha256 -hmac 0123456789abcdef}. */
    private static final String ZOE = "45ceb6d5f4a77270008fc409f4c091ac2cbc9bd4a517dab931024cbcd3ecc07b";

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            varchar(10); hush; ***
            char(2); hu; **
            text in utf16; hush; ***
            varchar(9) in utf16le; hush; ***
            varchar(9) in utf32; hush; ***
            blob; hush; ***
            int; -7; 0
            bigint unsigned; 18446744073709551615; 0
            decimal(30,12); 12.500000000000; 0.000000000000
            decimal(4,0); 12; 0
            double; 1.5; 0.0
            bit(9); 300; 0
            year; 2024; 1970
            date; 2024-05-06; 1970-01-01
            datetime; 2024-05-06 01:02:03; 1970-01-01 00:00:00
            timestamp; 2024-05-06 01:02:03; 1970-01-01 00:00:01
            time; 01:02:03; 00:00:00
            enum('a','b'); 2; 0
            set('a','b'); 3; 0
            json; {"a": "hush"}; null
            """)
    void redactGivesAConstantOfTheColumnsTypeAndKeepsNull(String type, String value, String masked) {
        var table = new RuledTable("id int key", "c " + type, "d int").masking("C", Mask.Redact.DEFAULT);

        assertThat(table.insert("1|" + value + "|5", "2|NULL|6"))
                .containsExactly("INSERT 1|" + masked + "|5", "INSERT 2|NULL|6");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            utf8mb4, a😀é中, a😀é
            utf8mb4, ab, ab
            latin1, éèêë, éèê
            gbk, 中a文字, 中a文
            gb18030, 😀中éa, 😀中é
            sjis, ｱ表aい, ｱ表a
            ujis, ｱ丂表a, ｱ丂表
            utf16, 😀a😀b, 😀a😀
            utf16le, 😀a😀b, 😀a😀
            utf32, 😀a😀b, 😀a😀
            """)
    void truncateCountsCharactersInEveryEncoding(String charset, String value, String masked) {
        var table = new RuledTable("c varchar(10) in " + charset).masking("c", new Mask.Truncate(3));

        assertThat(table.insert(value)).containsExactly("INSERT " + masked);
    }

    @ParameterizedTest
    @CsvSource({"text, 64", "varchar(80) in latin1, 64", "char(64) in utf16, 64", "varchar(11), 11"})
    void theHashOfTextIsItsHmacInAnyCharsetCutToTheColumn(String type, int digits) {
        assertThat(new RuledTable("c " + type).masking("c", HASH).insert("zoë"))
                .containsExactly("INSERT " + ZOE.substring(0, digits));
    }

    @Test
    void bytesAreCutAndHashedAsBytes() {
        var table = new RuledTable("a varbinary(9)", "b binary(4)", "c varbinary(40)")
                .masking("a", new Mask.Truncate(2))
                .masking("b", new Mask.Truncate(1))
                .masking("c", HASH);

        assertThat(table.insert("abc|abcd|zoë"))
                .containsExactly(
                        "INSERT ab|a\0\0\0|" + new String(HexFormat.of().parseHex(ZOE), ISO_8859_1));
    }

    @Test
    void hashedIntegersStayDistinctAndDoNotDependOnTheirType() {
        String[] all =
                IntStream.rangeClosed(-128, 127).mapToObj(Integer::toString).toArray(String[]::new);

        List<String> narrow =
                new RuledTable("id tinyint key").masking("id", HASH).insert(all);

        assertThat(narrow)
                .doesNotHaveDuplicates()
                .isEqualTo(new RuledTable("id bigint key").masking("id", HASH).insert(all));
        assertThat(IntStream.range(0, all.length).filter(i -> narrow.get(i).equals("INSERT " + all[i])))
                .hasSizeLessThan(12);
        assertThat(new RuledTable("id tinyint key")
                        .masking("id", new Mask.Hash(new HashKey("another key, as long"), OptionalInt.empty()))
                        .insert(all))
                .isNotEqualTo(narrow);
        String huge = "18446744073709551615";
        assertThat(new RuledTable("id bigint unsigned key")
                        .masking("id", HASH)
                        .insert(huge)
                        .getFirst())
                .matches("INSERT \\d{19,20}")
                .doesNotContain(huge);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            int key; Redact; would merge
            varchar(99) key; Truncate; would merge
            varchar(19) key; Hash; Widen or exclude
            varchar(36) key; Hash; Add length: 36
            varchar(9); Hash of 20; room for only 9
            int; Hash of 20; Remove length
            date; Hash; Use Redact
            json; Truncate; Use Redact
            point; Redact; Exclude the column
            """)
    void aMaskThatDoesNotSuitItsColumnStopsWithARemedy(String type, String method, String remedy) {
        Mask mask = switch (method) {
            case "Redact" -> Mask.Redact.DEFAULT;
            case "Truncate" -> new Mask.Truncate(3);
            case "Hash" -> HASH;
            default -> new Mask.Hash(KEY, OptionalInt.of(20));
        };

        assertThatThrownBy(() -> new RuledTable("c " + type).masking("c", mask).insert("NULL"))
                .isInstanceOf(Problem.class)
                .hasMessageContainingAll("c of shop.t", remedy);
    }

    @Test
    void bothImagesAreMaskedAndAnUpdateThatShowsNothingIsDropped() {
        var table = new RuledTable("id int key", "c text", "n int").masking("c", new Mask.Truncate(1));

        assertThat(table.update("1|ab|0", "1|ac|0", "2|ab|0", "2|bb|0", "3|ab|0", "3|ac|1", "4|ab|0", "4|NULL|0"))
                .containsExactly("UPDATE 2|a|0 > 2|b|0", "UPDATE 3|a|0 > 3|a|1", "UPDATE 4|a|0 > 4|NULL|0");
        assertThat(table.update("1|~|~", "~|ac|~")).as("MINIMAL").containsExactly("UPDATE 1 > a");
        assertThat(table.delete("1|ab|0")).containsExactly("DELETE 1|a|0");
        table.inDoubt = true;
        assertThat(table.update("1|ab|0", "1|ac|0"))
                .as("a snapshot may rely on it")
                .hasSize(1);
    }

    @Test
    void aRowThatTheLogNamesOnlyByARedactedUniqueKeyStops() {
        var table = new RuledTable("email varchar(20)", "n int").masking("email", Mask.Redact.DEFAULT);

        assertThat(table.delete("hush|1")).containsExactly("DELETE ***|1");
        assertThatThrownBy(() -> table.delete("hush|~")).hasMessageContaining("look alike");
    }

    @Test
    void aKeyThatIsShortOrNotTextIsRefusedAndNotShown() {
        for (String secret :
                List.of("hush", "hush" + String.valueOf((char) 0xFFFD).repeat(20))) {
            assertThatThrownBy(() -> new HashKey(secret))
                    .hasMessageContaining("openssl rand")
                    .hasMessageNotContaining("hush");
        }
    }
}

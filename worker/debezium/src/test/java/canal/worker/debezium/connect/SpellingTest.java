package canal.worker.debezium.connect;

import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.bytes.ByteWriter;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** What is rewritten in place must equal what the libraries behind Connect's converter write. */
class SpellingTest {
    private final Random random = new Random(1);

    @Test
    void stringsAreEscapedToTheByteAsByJackson() throws JsonProcessingException {
        int[] characters = "a \"\\/\0\b\t\n\f\r\u001a\u007f\u00a0é中\uffff😀\udbff\udfff"
                .codePoints()
                .toArray();
        var json = new ObjectMapper();
        for (int round = 0; round < 5000; round++) {
            var text = new StringBuilder("x".repeat(random.nextInt(20)));
            random.ints(random.nextInt(30), 0, characters.length).forEach(i -> text.appendCodePoint(characters[i]));
            var out = new ByteWriter();
            ConnectJsonStrings.write(text.toString(), out);

            assertThat(out.toByteArray()).isEqualTo(json.writeValueAsBytes(text.toString()));
        }
    }

    @Test
    void bytesOfEveryLengthBecomeTheTextThatTheJdkGives() {
        for (int length = 0; length < 300; length++) {
            byte[] bytes = new byte[length];
            random.nextBytes(bytes);

            assertThat(encoded(BinaryText.BASE64, bytes))
                    .isEqualTo("<" + Base64.getEncoder().encodeToString(bytes));
            assertThat(encoded(BinaryText.BASE64_URL_SAFE, bytes))
                    .isEqualTo("<" + Base64.getUrlEncoder().encodeToString(bytes));
            assertThat(encoded(BinaryText.HEX, bytes))
                    .isEqualTo("<" + HexFormat.of().formatHex(bytes));
        }
    }

    private static String encoded(BinaryText text, byte[] bytes) {
        var out = new ByteWriter();
        out.put('<');
        out.put(bytes);
        text.encodeFrom(1, out);
        return out.toString();
    }
}

package canal.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Fails when a generated file is stale. With {@code -Dcanal.generate} it writes them first. */
class GeneratedFilesTest {
    private static final Path ROOT = Path.of(System.getProperty("canal.root"));

    @TempDir
    Path scratch;

    @Test
    void theChartHoldsTheCrdOfTheseTypes() throws IOException {
        check("charts/canal-operator/crds/canaldestinations.yaml", Crd.yaml(Crd.generate(scratch)));
    }

    @Test
    void theReferenceDescribesTheseTypes() throws IOException {
        check("docs/reference.md", Reference.markdown(Crd.schema(Crd.generate(scratch))));
    }

    private static void check(String name, String generated) throws IOException {
        Path file = ROOT.resolve(name);
        if (Boolean.getBoolean("canal.generate")) {
            Files.writeString(file, generated);
        }
        assertThat(Files.readString(file))
                .withFailMessage("%s is stale. Run: make generate", name)
                .isEqualTo(generated);
    }
}

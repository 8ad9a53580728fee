package canal.worker;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** Each may use only those before it. */
    private static final List<String> LAYERS = List.of(
            "problem",
            "bytes",
            "mysql",
            "binlog",
            "charset",
            "schema",
            "row",
            "change",
            "format",
            "transaction",
            "source",
            "filter",
            "delivery",
            "snapshot",
            "capture",
            "pipeline",
            "checkpoint",
            "course",
            "sink",
            "engine",
            "monitoring",
            "manifest",
            "assembly",
            "tool",
            "cli");

    private static final JavaClasses WORKER = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("canal.worker");

    @Test
    void dependenciesPointTheWayThatAChangeTravels() {
        for (int i = 0; i < LAYERS.size() - 1; i++) {
            noClasses()
                    .that()
                    .resideInAPackage(name(LAYERS.get(i)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(LAYERS.stream()
                            .skip(i + 1L)
                            .map(ArchitectureTest::name)
                            .toArray(String[]::new))
                    .check(WORKER);
        }
        slices().matching("canal.worker.(*)..").should().beFreeOfCycles().check(WORKER);
    }

    @Test
    void theEngineKnowsNoClusterNoStoreAndNoSink() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        name("cli"),
                        name("monitoring"),
                        name("manifest"),
                        name("assembly"),
                        name("tool"),
                        name("pod"),
                        name("state.(*)"),
                        name("sink.(*)"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "io.fabric8..", "io.etcd..", "canal.api..", name("pod"), name("state.(*)"), name("sink.(*)"))
                .check(WORKER);
    }

    private static String name(String part) {
        return "canal.worker." + part + "..";
    }
}

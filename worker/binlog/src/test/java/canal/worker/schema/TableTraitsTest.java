package canal.worker.schema;

import static org.assertj.core.api.Assertions.assertThat;

import canal.worker.binlog.PositionOrder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableTraitsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            (a INT, b INT NOT NULL, c INT NOT NULL, UNIQUE (a), UNIQUE KEY k USING BTREE (c, b(3) DESC)) | | [c, b] []
            (a INT NOT NULL, UNIQUE ((a + 1)), b BOOL)             |                                    | none [b]
            (a INT PRIMARY KEY, b INT NOT NULL UNIQUE)             |                                    | none []
            (a INT NOT NULL)                                       | CREATE UNIQUE INDEX k ON t (a)     | [a] []
            (a INT NOT NULL, CONSTRAINT k UNIQUE (a))              | DROP INDEX K ON t                  | none []
            (a INT NOT NULL UNIQUE)                                | ALTER TABLE t DROP KEY a           | none []
            (a INT NOT NULL UNIQUE)                                | ALTER TABLE t MODIFY a INT NULL    | none []
            (a INT NOT NULL, b INT NOT NULL, UNIQUE (a, b))        | ALTER TABLE t DROP b               | none []
            (a BOOLEAN NOT NULL UNIQUE)                            | ALTER TABLE t RENAME COLUMN a TO z | [z] [z]
            (a BOOLEAN, b BOOLEAN)                                 | ALTER TABLE t MODIFY a TINYINT(1)  | none [b]
            """)
    void theUniqueKeyAndTheBooleansFollowDdlAndAreStored(String columns, String later, String expected)
            throws IOException {
        SchemaCatalog created = Catalogs.shop("CREATE TABLE t " + columns);
        SchemaCatalog catalog = later == null ? created : Catalogs.after(created, later);
        var stored = new ByteArrayOutputStream();
        new HistoryEncoder(new DataOutputStream(stored)).base(new HistoryBase(catalog, new PositionOrder(0, 1, 4)));
        HistoryBase read =
                new HistoryDecoder(new DataInputStream(new ByteArrayInputStream(stored.toByteArray())), 3).base();

        TableTraits traits = Catalogs.definition(read.catalog(), "t").options().traits();
        assertThat((traits.uniqueKey() == null ? "none" : traits.uniqueKey().columns()) + " " + traits.booleans())
                .isEqualTo(expected);
    }
}

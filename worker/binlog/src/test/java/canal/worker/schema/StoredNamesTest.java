package canal.worker.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Base64;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class StoredNamesTest {
    /** Format 2. A rule matches shop.a.x, which is now shop.t.y. pt has replaced t once, and is halfway through a second run. */
    private static final String SAMPLE = """
            AgB4nKVT30vDMBBOOmlV8EH/gvjmQMUHH0RBqF3AYmlLGgWfulkVB9oNWtH+Kf74U4WabNc2bccY3UFoLnf33Xf5UoRKw/DdENvz\
            PYRyYcrxjlh68jKZHo+km8/taxtS8KcslXElmsuI8Z4+n709nAJekaOHaRg/fUDijwFteu0U5QSnqiOJaEXvksRslqwIZerx4t65\
            VpTL5N44ToFqeQfFCEtAfjdbNC3PvwcaFxajJqeEm1cOJfNCcpAR2+WHxPLcgDNT7MkwDKMhsa6pdSPDl+Sk31fvFexILozqtm86\
            nLJ6iwHzfIATyKsi1UacvD6qGmlNAWozo3UUqTqtoUgF0lbEYJTbjA6aY+JR8xV2nmN3KigkUShdwWYcJwD9p+MmHXmg225AGQdP\
            EPQd06Jo4SuDpDJyZzq3NEB13JW0qn6s5XJ2uoKSQ0cVy/rvLajXZk8XR/9eNR6r""";

    @Test
    void formerNamesAndAHeldAlterAreReadFromTheSample() {

        SchemaCatalog catalog = SchemaHistory.restore(List.of(SAMPLE), Base64.getDecoder()::decode)
                .current();
        var table = new TableName("shop", "t");

        assertThat(catalog.matchedBy("shop.a")).contains(Set.of("x"));
        assertThat(catalog.nameHistoryOf(table).names()).contains(new TableName("shop", "a"));
        assertThat(catalog.nameHistoryOf(table).aliasesOf("y").own()).containsOnly("x", "y");
        assertThat(catalog.isRetired(new TableName("shop", "_t_old"))).isTrue();
        assertThat(catalog.visibleDdlOf(Catalogs.event("RENAME TABLE t TO __t_old, _t_new TO t"))
                        .statements())
                .map(event -> new String(event.sql(), UTF_8))
                .containsExactly("ALTER TABLE `shop`.`t` DROP CHECK `c`");
    }
}

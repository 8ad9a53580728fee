package canal.worker.tool.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.api.SecretKeyRef;
import canal.api.SourceSpec;
import canal.worker.manifest.Manifest;
import canal.worker.problem.Problem;
import canal.worker.schema.sql.QualifiedName;
import canal.worker.sink.TableRenames;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdapterImporterTest {
    private static final YAMLMapper YAML = new YAMLMapper();
    private static final String APPLICATION = """
            server: {port: 8081}
            canal.conf:
              mode: tcp
              consumerProperties:
                canal.tcp.server.host: canal:11111
              srcDataSources:
                main:
                  url: jdbc:mysql://db:3307/shop?useUnicode=true
                  username: reader
                  password: 007hush
              canalAdapters:
              - instance: shop
                groups:
                - groupId: g1
                  outerAdapters:
            """;
    private static final String MYSQL = """
            - name: rdb
              key: my
              properties:
                jdbc.url: jdbc:mysql://reports/copy
                jdbc.username: writer
                jdbc.password: my-hush
            """;
    private static final String POSTGRESQL = """
            - name: rdb
              key: pg
              properties:
                jdbc.url: jdbc:postgresql://pg/mirror
                jdbc.username: writer
                jdbc.password: pg-hush
            """;
    private static final String SEARCH = """
            - name: es7
              key: es
              hosts: https://search:9200
              properties:
                mode: rest
                security.auth: 'indexer:es:hush'
            """;
    private static final String ORDERS = "database: shop, table: orders, targetTable: orders, targetPk: {id: id}, ";
    private static final String TAGS =
            " left join (select order_id, group_concat(label separator ';') labels from tags group by order_id) t on t.order_id = o.id";

    @TempDir
    Path home;

    private final Map<String, String> overrides = new HashMap<>();
    private Path adapter = Path.of("");
    private Path server = Path.of("");

    @BeforeEach
    void beginWithTheAdapterAlone() {
        adapter = home.resolve("adapter/conf");
        server = adapter;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            my | mapAll: true                                  | /sink/mysql/rename      | [{from: shop.orders, to: copy.orders}]
            my | mapAll: true, targetDb: other                 | /sink/mysql/rename      | [{from: shop.orders, to: other.orders}]
            my | map-all: yes                                  | /tables                 | {include: ['shop\\.orders']}
            my | targetColumns: {id: , '`order`': , Paid: paid} | /tables/columns        | [{table: shop.orders, include: [id, order, paid]}]
            my | targetColumns: {user_id: , userid: }          | /tables/columns/0/include | [user_id, userid, id]
            my | mirrorDb: true                                | /tables                 | {include: ['shop\\..*']}
            my | mirrorDb: true                                | /sink/mysql/ddl         | Apply
            pg | mapAll: true, targetDb: Sales                 | /sink/postgresql/rename | [{from: shop.orders, to: sales.orders}]
            pg | targetColumns: {id: , Amount: total}          | /tables/columns/0/include | [id, total]
            pg | mapAll: true, targetColumns: {Amount: total}  | /sink/postgresql/rename | [{from: shop.orders, to: public.orders, columns: [{from: total, to: amount}]}]
            """)
    void aTableIsMappedAsBefore(String key, String mapping, String field, String expected) throws IOException {
        application(key.equals("my") ? MYSQL : POSTGRESQL);
        table("orders", key, ORDERS + mapping);

        assertField(completeDraft(), field, expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            select o.id as _id, o.state, `total` Amount from orders o       |                     | | {name: orders, table: shop.orders, id: [id], fields: [{column: state, name: state}, {column: total, name: Amount}]}
            select id _id from other.orders order by id desc;               |                     | | {name: orders, table: other.orders, id: [id], fields: [{column: id, name: id}]}
            select id _id, a, b from orders                                 | skips: [a]          | /fields | [{column: b, name: b}]
            select o.id _id, c.name who from orders o left outer join customers c on (o.cid = c.id and c.shop = o.shop) | | /joins | [{name: c, table: shop.customers, match: [{column: id, parentColumn: cid}, {column: shop, parentColumn: shop}], embed: Fields, fields: [{column: name, name: who}]}]
            select o.id _id, c.name, r.code from orders o left join customers c on c.id = o.cid left join regions r on r.id = c.rid | | /joins/1/parent | c
            select o.id _id, r.code from orders o left join customers c on c.id = o.cid left join regions r on r.id = c.rid | | /joins/0 | {name: c, table: shop.customers, match: [{column: id, parentColumn: cid}], embed: None}
            select o.id _id, c.n from orders o left join (select id k, name n from customers) c on c.k = o.cid | | /joins/0 | {name: c, table: shop.customers, match: [{column: id, parentColumn: cid}], embed: Fields, fields: [{column: name, name: n}]}
            select o.id _id, t.labels from orders o TAGS                    |                     | /joins/0/separator | ';'
            select o.id _id, t.labels from orders o TAGS | objFields: {labels: 'array:;'} | /joins | [{name: t-labels, table: shop.tags, match: [{column: order_id, parentColumn: id}], embed: Fields, many: true, fields: [{column: label, name: labels}]}]
            """)
    void aSelectBecomesAnIndex(String sql, String more, String field, String expected) throws IOException {
        application(SEARCH);
        index("orders", sql.replace("TAGS", TAGS), more == null ? "" : more);

        assertField(completeDraft(), "/sink/opensearch/indexes/0" + (field == null ? "" : field), expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            where o.gone = 0 and (state <> 'a"b')                              | shop.orders | row["gone"] == 0 && row["state"] != null && row["state"] != "a\\"b"
            where n in (01, -2.5) and at is not null and n >= true             | shop.orders | row["n"] in [1, -2.5] && row["at"] != null && row["n"] >= 1
            where n < 12345678901234567.5                                      | shop.orders | row["n"] < decimal('12345678901234567.5')
            left join users c on c.id = o.cid and c.gone = 0                   | shop.users  | row["gone"] == 0
            left join (select * from users where gone is null) c on c.id = o.cid | shop.users | row["gone"] == null
            """)
    void plainConditionsBecomeRowFilters(String rest, String table, String where) throws IOException {
        application(SEARCH);
        index(
                "orders",
                "select o.id _id, %s.a from orders o %s".formatted(rest.startsWith("left") ? "c" : "o", rest),
                "");

        assertThat(completeDraft().spec().at("/tables/rows"))
                .isEqualTo(YAML.valueToTree(List.of(Map.of("table", table, "where", where))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            concat(left(o.card, 4), '**') as lost |                                                   | an expression
            o.card + 1 lost                       |                                                   | an expression
            case when o.card then 1 else 0 end lost |                                                 | an expression
            (select max(card) from cards) as lost |                                                   | an expression
            null as lost                          |                                                   | an expression
            c.card lost | left join cards c on c.id = o.id or c.id = 1                                | a condition
            c.card lost | left join cards c on c.id = o.id + 1                                        | a condition
            c.card lost | left join cards c on find_in_set(c.id, o.ids)                               | a condition
            c.card lost | left join cards c on c.id > o.id                                            | a condition
            c.card lost | left join cards c on c.kind = 1                                             | equal columns
            c.card lost | left join orders c on c.id = o.up and c.kind = 1                            | read twice
            c.card lost | left join (select id, md5(card) card from cards) c on c.id = o.id           | an expression
            c.card lost | left join (select id, max(card) card from cards group by id) c on c.id = o.id | GROUP_CONCAT
            c.card lost | left join (select id, group_concat(a, card) card from cards group by id) c on c.id = o.id | GROUP_CONCAT
            c.card lost | left join (select id, group_concat(card) card from cards group by id, a) c on c.id = o.id | not grouped
            c.card lost | left join (select x.id, card from x left join cards y on x.id = y.id) c on c.id = o.id | more than one table
            """)
    void aFieldWithNoEquivalentIsNamedAndItsColumnsStayOut(String item, String join, String why) throws IOException {
        application(SEARCH);
        index("orders", "select o.id _id, %s, o.state from orders o %s".formatted(item, join == null ? "" : join), "");

        DestinationDraft draft = drafts().getFirst();

        assertThat(toDos(draft)).singleElement().asString().contains("es7/orders.yml: the field lost", why);
        assertField(
                draft,
                "/sink/opensearch/indexes",
                "[{name: orders, table: shop.orders, id: [id], fields: [{column: state, name: state}]}]");
        assertField(draft, "/tables", "{include: ['shop\\.orders']}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            select concat('o', id) _id from orders                              |                              | _id is not
            select id _id, o.* from orders o                                    |                              | selects *
            select id _id from orders where a = 'hush' or b = 2                 |                              | a condition
            select id _id from orders where (a = 1 and b = 2) or c = 3          |                              | a condition
            select id _id from orders where a = 1 + b                           |                              | a condition
            select id _id from orders where a not in (1)                        |                              | a condition
            select id _id from orders where a between 1 and b = 2               |                              | a condition
            select id _id from orders where a in (select b from c)              |                              | a condition
            select id _id from orders where a > '2020-01-01'                    |                              | a condition
            select o.id _id from orders o left join c on c.id = o.id where c.a = 1 |                           | a condition
            select o.id _id from orders o join c on c.id = o.id                 |                              | inner join
            select o.id _id from orders o, c                                    |                              | not understood at ,
            select id _id from orders limit 5                                   |                              | at limit
            select id _id from orders union select id from old                  |                              | at union
            select id _id from orders group by a                                |                              | groups the rows
            select id _id from orders                                           | relations: {r: {name: order}} | relations
            """)
    void aMappingThatWouldGiveOtherDocumentsIsNamedAndLeftOut(String sql, String more, String why) throws IOException {
        application(SEARCH);
        index("orders", sql, more == null ? "" : more);
        index("users", "select id _id, name from users", "");

        DestinationDraft draft = drafts().getFirst();

        assertThat(toDos(draft))
                .singleElement()
                .asString()
                .contains("es7/orders.yml: not carried over", why)
                .doesNotContain("hush");
        assertField(draft, "/tables", "{include: ['shop\\.users']}");
    }

    @Test
    void everyFileThatIsNotCarriedOverIsNamed() throws IOException {
        application(MYSQL + SEARCH + """
                - name: logger
                - {name: hbase, properties: {hbase.zookeeper.quorum: zk}}
                - {name: rdb, key: ora, properties: {jdbc.url: 'jdbc:oracle:thin:u/hush@db:1521:XE'}}
                """);
        table("kept", "my", ORDERS + "mapAll: true, etlCondition: 'where id > {}', hide: card");
        table("renamed", "my", "database: shop, table: a, targetTable: a, targetColumns: {x: y}");
        table("oracle", "ora", ORDERS + "mapAll: true");
        table("astray", "nobody", ORDERS + "mapAll: true");
        write("hbase/people.yml", "{destination: shop, groupId: g1}");
        write("kudu/sample.yml", "not: [read");
        write("rdb/other.yaml", "a: b");
        write("es7/twin.yml", Files.readString(index("orders", "select id _id, a from orders", "upsert: true")));

        DestinationDraft draft = drafts().getFirst();

        assertThat(String.join("\n", toDos(draft)))
                .contains("rdb/renamed.yml", "rdb/oracle.yml", "hbase/people.yml", "es7/orders.yml, es7/twin.yml");
        assertThat(String.join("\n", draft.notes()))
                .contains("rdb/astray.yml", "kudu/sample.yml", "rdb/other.yaml", "logger", "dbMapping.hide")
                .contains("rdb/kept.yml: etlCondition")
                .doesNotContain("hush");
        assertField(draft, "/tables", "{include: ['shop\\.orders']}");
    }

    @Test
    void eachSinkGetsOnlyItsOwnTablesColumnsAndSecret() throws IOException {
        application(MYSQL + POSTGRESQL + SEARCH);
        table("a", "my", ORDERS + "targetColumns: {id: , card: }");
        table("b", "my", ORDERS + "targetDb: second, targetColumns: {id: , total: }");
        table("c", "pg", "database: shop, table: a$b, targetTable: '\"Ab\"', mapAll: true");
        index("users", "select id _id, name from users", "");

        DestinationDraft draft = completeDraft();

        assertField(draft, "/tables", "{include: ['shop\\.orders', 'shop\\.a\\$b', 'shop\\.users']}");
        assertThat(draft.spec().path("sinks"))
                .extracting(sink -> sink.path("name").asText())
                .containsExactly("my", "my-2", "pg", "es");
        assertField(
                draft,
                "/sinks/0/tables",
                "{include: ['shop\\.orders'], columns: [{table: shop.orders, include: [id, card]}]}");
        assertField(draft, "/sinks/1/tables/columns/0/include", "[id, total]");
        assertField(draft, "/sinks/2/postgresql/rename/0/to", "public.Ab");
        assertField(
                draft,
                "/sources/0",
                "{host: db, port: 3307, username: reader, passwordSecretRef: {name: shop-mysql, key: password}}");
        assertThat(Stream.of("mysql", "to-my", "to-my-2", "to-pg", "to-es"))
                .map(secret -> written(draft).secrets().value(new SecretKeyRef("shop-" + secret, "password")))
                .containsExactly("007hush", "my-hush", "my-hush", "pg-hush", "es:hush");
        assertThat(draft.spec() + " " + draft.comments()).doesNotContain("hush");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:mysql://[::1]:1/copy?useSSL=false                    | /sink/mysql/host          | '"::1"'
            jdbc:mysql://h/copy?useSSL=true&verifyServerCertificate=true | /sink/mysql/tls/mode   | VerifyCA
            jdbc:mariadb://h/copy?sslMode=verify-full                 | /sink/mysql/tls/mode      | VerifyIdentity
            jdbc:mysql://h/copy?a=b&amp;sslMode=REQUIRED              | /sink/mysql/tls/mode      | Required
            jdbc:postgresql://h/d?ssl=true                            | /sink/postgresql/tls/mode | VerifyIdentity
            jdbc:postgresql://h/d                                     | /sink/postgresql/port     | 5432
            jdbc:postgresql://h/d?currentSchema=ods,public            | /sink/postgresql/rename/0/to | ods.orders
            """)
    void aUrlGivesTheServerAndItsTls(String url, String field, String expected) throws IOException {
        application(MYSQL.replace("jdbc:mysql://reports/copy", url));
        table("orders", "my", ORDERS + "mapAll: true");

        assertField(completeDraft(), field, expected);
    }

    @Test
    void placeholdersAndProfilesAreReadAsSpringDoes() throws IOException {
        application(MYSQL.replace("reports", "${TARGET}:${port:3399}").replace("my-hush", "${NOWHERE}"));
        write("application.yml", Files.readString(adapter.resolve("application.yml")) + """
                spring.profiles.active: ${STAGE:live}
                ---
                spring: {profiles: test}
                canal.conf.srcDataSources.main.username: tester
                """);
        write("application-live.yml", """
                source-host: live-db
                canal: {conf: {src-data-sources: {main: {url: 'jdbc:mysql://${source-host}/shop'}}}}
                """);
        table("orders", "my", ORDERS + "mapAll: true");
        assertThatThrownBy(this::drafts).hasMessageContaining("-DTARGET=VALUE");
        overrides.put("TARGET", "there");

        DestinationDraft draft = drafts().getFirst();

        assertField(draft, "/sources/0/host", "live-db");
        assertField(draft, "/sources/0/username", "reader");
        assertField(draft, "/sink/mysql/host", "there");
        assertField(draft, "/sink/mysql/port", "3399");
        assertThat(toDos(draft)).singleElement().asString().contains("jdbc.password", "Create the Secret shop-to-my");
        assertThat(draft.secrets()).containsOnlyKeys("shop-mysql");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mode: tcp             | mode: tcp.                      | canal.conf.mode in application.yml
            canalAdapters         | canalAdaptors                   | no canalAdapters
            mysql://reports/copy  | mysql:/u:hush@reports/copy      | jdbc.url in application.yml
            reports/copy          | reports/copy&password=hush      | jdbc.url in application.yml
            reports/copy          | reports/copy?sslMode=hush       | an sslMode
            {id: id}              | id:id                           | dbMapping.targetPk in rdb/orders.yml
            'mapAll: true'        | 'mapAll: ture'                  | neither true nor false
            'table: orders'       | 'tabel: orders'                 | dbMapping.table in rdb/orders.yml is missing
            """)
    void aSlipIsRefusedWithItsPlaceAndNoPassword(String right, String wrong, String message) throws IOException {
        application(MYSQL);
        table("orders", "my", ORDERS + "mapAll: true");
        for (String file : List.of("application.yml", "rdb/orders.yml")) {
            write(file, Files.readString(adapter.resolve(file)).replace(right, wrong));
        }

        assertThatThrownBy(this::drafts)
                .isInstanceOf(Problem.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hush");
    }

    @Test
    void withNoCursorTheUserMustDecide() throws IOException {
        application(MYSQL);
        table("orders", "my", ORDERS + "mapAll: true");

        var request = new CanalImporter.Request(adapter, List.of(), null, Map.of(), null);

        assertThat(toDos(new AdapterImporter(adapter, request).drafts().getFirst()))
                .singleElement()
                .asString()
                .contains("--without-cursor");
    }

    @Test
    void theServersFolderGivesTheSourceTheCursorAndTheFilters() throws IOException {
        application(MYSQL);
        table("mirror", "my", "database: shop, mirrorDb: true");
        canal("", """
                canal.instance.filter.regex=shop\\\\.o.*
                canal.instance.filter.black.regex=shop\\\\.old
                canal.instance.filter.black.field=shop.orders:card,other.t:a
                canal.instance.filter.dml.delete=true
                """);

        DestinationDraft draft = completeDraft();

        assertField(draft, "/sources/0/host", "primary");
        assertField(draft, "/sources/0/start", "{file: bin.000003, offset: 1234}");
        assertField(draft, "/changes/deletes", "false");
        assertField(
                draft,
                "/tables",
                "{include: ['shop\\.o.*'], exclude: ['shop\\.old'], columns: [{table: shop.orders, exclude: [card]}]}");
        assertField(draft, "/sinks/0/tables", "{include: ['shop\\..*']}");
    }

    @Test
    void aTableThatCanalKeptFromTheAdapterDoesNotBeginToFlow() throws IOException {
        application(MYSQL);
        table("orders", "my", ORDERS + "mapAll: true");
        table("cards", "my", "database: shop, table: cards, targetTable: cards, mapAll: true");
        canal("", "canal.instance.filter.black.regex=shop\\\\.cards");

        DestinationDraft draft = drafts().getFirst();

        assertField(draft, "/tables", "{include: ['shop\\.orders']}");
        assertThat(toDos(draft)).singleElement().asString().contains("rdb/cards.yml");
    }

    @Test
    void canalsOwnSinkStaysWhileSomethingMayReadIt() throws IOException {
        application(MYSQL + "- name: hbase");
        table("orders", "my", ORDERS + "mapAll: true");
        canal("", "");
        assertThat(drafts()).map(AdapterImporterTest::nameAndSink).containsExactly("shop tcp", "shop-adapter mysql");

        application(MYSQL);
        overrides.put("canal.conf.mode", "kafka");
        canal("canal.serverMode=kafka\nkafka.bootstrap.servers=k", "canal.mq.topic=shop");
        assertThat(drafts()).map(AdapterImporterTest::nameAndSink).containsExactly("shop kafka", "shop-adapter mysql");
        assertThat(drafts()).allMatch(DestinationDraft::isComplete);
    }

    @Test
    void theShardsOfOneTableGetOneSinkHoweverManyTheyAre() throws IOException {
        application(MYSQL);
        for (int i = 0; i < 300; i++) {
            table(
                    "t" + i,
                    "my",
                    "database: shop_%d, table: orders_%d, targetTable: orders, mapAll: true".formatted(i % 4, i));
        }

        DestinationDraft draft = completeDraft();

        JsonNode rename = draft.spec().at("/sink/mysql/rename");
        var renames = new TableRenames(rename.valueStream()
                .map(entry -> new TableRenames.Rule(
                        null, entry.get("pattern").asText(), entry.get("to").asText(), null))
                .toList());
        for (int i = 0; i < 300; i++) {
            assertThat(renames.apply(new QualifiedName("shop_" + i % 4, "orders_" + i)))
                    .isEqualTo(new QualifiedName("copy", "orders"));
        }
        assertThat(renames.ruleOf(new QualifiedName("shop_0", "orders_1"))).isEmpty();
        assertThat(draft.spec().at("/tables/include").valueStream().map(JsonNode::asText))
                .hasSize(2)
                .isEqualTo(rename.findValuesAsText("pattern"));
        assertThat(draft.notes()).anyMatch(note -> note.contains("originColumn"));
    }

    @Test
    void serversThatFeedOneTableBecomeAGroup() throws IOException {
        write(
                "application.yml",
                APPLICATION.replace(
                                "  canalAdapters:",
                                "    west: {url: 'jdbc:mysql://west/shop', username: u, password: west-hush}\n  canalAdapters:")
                        + MYSQL.indent(6));
        table("east", "my", ORDERS + "mapAll: true");
        write("rdb/west.yml", header("my").replace("main", "west") + "dbMapping: {" + ORDERS + "mapAll: true}");

        DestinationDraft draft = completeDraft();

        assertThat(written(draft).spec().sources()).map(SourceSpec::name).containsExactly("shop", "shop-2");
        assertField(draft, "/sink/mysql/rename", "[{from: shop.orders, to: copy.orders}]");
        assertThat(draft.secrets().toString()).contains("007hush", "west-hush");
    }

    @Test
    void hundredsOfMappingsAndManyTargetsStayWithinTheLimitsOfAManifest() throws IOException {
        application(Stream.iterate(0, i -> i < 9, i -> i + 1)
                .map(i -> MYSQL.replace("key: my", "key: my" + i))
                .collect(Collectors.joining()));
        for (int i = 0; i < 210; i++) {
            table(
                    "t" + i,
                    "my" + Math.max(0, i - 201),
                    "database: s, table: t%d, targetTable: t%1$d, mapAll: true".formatted(i));
        }

        List<DestinationDraft> drafts = drafts();

        assertThat(drafts)
                .allMatch(DestinationDraft::isComplete)
                .map(DestinationDraft::name)
                .containsExactly("shop", "shop-2");
        assertThat(drafts.stream()
                        .mapToInt(draft -> draft.spec().at("/tables/include").size())
                        .sum())
                .isEqualTo(210);
    }

    @Test
    void aDamagedSelectIsRefusedOrGivesAValidManifest() throws IOException {
        application(SEARCH);
        List<String> words = List.of(
                ("select o . id _id , t . labels , c . name from orders o left join users c on ( c . id = o . cid"
                                + " and c . a in ( 1 , 2 ) )" + TAGS + " where o . b is null")
                        .split(" "));
        var random = new Random(1);
        for (int round = 0; round < 100; round++) {
            var damaged = new ArrayList<>(words);
            damaged.set(random.nextInt(words.size()), round % 2 == 0 ? "" : words.get(random.nextInt(words.size())));
            index("orders", String.join(" ", damaged), "");
            try {
                assertThat(Manifest.violations(drafts().getFirst().spec()))
                        .as("%s", damaged)
                        .isEmpty();
            } catch (Problem refusal) {
                assertThat(refusal).hasMessageContaining("es7/orders.yml");
            }
        }
        index("orders", "select id _id from " + "(select a from ".repeat(20_000), "");
        assertThatThrownBy(this::drafts).isInstanceOf(Problem.class);
    }

    private static String nameAndSink(DestinationDraft draft) {
        return draft.name() + " " + draft.spec().path("sink").fieldNames().next();
    }

    private static void assertField(DestinationDraft draft, String field, String yaml) throws IOException {
        JsonNode actual = YAML.readTree(draft.spec().at(field).toString());
        assertThat(actual).isEqualTo(YAML.readTree(yaml));
    }

    private static List<String> toDos(DestinationDraft draft) {
        return draft.notes().stream().filter(note -> note.startsWith("TO DO")).toList();
    }

    private DestinationDraft completeDraft() {
        List<DestinationDraft> drafts = drafts();
        assertThat(drafts).hasSize(1);
        assertThat(toDos(drafts.getFirst())).isEmpty();
        assertThat(written(drafts.getFirst()).name()).isEqualTo("shop");
        return drafts.getFirst();
    }

    private List<DestinationDraft> drafts() {
        return new AdapterImporter(adapter, new CanalImporter.Request(server, List.of(), List.of(), overrides, null))
                .drafts();
    }

    private Manifest written(DestinationDraft draft) {
        return Manifest.read(write("../out.yaml", new ManifestWriter(null).write(List.of(draft))));
    }

    private void application(String outerAdapters) {
        write("application.yml", APPLICATION + outerAdapters.indent(6));
    }

    private void table(String name, String key, String mapping) {
        write("rdb/" + name + ".yml", header(key) + "dbMapping: {" + mapping + "}");
    }

    private Path index(String name, String sql, String more) {
        return write(
                "es7/" + name + ".yml",
                header("es")
                        + "esMapping:\n  _index: %s\n  _id: _id\n  sql: >\n    %s\n  %s\n"
                                .formatted(name, sql.strip(), more));
    }

    private static String header(String key) {
        return "dataSourceKey: main\ndestination: shop\ngroupId: g1\nouterAdapterKey: " + key + "\n";
    }

    private void canal(String settings, String instanceSettings) {
        server = home.resolve("canal");
        write("../../canal/canal.properties", "canal.destinations=shop\n" + settings);
        write(
                "../../canal/shop/instance.properties",
                "canal.instance.master.address=primary:3306\n" + instanceSettings);
        write("../../canal/shop/meta.dat", """
                {"clientDatas":[{"clientIdentity":{"clientId":1001,"filter":""},"cursor":{\
                "identity":{"sourceAddress":{"address":"primary","port":3306}},\
                "postion":{"journalName":"bin.000003","position":1234,"serverId":7,"timestamp":1700000060000}}}]}""");
    }

    private Path write(String name, String text) {
        try {
            Path file = adapter.resolve(name).normalize();
            Files.createDirectories(file.resolve("..").normalize());
            return Files.writeString(file, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

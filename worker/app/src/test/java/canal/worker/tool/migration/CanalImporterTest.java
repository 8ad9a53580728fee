package canal.worker.tool.migration;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.api.SecretKeyRef;
import canal.worker.manifest.Manifest;
import canal.worker.problem.Problem;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.crypto.Cipher;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CanalImporterTest {
    private static final String CLEAN = """
            canal.instance.master.address=db:3307
            canal.instance.dbUsername=reader
            canal.instance.dbPassword=007hush
            canal.instance.filter.regex=商店\\\\..*,crm.t\\\\d{1,2}
            """;
    private static final String CURSOR = """
            "identity":{"slaveId":-1,"sourceAddress":{"address":"db","port":3307}},"postion":{"gtid":"u:1-5",\
            "included":false,"journalName":"bin.000003","position":1234,"serverId":7,"timestamp":1700000060000}""";
    private static final String FAILOVER =
            "canal.instance.detecting.enable=true\ncanal.instance.detecting.heartbeatHaEnable=true\n";

    @TempDir
    Path conf;

    private @Nullable List<Path> cursors;

    /** Settings are separated by ~, and i. stands for canal.instance. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            i.gtidon=false                                        | /sources/0/start     | {"file":"bin.000003","offset":1234}
            i.gtidon=true                                         | /sources/0/start     | {"gtidSet":"u:1-5"}
            i.master.journal.name=old.01~i.master.position=9      | /sources/0/start     | {"file":"bin.000003","offset":1234}
            i.master.address=10.0.0.1:3307                        | /sources/0/start     | {"file":"bin.000003","offset":1234}
            i.master.address=other:3307                           | /sources/0/start     | {"time":"2023-11-14T22:13:20Z"}
            i.master.address=10.0.0.1:3307~i.standby.address=b    | /sources/0/start     | {"time":"2023-11-14T22:13:20Z"}
            i.master.address=a~i.standby.address=db:3307~FAILOVER | /sources/0/standbys  | [{"host":"a","port":3306}]
            i.standby.address=[::1]:1~FAILOVER                    | /sources/0/failover  | {"afterProbes":12,"rewindSeconds":60}
            i.master1.address=a~i.master2.address=db:3307~GROUP   | /sources/0/start     | {"time":"2023-11-14T22:13:20Z"}
            i.master1.address=a~i.master2.address=db:3307~GROUP   | /sources/1/start     | {"file":"bin.000003","offset":1234}
            i.master.sslMode=VERIFY_CA                            | /sources/0/tls       | {"mode":"VerifyCA"}
            i.dbUsername=${who:nobody}${i.destination}            | /sources/0/username  | "nobodyshop"
            i.filter.rows=false                                   | /tables/include      | ["商店\\\\..*","crm.t\\\\d{1,2}"]
            i.filter.field=a.b:x/y~i.filter.black.field=A.b:x,a.c:z | /tables/columns    | [{"table":"a.b","include":["x","y"]},{"table":"a.c","exclude":["z"]}]
            i.filter.dml.delete=true~i.filter.query.dcl=yes       | /changes             | {"databaseDdl":false,"deletes":false,"unloggedCascades":"Allow","unloggedRows":"Allow"}
            canal.port=1~i.get.ddl.isolation=true                 | /sink/tcp            | {"port":1,"anonymous":true,"isolateDdl":true}
            KAFKA~canal.mq.partition=2~canal.mq.partitionsNum=9   | /sink/kafka          | {"bootstrapServers":"k:9092","topic":"a.b","partitioning":{"partition":2}}
            KAFKA~canal.mq.flatMessage=false~kafka.linger.ms=1    | /sink/kafka          | {"bootstrapServers":"k:9092","topic":"a.b","format":"Protobuf","properties":{"linger.ms":"1"}}
            canal.serverMode=RocketMQ~canal.mq.servers=a:1;b~canal.mq.producerGroup=g | /sink/rocketmq | {"nameServers":"a:1,b:9876","topic":"shop","producerGroup":"g"}
            canal.serverMode=pulsarMQ~pulsarmq.serverUrl=pulsar://p:6650~pulsarmq.topicTenantPrefix=persistent://t/n/~pulsarmq.roleToken=hush~pulsarmq.adminServerUrl=http://p~pulsarmq.compressionType=LZ4 | /sink/pulsar | {"topic":"shop","serviceUrl":"pulsar://p:6650","namespace":"t/n","adminUrl":"http://p","createTopics":true,"compression":"LZ4","tokenSecretRef":{"name":"shop-pulsar","key":"token"},"accessMode":"Shared"}
            canal.serverMode=pulsarMQ~pulsarmq.serverUrl=http://p~canal.mq.topic=persistent://t/n/x | /sink/pulsar | {"topic":"x","serviceUrl":"http://p","namespace":"t/n","accessMode":"Shared"}
            canal.serverMode=rabbitMQ~rabbitmq.host=amqps://u:hush@r/v | /sink/rabbitmq  | {"addresses":"r:5671","tls":{},"virtualHost":"v","credentialsSecretRef":{"name":"shop-rabbitmq"},"topic":"shop"}
            canal.serverMode=rabbitMQ~rabbitmq.host=r~rabbitmq.exchange=e~rabbitmq.queue=q~rabbitmq.routingKey=k~rabbitmq.deliveryMode=fanout | /sink/rabbitmq/declare | {"exchangeType":"Fanout","queue":"q","bindingKey":"k"}
            """)
    void aSettingIsCarriedOver(String settings, String field, String expected) throws IOException {
        meta(client(1001, "", CURSOR));
        DestinationDraft draft = draft(expand(settings));

        assertThat(draft.spec().at(field)).hasToString(expected);
        assertThat(String.join("\n", draft.notes())).doesNotContain("hush");
        assertThat(written(draft).name()).isEqualTo("shop");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            KAFKA~kafka.partitioner.class=hush               | true  | its properties: kafka.partitioner.class.
            i.filter.regx=a                                  | true  | Check their spelling: canal.instance.filter.regx.
            i.filter.table.error=true                        | true  | asks for it: canal.instance.filter.table.error.
            i.standby.address=b                              | true  | the standby b:3306, to which Canal never switches
            i.filter.regex=a.b, a.c                          | true  | the item ' a.c'
            i.gtidon=false                                   | true  | starts at the end of the log
            db.semi=1                                        | true  | semiSync
            i.filter.regex=(?!tmp).*                         | false | TO DO: spec.tables.include[0]
            canal.user=u~canal.passwd=hush                   | false | Create the Secret shop-clients
            canal.serverMode=activeMQ                        | false | no sink
            canal.serverMode=pulsarMQ                        | false | spec.sink.pulsar.serviceUrl
            canal.serverMode=pulsarMQ~pulsarmq.serverUrl=pulsar://p~pulsarmq.enableChunking=true | true | split by row
            KAFKA~kafka.kerberos.enable=true                 | false | GSSAPI
            i.master.trustCertificateKeyStoreUrl=file:a      | false | tls.caSecretRef
            """)
    void whatIsNotCarriedOverIsListed(String settings, boolean complete, String note) throws IOException {
        Files.writeString(conf.resolve("canal.properties"), "canal.serverMode=tcp");
        cursors = List.of();
        DestinationDraft draft = draft(expand(settings));

        assertThat(String.join("\n", draft.notes())).contains(note).doesNotContain("hush");
        assertThat(draft.isComplete()).isEqualTo(complete);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            i.global.spring.xml=classpath:spring/default-instance.xml | keeps its cursor in ZooKeeper
            canal.file.data.dir=/nowhere                              | which is not there
            i.master.address=db:3306 # 主库                           | master.address is not host:port
            i.gtidon="true"                                           | with no quotes around it
            i.gtidon=true # on                                        | gtidon is neither true nor false
            i.dbPassword=${DB_PASSWORD}                               | -DDB_PASSWORD=VALUE
            i.dbPassword=${a}~a=hush${a}                              | without end
            i.dbPassword=hush\\user                                   | four hex digits
            i.enableDruid=true                                        | cannot be decrypted
            """)
    void whatCannotBeReadStopsIt(String settings, String message) {
        assertThatThrownBy(() -> draft(expand(settings)))
                .isInstanceOf(Problem.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hush");
    }

    @Test
    void bothChoicesForUnloggedChangesAreWrittenOutUnderAComment() throws IOException {
        assertThat(new ManifestWriter(null).write(List.of(draft(""))))
                .containsPattern("# As in Canal, .*cascade.*Stop.*\n +unloggedCascades: Allow\n")
                .containsPattern("# As in Canal, .*statement.*Stop.*\n +unloggedRows: Allow\n");
    }

    @Test
    void aFolderThatWasCopiedInPartIsNotReady() throws IOException {
        assertThat(draft("").notes())
                .filteredOn(note -> note.startsWith("TO DO"))
                .satisfiesExactly(
                        note -> assertThat(note).contains("No cursor was found"),
                        note -> assertThat(note).contains("canal.properties is missing or empty"));

        meta(client(1001, "", CURSOR));
        Files.writeString(conf.resolve("canal.properties"), "canal.port=11111");
        assertThat(draft("").isComplete()).isTrue();
    }

    @Test
    void withoutCursorDropsNoCursorThatIsStored() throws IOException {
        Path meta = meta(client(1001, "", CURSOR));
        Files.writeString(conf.resolve("canal.properties"), CLEAN + "canal.destinations=fresh,shop");
        cursors = List.of();

        assertThat(drafts())
                .allMatch(DestinationDraft::isComplete)
                .map(draft -> draft.spec().at("/sources/0/start/offset").asInt())
                .containsExactly(0, 1234);
        for (String elsewhere :
                List.of("canal.instance.shop.spring.xml=default-instance.xml", "canal.file.data.dir=/nowhere")) {
            assertThatThrownBy(() -> draft(elsewhere)).hasMessageContaining("--destination shop --without-cursor");
        }
        Files.writeString(meta, "{");
        assertThatThrownBy(() -> draft("")).hasMessageContaining("no whole cursor");
        assertThat(new CanalImporter(new CanalImporter.Request(conf, List.of("shop"), cursors, Map.of(), null))
                        .drafts())
                .noneMatch(DestinationDraft::isComplete);
    }

    @Test
    void aGivenFileWithNoCursorIsNotTakenForOne() throws IOException {
        cursors = List.of(meta(""));

        assertThat(draft("").notes()).anyMatch(note -> note.startsWith("TO DO: No cursor was found"));
    }

    @Test
    void settingsThatNeedNoDecisionGetNoNote() throws IOException {
        meta(client(1001, "", CURSOR));
        Files.writeString(
                conf.resolve("canal.properties"),
                expand(
                        "KAFKA~user.timezone=UTC~canal.port=11111~canal.admin.port=1~canal.auto.reset.latest.pos.mode=false~"
                                + "i.filter.table.error=false~i.tsdb.enable=true~i.memory.rawEntry=true~i.detecting.sql=x~i.connectionCharset=UTF-8~i.multi.stream.on=false~"
                                + "canal.mq.accessChannel=local~canal.mq.database.hash=true~kafka.acks=all~rocketmq.producer.group=g~pulsarmq.serverUrl=p"));

        assertThat(draft("").notes()).isEmpty();
        assertThat(new ManifestWriter(null).write(drafts()))
                .contains("# It goes on with the transaction at Canal's cursor");
    }

    @Test
    void aFileAsPeopleSaveItReadsAsTheCleanOne() throws IOException {
        JsonNode clean = draft("").spec();
        String escaped = CLEAN.replace("商店", "\\u5546\\u5e97");

        assertThat(read("\uFEFF" + CLEAN.replace("\n", "\r\n"), UTF_8).spec()).isEqualTo(clean);
        assertThat(read("# 主库\n! 乗\n" + escaped, Charset.forName("GBK")).spec()).isEqualTo(clean);
        assertThat(read(CLEAN.replace("=", " : ").replace("3307", "3307 \t").replace("*,", "*,\\\n  "), UTF_8)
                        .spec())
                .isEqualTo(clean);
        assertThatThrownBy(() -> read(CLEAN, Charset.forName("GBK"))).hasMessageContaining("filter.regex is not UTF-8");
        assertThatThrownBy(() -> read(CLEAN, UTF_16)).hasMessageContaining("Save it as UTF-8");
    }

    @Test
    void theEarliestClientCountsAndEachFilterIsKept() throws IOException {
        meta(client(1, "a.b", CURSOR.replace("bin.000003", "bin.1000000").replace("1234", "4")) + ","
                + client(2, "a.c", CURSOR));

        assertThat(draft("").spec().at("/sources/0/start/file").asText()).isEqualTo("bin.000003");
        assertThat(draft("").spec().at("/tables/include")).hasToString("[\"a.b\",\"a.c\"]");
    }

    @Test
    void aCursorThatACrashCutShortIsNeverTakenForNone() throws IOException {
        String whole = Files.readString(meta(client(1001, "", CURSOR)));
        for (int length = 0; length < whole.length(); length++) {
            Files.writeString(conf.resolve("shop/meta.dat"), whole.substring(0, length));

            assertThatThrownBy(() -> draft("")).hasMessageContaining("no whole cursor");
        }
    }

    @Test
    void aCursorIsFoundInWhatZooKeepersShellPrints() throws IOException {
        String node = "{\"@type\":\"com.alibaba.otter.canal.protocol.position.LogPosition\"," + CURSOR + "}";
        for (String saved : List.of(
                "Connecting to zk:2181\r\nWATCHER::\r\n" + node + "\r\ncZxid = 0x1\r\n",
                new ObjectMapper().readTree(node).toPrettyString())) {
            cursors = List.of(Files.writeString(conf.resolve("cursor"), saved, UTF_16));

            assertThat(draft("canal.instance.global.spring.xml=default-instance.xml")
                            .spec()
                            .at("/sources/0/start/offset")
                            .asInt())
                    .isEqualTo(1234);
        }
    }

    @Test
    void secretsComeThroughAsTheyAre() throws IOException, GeneralSecurityException {
        KeyPair keys = KeyPairGenerator.getInstance("RSA").generateKeyPair();
        Cipher rsa = Cipher.getInstance("RSA/ECB/PKCS1Padding");
        rsa.init(Cipher.ENCRYPT_MODE, keys.getPrivate());
        String password = "y: '\"#\n---\n密 ";
        Base64.Encoder base64 = Base64.getEncoder();

        Manifest manifest = written(draft(expand("KAFKA~kafka.security.protocol=SASL_SSL~kafka.sasl.mechanism=PLAIN~"
                + "kafka.sasl.jaas.config=Module required username=\"no\" password=\"0o7\";~i.enableDruid=true~i.dbPassword="
                + base64.encodeToString(rsa.doFinal(password.getBytes(UTF_8))) + "~i.pwdPublicKey="
                + base64.encodeToString(keys.getPublic().getEncoded()))));

        assertThat(manifest.secrets().value(new SecretKeyRef("shop-mysql", "password")))
                .isEqualTo(password);
        assertThat(manifest.secrets().value(new SecretKeyRef("shop-kafka", "password")))
                .isEqualTo("0o7");
    }

    @Test
    void everyInstanceGetsANameOfItsOwnThatKubernetesTakes() throws IOException {
        Files.writeString(conf.resolve("canal.properties"), CLEAN + "canal.destinations.expr=s{1-2}");
        for (String name : List.of("My_Shop", "my-shop", "订单")) {
            Files.writeString(Files.createDirectory(conf.resolve(name)).resolve("instance.properties"), "");
        }

        assertThat(drafts())
                .extracting(DestinationDraft::name)
                .containsExactly("my-shop-2", "my-shop", "s1", "s2", "destination");
        assertThat(drafts().getFirst().notes()).anyMatch(note -> note.contains("Make its clients ask for my-shop-2"));
    }

    private static String expand(String settings) {
        return settings.replace("FAILOVER", FAILOVER)
                .replace("GROUP", "i.global.spring.xml=classpath:spring/group-instance.xml")
                .replace("KAFKA", "canal.serverMode=kafka~kafka.bootstrap.servers=k~canal.mq.topic=a.b")
                .replaceAll("(^|[~{])i\\.", "$1canal.instance.")
                .replace('~', '\n');
    }

    private static String client(int id, String filter, String cursor) {
        return "{\"clientIdentity\":{\"clientId\":%d,\"filter\":\"%s\"},\"cursor\":{%s}}".formatted(id, filter, cursor);
    }

    private Path meta(String clients) throws IOException {
        return Files.writeString(
                instanceFolder().resolve("meta.dat"), "{\"clientDatas\":[" + clients + "],\"destination\":\"shop\"}");
    }

    private DestinationDraft draft(String more) throws IOException {
        return read(CLEAN + more, UTF_8);
    }

    private DestinationDraft read(String text, Charset charset) throws IOException {
        Files.writeString(instanceFolder().resolve("instance.properties"), text, charset);
        return drafts().getFirst();
    }

    private List<DestinationDraft> drafts() {
        return new CanalImporter(new CanalImporter.Request(conf, List.of(), cursors, Map.of(), null)).drafts();
    }

    private Manifest written(DestinationDraft draft) throws IOException {
        return Manifest.read(
                Files.writeString(conf.resolve("out.yaml"), new ManifestWriter("ns").write(List.of(draft))));
    }

    private Path instanceFolder() throws IOException {
        return Files.createDirectories(conf.resolve("shop"));
    }
}

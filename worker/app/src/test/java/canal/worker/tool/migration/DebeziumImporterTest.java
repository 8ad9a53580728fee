package canal.worker.tool.migration;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import canal.api.SecretKeyRef;
import canal.worker.manifest.Manifest;
import canal.worker.problem.Problem;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class DebeziumImporterTest {
    private static final String UUID = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
    private static final String JSON = ConnectorFormatImporter.JSON_CONVERTER;
    private static final String CONFIG = """
            "connector.class": "io.debezium.connector.mysql.MySqlConnector", "topic.prefix": "p",
            "database.hostname": "db", "database.port": 3307, "database.user": "u", "database.password": "007hush",
            "key.converter": "%s", "value.converter": "%1$s", "producer.override.bootstrap.servers": "k:1"
            """.formatted(JSON);
    private static final String PROPERTIES = """
            name=cdc
            connector.class=io.debezium.connector.mysql.MySqlConnector
            topic.prefix=p
            database.hostname=db
            database.port=3307
            database.user=u
            database.password=007hush
            """;
    private static final String WRAPPED = "{\"name\": \"cdc\", \"config\": {" + CONFIG + "}}";
    private static final String OFFSET = "{\"file\":\"bin.000003\",\"pos\":1234}";
    private static final String KEY = "[\"cdc\",{\"server\":\"p\"}]";
    private static final String ANSWER = "{\"offsets\":[{\"partition\":{\"server\":\"p\"},\"offset\":" + OFFSET + "}]}";
    private static final String OUTBOX =
            "transforms=o~transforms.o.type=io.debezium.transforms.outbox.EventRouter~key.converter=org.apache.kafka.connect.storage.StringConverter~value.converter=org.apache.kafka.connect.storage.StringConverter";
    private static final Map<String, String> SHORTHANDS = Map.of(
            "OUTBOX", OUTBOX,
            "FLATTEN", "transforms=f~transforms.f.type=io.debezium.transforms.ExtractNewRecordState",
            "REGEX", "transforms=r~transforms.r.type=org.apache.kafka.connect.transforms.RegexRouter",
            "LOGICAL", "transforms=r~transforms.r.type=io.debezium.transforms.ByLogicalTableRouter",
            "AVRO",
                    "key.converter=CONFLUENT~value.converter=CONFLUENT~key.converter.schema.registry.url=http://r~value.converter.schema.registry.url=http://r"
                            .replace("CONFLUENT", ConnectorFormatImporter.AVRO_CONVERTER),
            "BARE", "key.converter.schemas.enable=false~value.converter.schemas.enable=false",
            "TWO", "table.include.list=shop.users,shop.orders");

    @TempDir
    Path folder;

    private @Nullable Path worker;

    @ParameterizedTest
    @CsvFileSource(resources = "/debezium-settings-carried.txt", delimiter = ';', quoteCharacter = '`')
    void aSettingIsCarriedOver(String settings, String field, String expected) throws IOException {
        DestinationDraft draft = draft(WRAPPED, OFFSET, settings);

        assertThat(draft.spec().at(field)).isEqualTo(ConnectorFile.JSON.readTree(expected.replace('\'', '"')));
        assertThat(Manifest.violations(draft.spec())).isEmpty();
        assertThat(draft.comments().toString()).doesNotContain("hush");
    }

    @ParameterizedTest
    @CsvFileSource(resources = "/debezium-settings-refused.txt", delimiter = ';', quoteCharacter = '`')
    void aSettingThatWouldLeakOrChangeMessagesIsRefusedByName(String settings, String key) {
        assertThatThrownBy(() -> draft(WRAPPED, OFFSET, settings))
                .isInstanceOf(Problem.class)
                .hasMessageContaining("\n  " + key + " ")
                .hasMessageNotContaining("hush");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            database.password=${file:/hush:password}            ; TO DO: database.password is hidden
            database.password=********                          ; TO DO: database.password is hidden
            database.user=${env:hush}                           ; TO DO: database.user is missing
            database.ssl.truststore=/t~database.ssl.truststore.password=hush ; TO DO: database.ssl.truststore is a Java key store
            value.converter=                                    ; TO DO: The converters are the Connect worker's
            column.mask.hash.SHA-256.with.salt.hush=a.b.c       ; TO DO: column.mask.hash becomes a keyed hash
            heartbeat.action.query=hush~signal.data.collection=a.b~hush=1 ; Not carried over: heartbeat.action.query, a setting with no dot in its name, signal.data.collection.
            snapshot.select.statement.overrides=a.b             ; Not carried over: snapshot.select.statement.overrides
            """)
    void whatIsLeftToTheUserIsNamedWithNoSecret(String settings, String note) throws IOException {
        DestinationDraft draft = draft(WRAPPED, OFFSET, settings);

        assertThat(draft.notes()).anyMatch(line -> line.startsWith(note));
        assertThat(draft.comments().toString() + draft.spec()).doesNotContain("hush");
    }

    /** An offset has file and pos, and these fields. U stands for a server's UUID. */
    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            'event':7,'row':2                                ; a.b=                  ; {'file':'bin.000003','offset':1234} ;
            'gtids':'U:1-9:11,\\nU:1-2','event':2            ; a.b=                  ; {'gtidSet':'U:1-9:11,U:1-2'}        ;
            'gtids':'U:8-9'                                  ; a.b=                  ; {'file':'bin.000003','offset':1234} ;
            'gtids':'U:1-1','row':1                          ; a.b=                  ; {'file':'bin.000003','offset':1234} ;
            'gtids':'0-2-90,0-1-100,1-1-5'                   ; a.b=                  ; {'gtidSet':'0-1-100,1-1-5'}         ;
            'gtids':'0-1-1'                                  ; a.b=                  ; {'file':'bin.000003','offset':1234} ;
            'gtids':'0-1-50'                                 ; snapshot.mode=never   ; {'file':'bin.000003','offset':1234} ;
            'snapshot':true                                  ; a.b=                  ; {'file':'bin.000003','offset':1234} ; Initial
            'snapshot':'INITIAL','snapshot_completed':false  ; a.b=                  ; {'file':'bin.000003','offset':1234} ; Initial
            'snapshot':'INITIAL','snapshot_completed':true   ; a.b=                  ; {'file':'bin.000003','offset':1234} ;
            'snapshot':'INITIAL','snapshot_completed':false  ; snapshot.mode=no_data ; {'file':'bin.000003','offset':1234} ;
            'row':1                                          ; snapshot.mode=always  ; {'file':'bin.000003','offset':1234} ; Initial
            """)
    void theStreamGoesOnWhereNothingIsMissed(String fields, String settings, String start, @Nullable String snapshot)
            throws IOException {
        DestinationDraft draft = draft(WRAPPED, offsetWith(fields.replace("U:", UUID + ":")), settings);

        assertThat(draft.spec().at("/sources/0/start"))
                .hasToString(start.replace('\'', '"').replace("U:", UUID + ":"));
        assertThat(draft.spec().at("/snapshot/mode").textValue()).isEqualTo(snapshot);
        assertThat(draft.isComplete()).isTrue();
    }

    @Test
    void anUnfinishedSnapshotOfSomeTablesIsFinishedOrNamed() throws IOException {
        String field = "'incremental_snapshot_collections':";
        String tables = field + "'[{\\'incremental_snapshot_collections_id\\':\\'a.b\\'%s}]'";
        String condition = ",\\'incremental_snapshot_collections_additional_condition\\':";

        for (String fields : List.of(tables.formatted(condition + "null"), field + "'a.b'")) {
            assertThat(draft(WRAPPED, offsetWith(fields), "")
                            .spec()
                            .at("/operations/0/backfill/tables/0")
                            .asText())
                    .isEqualTo("a\\.b");
        }
        for (String fields : List.of(tables.formatted(condition + "\\'x>1\\'"), "'snapshot':'BLOCKING'")) {
            DestinationDraft draft = draft(WRAPPED, offsetWith(fields), "");
            assertThat(draft.isComplete() || draft.spec().has("operations")).isFalse();
        }
        assertThatThrownBy(
                        () -> draft(WRAPPED, offsetWith("'snapshot':true"), "snapshot.select.statement.overrides=a.b"))
                .hasMessageContaining("snapshot.select.statement.overrides keeps");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            a.b=                                 ; /snapshot/mode                  ; Initial
            snapshot.mode=when_needed            ; /snapshot/mode                  ; Initial
            snapshot.mode=schema_only            ; /snapshot/mode                  ;
            snapshot.mode=never                  ; /sources/0/start/from           ; Earliest
            snapshot.include.collection.list=a.b ; /operations/0/backfill/tables/0 ; a.b
            """)
    void withNoOffsetItBeginsAsTheModeSaysOnceThatIsConfirmed(String settings, String field, @Nullable String value)
            throws IOException {
        DestinationDraft draft = draft(WRAPPED, null, settings);

        assertThat(draft.spec().at(field).textValue()).isEqualTo(value);
        assertThat(draft.notes().getFirst()).startsWith("TO DO: No offset");
    }

    static Stream<String> connectors() {
        String server = PROPERTIES.replaceAll("(?m)^", "debezium.source.")
                + "quarkus.log.level=INFO\n%prod.debezium.sink.kafka.producer.bootstrap.servers=k:1";
        String strimzi = """
                apiVersion: kafka.strimzi.io/v1beta2
                kind: KafkaConnect
                spec: {bootstrapServers: 'k:1'}
                ---
                kind: KafkaConnector
                metadata: {name: cdc}
                spec:
                  class: io.debezium.connector.mysql.MySqlConnector
                  config:
                    topic.prefix: p
                    database.hostname: db
                    database.port: 3307
                    database.user: u
                    database.password: 007hush
                """;
        return Stream.of(
                "// ours\n{\"name\": \"cdc\", " + CONFIG + ",}",
                "{\"other\": {\"info\": {\"config\": {\"connector.class\": \"S3Sink\"}}}, \"cdc\": {\"info\": "
                        + WRAPPED + "}}",
                PROPERTIES + "bootstrap.servers=PLAINTEXT://k:1\nkey.converter=Json\nvalue.converter=" + JSON,
                server,
                strimzi);
    }

    @ParameterizedTest
    @MethodSource("connectors")
    void everyFormOfAConnectorGivesTheSameManifest(String text) throws IOException {
        Manifest expected = manifest(draft(WRAPPED, OFFSET, ""));
        for (byte[] saved :
                List.of(text.getBytes(UTF_8), text.replace("\n", "\r\n").getBytes(UTF_16))) {
            DestinationDraft draft = drafts(saved, OFFSET.getBytes(UTF_8), "").getFirst();
            Manifest manifest = manifest(draft);

            assertThat(draft.isComplete()).as("%s", draft.notes()).isTrue();
            assertThat(manifest.spec()).isEqualTo(expected.spec());
            assertThat(manifest.secrets().value(new SecretKeyRef("cdc-mysql", "password")))
                    .isEqualTo("007hush");
        }
    }

    @Test
    void aConvertersSettingsAreTheWorkersUnlessTheConnectorNamesTheConverter() throws IOException {
        worker = Files.writeString(folder.resolve("worker"), """
                bootstrap.servers=w:1
                key.converter=%s
                key.converter.schemas.enable=false
                value.converter=%1$s
                value.converter.schemas.enable=false
                producer.security.protocol=SASL_SSL
                producer.sasl.mechanism=PLAIN
                producer.sasl.jaas.config=Module required username="a" password="hush";
                """.formatted(JSON));

        DestinationDraft draft =
                draft(PROPERTIES + "key.converter.schemas.enable=true\nvalue.converter=" + JSON, OFFSET, "");

        assertThat(draft.spec().at("/sink/kafka/debezium")).hasToString("{\"keySchemas\":false}");
        assertThat(draft.spec().at("/sink/kafka/bootstrapServers").asText()).isEqualTo("w:1");
        assertThat(draft.secrets().get("cdc-kafka")).isEqualTo(Map.of("username", "a", "password", "hush"));
    }

    @SuppressWarnings("UndefinedEquals") // Connect's offset file is such a map.
    static Stream<byte[]> offsets() throws IOException {
        String old = KEY + "\t{\"file\":\"bin.000001\",\"pos\":4}\n";
        String others =
                "[\"gone\",{\"server\":\"p\"}]\t{\"file\":\"x\",\"pos\":9}\n[\"cdc\",{\"server\":\"q\"}]\tnull\n";
        String wrap = "{\"schema\":null,\"payload\":%s}";
        var stored = new HashMap<byte[], byte[]>();
        stored.put(wrap.formatted(KEY).getBytes(UTF_8), OFFSET.getBytes(UTF_8));
        stored.put("[\"other\",{\"server\":\"q\"}]".getBytes(UTF_8), null);
        Stream<String> texts = Stream.of(
                ANSWER,
                "kind: ConfigMap\ndata:\n  offsets.json: |\n    " + ANSWER,
                "[2026-01-31 08:00:00] WARN hello\n" + old + KEY + "\t" + OFFSET + "\n" + others
                        + "Processed a total of 4 messages",
                "CreateTime:1\tPartition:3\t" + wrap.formatted(KEY) + " | " + wrap.formatted(OFFSET),
                ConnectorFile.JSON
                                .createObjectNode()
                                .put("partition", 3)
                                .put("key", KEY)
                                .put("payload", OFFSET) + "\n" + others);
        return Stream.concat(texts.map(text -> text.getBytes(UTF_8)), Stream.of(serialized(stored)));
    }

    @ParameterizedTest
    @MethodSource("offsets")
    void everyFormOfAnOffsetGivesTheSameStart(byte[] offsets) throws IOException {
        assertThat(drafts(WRAPPED.getBytes(UTF_8), offsets, "")
                        .getFirst()
                        .spec()
                        .at("/sources/0/start"))
                .hasToString("{\"file\":\"bin.000003\",\"offset\":1234}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            KEY OFFSET~KEY null               ; it has no offset for
            KEY OFFSET~KEY {"file":"bin.0000  ; lacks file or pos
            KEY OFFSET~["cdc",{"server":"p    ; line 2 is not a whole record
            ["cdc",{"server":"q"}] OFFSET     ; it has no offset for
            ["other",{"server":"p"}] OFFSET   ; it has no offset for
            OFFSET~OFFSET                     ; print.key=true
            {"offsets":[]}                    ; it has no offset for
            {~"offsets": [                    ; neither valid JSON
            """)
    void anOffsetThatMayNotBeTheConnectorsLastIsRefused(String dump, String words) {
        String text = dump.replace("KEY", KEY).replace("OFFSET", OFFSET).replace('~', '\n');

        assertThatThrownBy(() -> draft(WRAPPED, text, ""))
                .isInstanceOf(Problem.class)
                .hasMessageContaining(words);
    }

    @Test
    void oneNamelessOffsetIsNotGivenToTwoConnectors() {
        assertThatThrownBy(() -> draft("[" + WRAPPED + "," + WRAPPED.replace("cdc", "two") + "]", OFFSET, ""))
                .hasMessageContaining("--destination");
    }

    @Test
    @SuppressWarnings("UndefinedEquals") // Connect's offset file is such a map.
    void anOffsetFileCannotHaveAnObjectMade() throws IOException {
        byte[] file = serialized(new HashMap<>(Map.of(new byte[0], new Witness())));

        assertThatThrownBy(() -> drafts(WRAPPED.getBytes(UTF_8), file, ""))
                .hasMessageContaining("not a whole offset file");
        assertThat(Witness.WAS_READ).isFalse();
    }

    @Test
    void brokenJsonIsNotQuoted() {
        assertThatThrownBy(() -> draft("{\"database.password\": hush}", OFFSET, ""))
                .hasMessageContaining("not valid JSON at line 1")
                .hasMessageNotContaining("hush");
    }

    private static final class Witness implements Serializable {
        static final AtomicBoolean WAS_READ = new AtomicBoolean();

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            WAS_READ.set(true);
        }
    }

    private static byte[] serialized(Object value) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        return bytes.toByteArray();
    }

    private static String offsetWith(String fields) {
        return OFFSET.replace("}", "," + fields.replace('\'', '"') + "}");
    }

    private Manifest manifest(DestinationDraft draft) throws IOException {
        return Manifest.read(
                Files.writeString(folder.resolve("out.yaml"), new ManifestWriter(null).write(List.of(draft))));
    }

    private DestinationDraft draft(String connector, @Nullable String offsets, String settings) throws IOException {
        return drafts(connector.getBytes(UTF_8), offsets == null ? null : offsets.getBytes(UTF_8), settings)
                .getFirst();
    }

    /** @param settings separated by ~ */
    private List<DestinationDraft> drafts(byte[] connector, byte @Nullable [] offsets, String settings)
            throws IOException {
        var overrides = new LinkedHashMap<String, String>();
        Stream.of(settings.split("~", -1))
                .flatMap(word -> Stream.of(SHORTHANDS.getOrDefault(word, word).split("~", -1)))
                .filter(setting -> !setting.isEmpty())
                .map(setting -> setting.split("=", 2))
                .forEach(parts -> overrides.put(parts[0], parts[1]));
        return new DebeziumImporter(new DebeziumImporter.Request(
                        Files.write(folder.resolve("connector"), connector),
                        worker,
                        offsets == null ? null : Files.write(folder.resolve("offsets"), offsets),
                        false,
                        List.of(),
                        overrides))
                .drafts();
    }
}

import com.alibaba.otter.canal.connector.core.producer.MQMessageUtils;
import com.alibaba.otter.canal.instance.manager.CanalInstanceWithManager;
import com.alibaba.otter.canal.instance.manager.model.Canal;
import com.alibaba.otter.canal.instance.manager.model.CanalParameter;
import com.alibaba.otter.canal.protocol.ClientIdentity;
import com.alibaba.otter.canal.protocol.FlatMessage;
import com.alibaba.otter.canal.protocol.Message;
import com.alibaba.otter.canal.server.embedded.CanalServerWithEmbedded;
import com.alibaba.otter.canal.server.netty.CanalServerWithNetty;

final Properties settings = new Properties();

/**
 * Runs one instance of a conf folder on Canal's own server, which keeps meta.dat there. Canal's launcher and its Kafka
 * connector are not published, so in Kafka mode this prints where Canal's routing puts each row.
 */
void main(String[] arguments) throws Exception {
    Path conf = Path.of(arguments[0]);
    String name = arguments[1];
    settings.load(Files.newInputStream(conf.resolve("canal.properties")));
    settings.load(Files.newInputStream(conf.resolve(name).resolve("instance.properties")));
    ((ch.qos.logback.classic.Logger) org.slf4j.LoggerFactory.getLogger("ROOT")).setLevel(ch.qos.logback.classic.Level.WARN);

    var canal = new Canal();
    canal.setId(1L);
    canal.setName(name);
    canal.setCanalParameter(parameters(conf));
    var server = CanalServerWithEmbedded.instance();
    server.setCanalInstanceGenerator(_ -> new CanalInstanceWithManager(canal, setting("instance.filter.regex")));
    server.start();
    server.start(name);
    if (setting("serverMode").equals("tcp")) {
        var tcp = CanalServerWithNetty.instance();
        tcp.setIp("127.0.0.1");
        tcp.setPort(Integer.parseInt(setting("port")));
        tcp.start();
        IO.println("Canal started");
    } else {
        IO.println("Canal started");
        route(server, new ClientIdentity(name, (short) 1001, ""));
    }
}

CanalParameter parameters(Path conf) {
    String[] address = setting("instance.master.address").split(":");
    var parameters = new CanalParameter();
    parameters.setSourcingType(CanalParameter.SourcingType.MYSQL);
    parameters.setDbAddresses(List.of(new InetSocketAddress(address[0], Integer.parseInt(address[1]))));
    parameters.setDbUsername(setting("instance.dbUsername"));
    parameters.setDbPassword(setting("instance.dbPassword"));
    parameters.setSlaveId(ProcessHandle.current().pid());
    parameters.setGtidEnable(Boolean.valueOf(setting("instance.gtidon")));
    parameters.setPositions(List.of("{\"journalName\":\"%s\",\"position\":%s,\"gtid\":\"%s\"}".formatted(
            setting("instance.master.journal.name"), setting("instance.master.position"), setting("instance.master.gtid"))));
    parameters.setDetectingEnable(false);
    parameters.setHaMode(CanalParameter.HAMode.HEARTBEAT);
    parameters.setMetaMode(CanalParameter.MetaMode.LOCAL_FILE);
    parameters.setDataDir(conf.toString());
    parameters.setMetaFileFlushPeriod(100);
    parameters.setIndexMode(CanalParameter.IndexMode.MEMORY_META_FAILBACK);
    parameters.setStorageMode(CanalParameter.StorageMode.MEMORY);
    parameters.setMemoryStorageRawEntry(false);
    parameters.setTsdbEnable(false);
    return parameters;
}

void route(CanalServerWithEmbedded server, ClientIdentity client) {
    var pool = (ThreadPoolExecutor) Executors.newFixedThreadPool(1);
    server.subscribe(client);
    while (true) {
        Message batch = server.getWithoutAck(client, 7, 50L, TimeUnit.MILLISECONDS);
        if (batch.getId() == -1) {
            continue;
        }
        MQMessageUtils.messageTopics(batch, setting("mq.topic"), setting("mq.dynamicTopic")).forEach((name, part) -> {
            String topic = name.replace('.', '_');
            int count = Objects.requireNonNullElse(
                    MQMessageUtils.parseDynamicTopicPartition(topic, setting("mq.dynamicTopicPartitionNum")),
                    Integer.valueOf(setting("mq.partitionsNum")));
            for (FlatMessage flat : MQMessageUtils.messageConverter(MQMessageUtils.buildMessageData(part, pool), 0)) {
                FlatMessage[] placed = MQMessageUtils.messagePartition(flat, count, setting("mq.partitionHash"), true);
                for (int partition = 0; partition < count; partition++) {
                    if (placed[partition] != null && placed[partition].getData() != null) {
                        for (Map<String, String> row : placed[partition].getData()) {
                            IO.println("row %s %s %s %d %s".formatted(
                                    flat.getTable(), row.get("id"), topic, partition, row.get("round")));
                        }
                    }
                }
            }
        });
        server.ack(client, batch.getId());
    }
}

String setting(String name) {
    return settings.getProperty("canal." + name, "");
}
